"""A folder to import into, and lines to import."""

import json

from newstrail_core.settings import parse_settings
from newstrail_importers.articles import import_articles
from newstrail_importers.events import import_events
from newstrail_storage.store import open_store

DESKTOP = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/126.0 Safari/537.36"
PHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1"
)
BOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
DERBY = "/sports/derby-ends-level"
BUDGET = "/politics/2024/03/budget-vote-fails"
HOME = "https://news.example"


def log_line(
    at="10:00:00", target=DERBY, *, ip="203.0.113.7", referrer="-", agent=DESKTOP, status=200, method="GET"
):
    return (
        f'{ip} - - [15/Mar/2024:{at} +0000] "{method} {target} HTTP/1.1" {status} 512 "{referrer}" "{agent}"'
    )


class Newsroom:
    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "data"

    def file(self, lines, name="input"):
        text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
        (self.folder / name).write_text(text, encoding="utf-8", newline="")
        return self.folder / name

    def events(self, files, settings=None, **options):
        return import_events(files, data=self.data, settings=parse_settings(settings or {}), **options)

    def log(self, *lines, **options):
        return self.events(self.file(lines), **{"site": "news.example"} | options)

    def articles(self, source, settings=None, **options):
        return import_articles(source, data=self.data, settings=parse_settings(settings or {}), **options)

    def rows(self, query):
        with open_store(self.data).query(query) as answer:
            return [tuple(row.values()) for row in answer.read_all().to_pylist()]

    def column(self, query):
        return [row[0] for row in self.rows(query)]
