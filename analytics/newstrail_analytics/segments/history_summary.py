"""What the history stage reports: segments from period to period, and the drift of interests."""

from typing import Literal

from msgspec import Struct

from newstrail_analytics.segments.segment_rules import Description
from newstrail_analytics.segments.segment_wording import segment_name


class Appearance(Struct, kw_only=True):
    """A lasting segment in one period."""

    period: str
    label: int
    """Its `Segment.label` in that period's `SegmentsSummary`."""
    description: Description | None = None
    """None in format 1."""
    visits: int
    share: float
    recurrences: int
    """How many other periods have a segment like this one, entities left out."""
    recurrences_with_entities: int | None
    """None without named entities."""


class LastingSegment(Struct, kw_only=True, rename={"given_name": "name"}):
    """A segment through all the periods that have it."""

    segment_id: int
    """Counts from 1, and never changes."""
    given_name: str | None = None
    """The user's own name for it, or the words that a result of format 1 stored."""
    colour: int
    """An index into a palette, from 0. Long histories reuse those of segments that are no longer drawn."""
    appearances: list[Appearance]
    stability: float | None
    """Mean similarity between its appearances, 0 to 1, entities left out; None after one period."""
    stability_with_entities: float | None

    @property
    def name(self) -> str:
        """As of its latest period."""
        return self.name_in(self.appearances[-1])

    def name_in(self, appearance: Appearance) -> str:
        """The given name, or else the one that is true of that period."""
        return self.given_name or segment_name(appearance.description or Description(), self.segment_id)


class DriftPoint(Struct, kw_only=True):
    """How far interests moved between periods that lie `gap` apart."""

    gap: int
    """In periods."""
    divergence: float
    """The mean square root of the Jensen-Shannon divergence of lead categories, in bits: 0 to 1."""
    noise: float
    """What sampling alone would give, had interests not moved."""
    comparisons: int
    """Pairs of periods, or of one reader's periods."""


class DriftCurve(Struct, kw_only=True):
    """Drift against time, for some of the visits."""

    population: Literal["overall", "returning"]
    """`overall` compares whole periods; `returning` compares each reader with their own past."""
    breakdown: Literal["all", "device", "city"]
    value: str
    """The device or city; `all` for everybody."""
    points: list[DriftPoint]
    is_root: bool = False
    """False in results of format 1, whose points hold the divergence itself, and not its square root."""


class ReturnRate(Struct, kw_only=True):
    """How many readers come back."""

    gap: int
    share: float
    """Of a period's readers, those seen again this many periods later."""
    readers: int


class Drift(Struct, kw_only=True):
    """How interests and readers carry over, in all analysed periods together."""

    curves: list[DriftCurve]
    """Empty with one period."""
    return_rates: list[ReturnRate]
    """Empty without reader ids."""
    identified_share: float
    """The share of visits with a reader id, which is all that results on returning readers cover."""


class HistorySummary(Struct, kw_only=True):
    """Covers every analysed period of this scope and kind. Use the most recently published one."""

    periods: list[str]
    """Oldest first. Those of format 1 are left out of later histories: each had segments of its own."""
    segments: list[LastingSegment]
    redrawn: list[str] = []
    """The periods whose segments have another definition than those of the period before."""
    drift: Drift
