"""What an analysis stores under `journeys`, `attribution` and `scorecards`.

They name only what passed the disclosure rule. A `title` is a headline, a category or an author.
"""

from typing import Literal

from msgspec import Struct

Level = Literal["article", "story", "category", "author"]
EVERGREEN_DAYS = 30
"""An evergreen article was at least this old when the period began."""
CREDIT_DAYS = 30
"""How long before a conversion an article can earn it, as in Parse.ly."""


class Onward(Struct):
    """Where page views led next."""

    title: str
    views: int


class Journey(Struct):
    """What followed the views of an article, a story or a category."""

    level: Level
    title: str
    views: int
    read_on: int
    """The views after which the visit went on to another page."""
    to_articles: int
    """Those of `read_on` whose next page was an article."""
    onward: list[Onward]
    """Of the same level, the most common first."""


class CategoryPath(Struct):
    """Categories in the order in which they were read, without repeats in a row."""

    categories: list[str]
    share: float
    """Of the visits that opened an article, or with a `goal`, of all conversions."""
    goal: str | None = None


class JourneysSummary(Struct):
    """The table `journeys` has every article, story and category."""

    views: int
    read_on: int
    journeys: list[Journey]
    paths: list[CategoryPath]


class Credit(Struct):
    """Conversions by three ways of sharing them out. Stops are the period's, whatever the goal."""

    title: str | None
    """None for all that are not listed."""
    last_article: float
    first_touch: float
    equal_shares: float
    paywall_stops: int = 0
    stops_converted: int = 0
    """The conversions whose last article had stopped that reader."""
    by_many: bool = False
    """Whether those of `last_article` were evidently many people's, and not one client's."""


class GoalCredit(Struct):
    """Articles and `without_article` add up to `conversions` in each way, and so do categories."""

    goal: str | None
    """None for all goals together."""
    conversions: int
    without_article: int
    articles: list[Credit]
    categories: list[Credit]


class AttributionSummary(Struct):
    """The table `article_credit` has every article and goal."""

    goals: list[GoalCredit]
    """All goals together come first."""
    identified: int
    """The conversions by readers with an id. For the others, only the converting visit is known."""
    paths: list[CategoryPath]


class NewReaders(Struct):
    """The readers whose first visit began with an article of some kind."""

    readers: int
    returned: int
    expected: float
    """How many would have returned at the rates of other new readers from the same sources."""
    lift: float
    """`returned` over `expected`, shrunk towards 1."""
    verdict: Literal["more", "less"] | None


class Scorecard(Struct):
    """A category's, author's or story's articles that appeared in the period, and all its reading in it."""

    level: Level
    title: str
    articles: int
    views: int
    output_share: float
    reading_share: float
    demand: float | None
    """Views for each new article against the site's, shrunk towards 1. None where too few to rank."""
    supply: Literal["under", "over"] | None
    engaged_seconds: float | None
    """A view."""
    conversions: float
    """By last article."""
    by_tier: dict[str, float]
    """Its share of each tier's reading, where enough of the tier read it."""
    by_audience: dict[str, float]
    new_readers: NewReaders | None


class Evergreen(Struct):
    """An old article that is still read on most days."""

    title: str
    age_days: int
    """At the period's end. Without a date of publication, it counts from the first view."""
    views: int
    days_read: int


class ScorecardsSummary(Struct):
    """The table `scorecards` has every category, author and story."""

    articles: int
    views: int
    cards: list[Scorecard]
    evergreens: list[Evergreen]
