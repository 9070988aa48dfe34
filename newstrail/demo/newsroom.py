"""The simulated site's articles: running storylines and developing stories among many one-offs."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.resources import files
from random import Random
from statistics import NormalDist
from typing import Any

import numpy as np
import pyarrow as pa

from newstrail.demo.reader_types import DESKS

SITE = "news.example"
PHRASES = tomllib.loads(files("newstrail.demo").joinpath("phrases.toml").read_text(encoding="utf-8"))
OPINION = "Opinion"
VIEWPOINTS = {"government": 5, "opposition": 2, "industry": 3, "civil society": 1}
# On a real portal, the seven most read articles of a day take 39% of clicks, however many there are.
_HITS_PER_DAY = 7
_HITS_SHARE = 0.56
"""Of appeal. Readers' own interests and the archive flatten that to 39% of clicks."""
_LEAST_SPREAD = 0.7
_CATEGORY_SKEW = 1.35
"""Ten of 200 categories then take about half of the clicks."""
_PUBLISHING_BY_HOUR = (1, 1, 1, 1, 2, 5, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 7, 6, 5, 4, 3, 2)


class Sections:
    """The site's categories, desk by desk. Past one a desk, they are numbered and ever smaller."""

    def __init__(self, count: int) -> None:
        rank, desk = np.divmod(np.arange(max(count, len(DESKS))), len(DESKS))
        order = np.argsort(desk, kind="stable")
        rank, self.desk = rank[order], desk[order]
        self.names = [
            list(DESKS)[desk] + (f" {rank + 1}" if rank else "")
            for desk, rank in zip(self.desk, rank, strict=True)
        ]
        self.shares_by_desk = (self.desk == np.arange(len(DESKS))[:, None]) / (rank + 1) ** _CATEGORY_SKEW
        self._running_shares = dict(zip(DESKS, self.shares_by_desk.cumsum(axis=1).tolist(), strict=True))

    def pick(self, desk: str, random: Random) -> str:
        """One of the desk's categories."""
        return random.choices(self.names, cum_weights=self._running_shares[desk])[0]


@dataclass(frozen=True)
class Storyline:
    """A subject in a place, which the site covers once or again and again."""

    number: int
    desk: str
    category: str
    column_category: str
    subject: str
    place: str
    organization: str

    @property
    def speaker(self) -> str:
        """The person quoted, by role."""
        return f"{PHRASES['desks'][self.desk]['role']} of {self.place}"

    def fill(self, template: str) -> str:
        """The template in this storyline's words."""
        return template.format(subject=self.subject, place=self.place, organization=self.organization)


def write_articles(start: datetime, end: datetime, wanted: int, sections: Sections, seed: int) -> pa.Table:
    """About `wanted` articles, oldest first, with their true `story`, `storyline` and `appeal`."""
    random = Random(seed)
    spread = _spread_of_appeal(wanted / (end - start).days)
    rows: list[dict[str, Any]] = []
    for number, place in enumerate(_places(random)):
        if len(rows) >= wanted:
            break
        storyline = _invent_storyline(number, place, sections, random)
        coverage = _cover(storyline, start + (end - start) * len(rows) / wanted, spread, random)
        rows += (row for row in coverage if row["published_at"] < end)
    rows.sort(key=lambda row: row["published_at"])
    for number, row in enumerate(rows, 1):
        slug = "-".join("".join(filter(str.isalnum, word)) for word in row["title"].lower().split())
        row["article_id"] = f"a{number}"
        row["url"] = f"https://{SITE}/{row['category'].lower().replace(' ', '-')}/{slug}-{number}"
    return pa.Table.from_pylist(rows)


def _spread_of_appeal(articles_per_day: float) -> float:
    """The log-normal spread that gives the day's hits their share."""
    quantile = NormalDist().inv_cdf
    return max(quantile(_HITS_SHARE) - quantile(min(_HITS_PER_DAY / articles_per_day, 0.5)), _LEAST_SPREAD)


def _places(random: Random) -> Iterator[str]:
    """Every name once, and then again in another order."""
    names = [start + end for start in PHRASES["place_starts"] for end in PHRASES["place_ends"]]
    while True:
        yield from random.sample(names, len(names))


def _invent_storyline(number: int, place: str, sections: Sections, random: Random) -> Storyline:
    """Desks and their subjects take turns, so that a subject comes up again as late as possible."""
    turn, desk_number = divmod(number, len(PHRASES["desks"]))
    desk = list(PHRASES["desks"])[desk_number]
    words = PHRASES["desks"][desk]
    organization = f"{place} {random.choice(words['organizations'])}"
    subject = list(words["subjects"])[turn % len(words["subjects"])]
    categories = sections.pick(desk, random), sections.pick(OPINION, random)
    return Storyline(number, desk, *categories, subject, place, organization)


def _cover(storyline: Storyline, begins: datetime, spread: float, random: Random) -> Iterator[dict[str, Any]]:
    """A one-off article, one developing story, or several such stories some weeks apart."""
    stories, developing = random.choices([(1, False), (1, True), (3, True)], [78, 16, 6])[0]
    for turn, angle in enumerate(random.sample(PHRASES["angles"], stories)):
        published = begins + timedelta(days=turn * random.uniform(15, 25))
        published = published.replace(hour=random.choices(range(24), _PUBLISHING_BY_HOUR)[0])
        appeal = DESKS[storyline.desk] * random.lognormvariate(0.6 if developing else 0, 0.7 * spread)
        for title in (
            angle["titles"][: random.randint(3, 5)] if developing else [random.choice(angle["titles"])]
        ):
            yield _write(storyline, title, angle["sentences"], random) | {
                "published_at": published.replace(microsecond=0),
                "story": f"s{storyline.number}.{turn}",
                "storyline": f"l{storyline.number}",
                "appeal": appeal * random.lognormvariate(0, 0.7 * spread),
            }
            published += timedelta(hours=random.uniform(2, 20))


def _write(storyline: Storyline, title: str, leads: Sequence[str], random: Random) -> dict[str, Any]:
    is_column = random.random() < 0.14
    keywords = PHRASES["desks"][storyline.desk]["subjects"][storyline.subject]
    sentences = [
        random.choice(leads),
        f"The {storyline.speaker} spoke about {keywords}.",
        random.choice(PHRASES["closings"]),
    ]
    return {
        "title": storyline.fill(random.choice(PHRASES["column_titles"]) if is_column else title),
        "text": storyline.fill(" ".join(sentences)),
        "category": storyline.column_category if is_column else storyline.category,
        "author": f"Columnist {random.randint(1, 4)}" if is_column else f"{storyline.desk} desk",
        "access": "locked" if random.random() < 0.2 else "free",
        "persons": [storyline.speaker],
        "organizations": [storyline.organization],
        "locations": [storyline.place],
        "viewpoints": random.choices(list(VIEWPOINTS), list(VIEWPOINTS.values())),
        "voices": ["minority" if random.random() < 0.2 else "majority"],
    }
