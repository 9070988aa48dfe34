"""What the traffic, readership and quality stages report."""

from datetime import date, datetime

from msgspec import Struct

MOST_GROUPS = 30
"""A breakdown names at most this many."""


class Group(Struct, kw_only=True):
    """Some visits, and what they did."""

    name: str | None
    """None for the remainder: whatever was too small, or too far down the list, to be named."""
    visits: int
    page_views: int | None = None
    """This and the rest are None for a remainder so small that they could describe one person."""
    longer_visits: int | None = None
    """Visits with more than one page view."""
    engaged_seconds: float | None = None
    """The mean over the visits that measured it; None if none did."""
    engaged_error: float | None = None
    """The standard error of that mean."""
    conversions: int | None = None
    converting_visits: int | None = None
    paywall_stops: int | None = None


class Goal(Struct):
    name: str
    visits: int


class Traffic(Struct, kw_only=True):
    total: Group
    readers: int
    """Distinct reader ids. They cover only `identified_visits`."""
    identified_visits: int
    daily_visits: list[int]
    """For each day of the period."""
    hourly_visits: list[int]
    """For each local hour of the day; empty if there are too few visits."""
    breakdowns: dict[str, list[Group]]
    """By column of `visits`; largest first, and the remainder last."""
    goals: list[Goal]


class Article(Struct, kw_only=True):
    title: str
    """Its address, where it has no title."""
    day: date | None
    """Of publication."""
    readers: Group
    """The visits that opened it. Page views and engaged time are those of the article alone."""


class Story(Struct, kw_only=True):
    title: str
    readers: Group
    """The visits that opened any of its articles."""
    article_count: int
    articles: list[Article]
    """The most read, in order of publication."""
    daily_visits: list[int]
    sources: list[Group]
    statuses: list[Group]
    segments: list[Group]
    """Named by `Segment.label`."""


class Readership(Struct, kw_only=True):
    articles: list[Article]
    stories: list[Story]
    storylines: list[Group]
    """Each most read first."""


class Gap(Struct):
    """A silence too long to be chance. Times are local."""

    start: datetime
    end: datetime


class Coverage(Struct, kw_only=True):
    """The part of the period in which the site's events were being collected."""

    first_day: date
    last_day: date
    days: float
    """Less late starts, early ends and gaps. Periods are compared per such day."""
    partial: bool
    """Whether collection began late or ended early."""
    gaps: list[Gap]


class Origin(Struct):
    name: str
    counted_days: int
    counted_views: int
    uncounted_views: int
    """On days for which another origin was counted."""


class Quality(Struct, kw_only=True):
    coverage: Coverage
    origins: list[Origin]
    rejects: dict[str, int]
    """By reason, for the whole site."""
    articles: int
    """Articles that were read."""
    missing: dict[str, int]
    """How many of them lack each column of `articles`."""
