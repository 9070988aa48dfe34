"""What the traffic, readership and quality stages report."""

from datetime import date, datetime

from msgspec import Struct

from newstrail_analytics.traffic.spread import Spread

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
    """Visits that went on to another page."""
    engaged_seconds: float | None = None
    """The mean over the visits that measured it; None if none did."""
    conversions: int | None = None
    converting_visits: int | None = None
    paywall_stops: int | None = None
    spread: Spread | None = None
    """Of the visits. Only the named groups of `Traffic` have it, and none in results of format 1."""


class Goal(Struct):
    """A goal, and the visits that reached it."""

    name: str
    visits: int


class Traffic(Struct, kw_only=True):
    """The traffic stage's summary."""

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
    spreads: dict[str, Spread] = {}
    """Of each sum over all visits, by its name. Results of format 1 have none."""


class Article(Struct, kw_only=True):
    """A much read article."""

    title: str
    """Its address, where it has no title."""
    day: date | None
    """Of publication."""
    readers: Group
    """The visits that opened it. The sums are those of its own page views."""


class Story(Struct, kw_only=True):
    """A much read story, and who read it."""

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
    """The readership stage's summary."""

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
    day_shares: list[float] = []
    """How much of each day was collected; they add up to `days`. Results of format 1 have none."""
    partial: bool
    """Whether collection began late or ended early."""
    gaps: list[Gap]


class Origin(Struct):
    """The tracker, or a kind of import, and how much of the period it accounts for."""

    name: str
    counted_days: int
    counted_views: int
    uncounted_views: int
    """On days for which another origin was counted."""


class LeftOut(Struct):
    """Visits that no person could have made, by the reason for thinking so."""

    reason: str
    visits: int
    page_views: int


class Quality(Struct, kw_only=True):
    """The quality stage's summary."""

    coverage: Coverage
    origins: list[Origin]
    rejects: dict[str, int]
    """By reason, for the whole site."""
    articles: int
    """Articles that were read."""
    missing: dict[str, int]
    """How many of them lack each column of `articles`."""
    url_categories: int = 0
    """How many of those that lack a category go by their URL's section in its place."""
    left_out: list[LeftOut] = []
