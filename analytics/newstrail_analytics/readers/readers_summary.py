"""What an analysis stores about readers, under `loyalty` and `audiences`. Counts are exact, however small."""

from datetime import date
from typing import Literal, get_args

from msgspec import Raw, Struct

Tier = Literal["new", "casual", "regular", "loyal", "lapsing"]
TIERS: tuple[Tier, ...] = get_args(Tier)
BROAD, TOO_FEW_READS = "broad_interests", "too_few_reads"
"""The audiences of readers who lean to no category, and of those who read too little to tell."""
FIRM_AGREEMENT = 0.6
"""Below this, another sample of readers would have given other audiences."""
NAME_JOINER = " + "
"""Between the categories that any other audience is named for."""


class Reading(Struct):
    """Some readers, and what they did within the period."""

    readers: int = 0
    visits: int = 0
    page_views: int = 0
    conversions: int = 0


class TierCount(Struct):
    """The readers who were in a tier at the period's end."""

    tier: Tier
    reading: Reading
    before: int | None = None
    """Its readers when the period began, if enough was known by then."""
    came_back: int | None = None
    """Those of `before` who visited in the period."""


class Move(Struct):
    """Readers by their tiers at the period's start and end. None is a reader who was not around."""

    before: Tier | None
    after: Tier | None
    readers: int


class Cohort(Struct):
    """The readers whose first visit fell in one week."""

    monday: date
    readers: int
    returned: list[int]
    """How many of them visited in each later whole week."""


class FirstSource(Struct):
    """New readers by the source of their first visit. None holds the sources that may not be named."""

    source: str | None
    readers: int
    returned: int
    """Those who came on another day within `RETURN_DAYS`."""


class TierRules(Struct):
    """What the tiers meant on one day. The thresholds are lower while there are under 30 days of data."""

    as_of: date
    regular_days: int
    loyal_days: int
    recent_from: date
    """A reader who has not come since has no tier, unless lapsing."""
    new_from: date | None
    """A reader who first came on this day or later is new. None while nobody can be told to be."""
    quiet_from: date | None
    """A regular who has not come since is lapsing. None while nobody can be told to be."""


class LoyaltySummary(Struct):
    """It covers the readers who have an id."""

    rules: TierRules
    data_from: date
    """The first day on which readers with an id were being counted."""
    identified_share: float
    """Of the period's visits."""
    period_readers: int
    """Those who visited in the period. The tiers also hold recent and lapsing readers who did not."""
    one_visit_readers: int
    top_share: float
    """The share of these visits that the busiest 5% of these readers made."""
    days_read: list[int]
    """The readers who read on 1, 2, 3… of the period's days."""
    tiers: list[TierCount]
    moves: list[Move]
    cohorts: list[Cohort]
    first_sources: list[FirstSource]

    def tier(self, name: Tier) -> TierCount:
        """Every tier is listed, even an empty one."""
        return self.tiers[TIERS.index(name)]


class Leaning(Struct):
    """A category that an audience reads more than others do."""

    category: str
    share: float
    """Of the audience's reading."""
    overall: float
    """Of everyone's."""


class AudienceCount(Struct):
    """The readers who were in an audience at the period's end."""

    name: str
    """As in `reader_periods`: its main categories, `BROAD` or `TOO_FEW_READS`."""
    reading: Reading
    tiers: dict[Tier, int]
    leanings: list[Leaning]


class AudiencesSummary(Struct):
    """Readers grouped by what they read in the last 90 days."""

    audiences: list[AudienceCount]
    fitted_on: str
    """The period whose analysis drew these audiences."""
    redrawn: bool
    """Whether they take the place of earlier ones."""
    agreement: float
    """How alike two fits on resampled readers grouped them, from 0 to 1."""
    model: Raw

    @property
    def is_firm(self) -> bool:
        """Whether other readers of the site would have given much the same audiences."""
        return self.agreement >= FIRM_AGREEMENT

    @property
    def placed(self) -> list[AudienceCount]:
        """The audiences of those who have read enough to tell."""
        return [each for each in self.audiences if each.name != TOO_FEW_READS]
