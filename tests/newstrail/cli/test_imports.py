import json
import os
import subprocess
import sys

from tests.importers.newsroom import BOT, HOME, Newsroom, log_line


def test_import_list_and_undo(cli, tmp_path):
    newsroom = Newsroom(tmp_path)
    newsroom.file([log_line(), log_line(agent=BOT), log_line(target="/a.css")], "access.log")
    newsroom.file(["When,url", f"01/02/2024 13:00,{HOME}/"], "views.csv")
    summary = cli("import", "events", "access.log", "--site", "news.example", "--data", "data").stdout
    assert " ".join(summary.split()) == "read 3 stored 1 rejected 1 bot 1 skipped 1 assets 1"

    options = (
        "--column",
        "time=When",
        "--date-order",
        "day-first",
        "--time-zone",
        "Europe/Istanbul",
        "--json",
    )
    second = json.loads(cli("import", "events", "views.csv", *options, "--data", "data").stdout)["import_id"]
    listed = [line.split() for line in cli("import", "list", "--data", "data").stdout.splitlines()]
    assert [line[-1] for line in listed] == ["access.log", "views.csv"]
    assert listed[1][0] == second

    assert "Removed 1 from events" in cli("import", "undo", listed[0][0], "--data", "data").stdout
    assert newsroom.column("SELECT time::TEXT FROM events") == ["2024-02-01 10:00:00"]


def test_articles(cli, tmp_path):
    Newsroom(tmp_path).file(["url,Titel", f"{HOME}/a,One"], "articles.csv")
    assert cli("import", "articles", "articles.csv", "--column", "title=Titel").stdout.split()[:2] == [
        "added",
        "1",
    ]
    assert "no time zone" in cli("import", "articles", "articles.csv", "--time-zone", "Mars", code=2).stderr


def test_a_dry_run_shows_what_was_understood_and_stores_nothing(cli, tmp_path):
    rows = ["Timestamp,Page URL,Weather,Referer", f"2024-03-15 10:00,{HOME}/sports/,rain,"]
    Newsroom(tmp_path).file(rows, "views.csv")
    shown = " ".join(cli("import", "events", "views.csv", "--dry-run", "--data", "data").stdout.split())
    assert (
        "Used: time (Timestamp), url (Page URL), referrer (Referer) Ignored: Weather Empty: referrer,"
        in shown
    )
    assert "Row 1 time 2024-03-15 10:00:00 type pageview" in shown
    assert shown.endswith("read 1 events 1 rejected 0 skipped 0")
    assert not (tmp_path / "data").exists()
    assert "Ignored: Weather" in cli("import", "events", "views.csv", "--data", "data").stderr


def test_an_ascii_locale(tmp_path):
    Newsroom(tmp_path).file([log_line(target="/spor/çeyrek-final-bitti"), "cut"], "çerez.log")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "newstrail", "import", "events", "çerez.log", "--site", "news.example"]
    done = subprocess.run(command, cwd=tmp_path, env=ascii_only, capture_output=True, check=True)
    assert done.stdout.split()[:4] == [b"read", b"2", b"stored", b"1"]
