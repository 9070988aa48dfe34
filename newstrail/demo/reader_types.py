"""What the simulated site's readers are like on the whole, and how each type leans away from that."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from newstrail.demo.chance import Floats

# source: (channel, referrer, percent of visits)
SOURCES = {
    "direct": ("direct", None, 30),
    "gmail": ("email", "https://mail.google.com/", 6),
    "google": ("search", "https://www.google.com/", 34),
    "bing": ("search", "https://www.bing.com/", 2.5),
    "duckduckgo": ("search", "https://duckduckgo.com/", 1),
    "twitter": ("social", "https://t.co/", 5),
    "facebook": ("social", "https://m.facebook.com/", 14),
    "instagram": ("social", "https://l.instagram.com/", 2.5),
    "reddit": ("social", "https://www.reddit.com/", 1.5),
    "chatgpt": ("ai", "https://chatgpt.com/", 1),
    "cityguide.example": ("referral", "https://cityguide.example/", 2),
    "forum.example": ("referral", "https://forum.example/", 0.5),
}
CHANNELS = np.array([channel for channel, _, _ in SOURCES.values()])
_SAFARI = "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0"
USER_AGENTS = {
    "mobile": f"Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) {_SAFARI} Mobile/15E148 Safari/604.1",
    "tablet": f"Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) {_SAFARI} Mobile/15E148 Safari/604.1",
    "desktop": "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0",
    "bot": "Mozilla/5.0 (compatible; ExampleBot/2.1; +https://crawler.example/bot)",
}
DEVICES = tuple(USER_AGENTS)
# city: (country, percent of visits)
CITIES = {
    "London": ("GB", 34),
    "Manchester": ("GB", 13),
    "Birmingham": ("GB", 10),
    "Glasgow": ("GB", 9),
    "Leeds": ("GB", 7),
    "Bristol": ("GB", 7),
    "Dublin": ("IE", 6),
    "Cardiff": ("GB", 4),
    "Belfast": ("GB", 3),
    "Boston": ("US", 3),
    "Toronto": ("CA", 2),
    "Sydney": ("AU", 1),
    "Berlin": ("DE", 0.7),
    "Oslo": ("NO", 0.3),
}
STATUSES = ("anonymous", "registered", "subscriber")
_HOURLY_VISITS = (22, 13, 8, 6, 7, 14, 33, 54, 60, 58, 56, 57, 62, 61, 56, 54, 55, 57, 58, 60, 63, 62, 52, 36)
_USUAL: dict[str, Mapping[str, float]] = {
    "sources": {source: share for source, (_, _, share) in SOURCES.items()},
    "devices": {"mobile": 64, "tablet": 5, "desktop": 31},
    "cities": {city: share for city, (_, share) in CITIES.items()},
    "statuses": {"anonymous": 80, "registered": 13, "subscriber": 7},
    "desks": {
        "Politics": 26,
        "Business": 13,
        "Sports": 22,
        "Technology": 8,
        "Health": 9,
        "Culture": 12,
        "Opinion": 10,
    },
}
DESKS = _USUAL["desks"]


@dataclass(frozen=True, kw_only=True)
class ReaderType:
    """How a reader of this type chooses when following the habit. Mappings are relative weights."""

    name: str
    share: float
    peak_hour: float
    weekend: float
    """Visits on a Saturday or Sunday, relative to other readers."""
    articles_per_visit: float
    seconds_per_article: float
    desks: Mapping[str, float]
    sources: Mapping[str, float]
    devices: Mapping[str, float]
    cities: Mapping[str, float]
    statuses: Mapping[str, float]


READER_TYPES = (
    ReaderType(
        name="morning briefing",
        share=0.25,
        peak_hour=7.5,
        weekend=0.6,
        articles_per_visit=2.6,
        seconds_per_article=60,
        desks={"Politics": 7, "Business": 2},
        sources={"gmail": 6, "direct": 3},
        devices={"mobile": 7, "desktop": 2},
        cities={"London": 7, "Bristol": 1},
        statuses={"subscriber": 7, "registered": 2},
    ),
    ReaderType(
        name="evening sports",
        share=0.24,
        peak_hour=20.5,
        weekend=1.4,
        articles_per_visit=1.4,
        seconds_per_article=25,
        desks={"Sports": 1},
        sources={"twitter": 8, "google": 1},
        devices={"mobile": 1},
        cities={"Manchester": 6, "Glasgow": 3},
        statuses={"anonymous": 8, "registered": 1},
    ),
    ReaderType(
        name="office search",
        share=0.22,
        peak_hour=13,
        weekend=0.3,
        articles_per_visit=1.2,
        seconds_per_article=40,
        desks={"Business": 6, "Technology": 3},
        sources={"google": 7, "bing": 2},
        devices={"desktop": 1},
        cities={"London": 5, "Dublin": 4},
        statuses={"anonymous": 1},
    ),
    ReaderType(
        name="column followers",
        share=0.15,
        peak_hour=17,
        weekend=1.0,
        articles_per_visit=1.8,
        seconds_per_article=120,
        desks={"Opinion": 8, "Politics": 1},
        sources={"facebook": 7, "twitter": 2},
        devices={"tablet": 6, "mobile": 3},
        cities={"Glasgow": 5, "London": 2},
        statuses={"registered": 7, "subscriber": 2},
    ),
    ReaderType(
        name="weekend culture",
        share=0.13,
        peak_hour=11,
        weekend=2.2,
        articles_per_visit=3.2,
        seconds_per_article=80,
        desks={"Culture": 8, "Health": 1},
        sources={"instagram": 5, "cityguide.example": 3, "direct": 1},
        devices={"mobile": 4, "tablet": 3, "desktop": 2},
        cities={"Bristol": 6, "London": 2},
        statuses={"anonymous": 4, "registered": 2, "subscriber": 3},
    ),
    ReaderType(
        name="late-night assistant users",
        share=0.01,
        peak_hour=1,
        weekend=1.0,
        articles_per_visit=1.2,
        seconds_per_article=30,
        desks={"Health": 7, "Technology": 2},
        sources={"chatgpt": 8, "google": 1},
        devices={"desktop": 6, "mobile": 3},
        cities={"Boston": 1},
        statuses={"anonymous": 1},
    ),
)


def amounts(name: str, strength: float = 1) -> Floats:
    """One number for each reader type, drawn towards the types' mean where habits are weak."""
    own = np.array([getattr(kind, name) for kind in READER_TYPES], dtype=float)
    return strength * own + (1 - strength) * np.average(own, weights=[kind.share for kind in READER_TYPES])


def tastes(name: str, strength: float) -> Floats:
    """Probabilities, by reader type and option. A share `strength` of choices follows the type."""
    own = np.array([[getattr(kind, name).get(option, 0) for option in _USUAL[name]] for kind in READER_TYPES])
    return _blend(own, np.array(list(_USUAL[name].values())), strength)


def hours(strength: float) -> Floats:
    """Probabilities, by reader type and hour of the day."""
    from_peak = (np.arange(24) + 0.5 - amounts("peak_hour")[:, None] + 12) % 24 - 12
    return _blend(np.exp(-((from_peak / 2) ** 2)), np.array(_HOURLY_VISITS), strength)


def _blend(own: Floats, usual: Floats, strength: float) -> Floats:
    return strength * own / own.sum(axis=1, keepdims=True) + (1 - strength) * usual / usual.sum()
