"""What the segment analyses report. Shares run from 0 to 1, and nothing here rests on under 10 visits."""

from typing import Literal

from msgspec import Struct

FEWEST_VISITS = 10
"""No breakdown is reported for fewer visits, or readers, than this."""

Verdict = Literal["distinct", "continuum", "no_structure", "too_few"]
Distribution = dict[str, dict[str, float]]
"""The share of a segment's visits, by column and binned value."""


class Structure(Struct, kw_only=True):
    verdict: Verdict
    """`no_structure` and `too_few` come with one segment; `continuum` segments are slices."""
    sentence: str
    """The verdict and its reason, ready to show."""
    bits: float = 0.0
    """How much better a mixture describes an unseen visit than no segments do."""
    shuffled_bits: float = 0.0
    """The same after shuffling each column on its own."""


class Share(Struct, frozen=True):
    value: str
    """A category, or a range of numbers such as `2 to 4`."""
    share: float
    overall: float
    """The share among all visits."""


class Feature(Struct, kw_only=True):
    column: str
    title: str
    """The column in plain words, such as `Lead category`."""
    distinctness: float
    """How far the segment is from all visits in this column: total variation distance, 0 to 1."""
    values: list[Share]
    """Up to five values, the segment's most common first."""


class Engagement(Struct, kw_only=True):
    """None where it was not measured."""

    depth: float | None = None
    """Mean articles per visit."""
    bounce_rate: float | None = None
    """The share of visits with one page view."""
    engaged_seconds: float | None = None
    """Mean per visit that measured it."""
    conversions: int | None = None
    conversion_rate: float | None = None
    """The share of visits with a conversion."""
    paywall_stops: int | None = None


class TopArticle(Struct, kw_only=True):
    title: str
    """The article's address, where it has no title."""
    url: str | None
    visits: int


class Segment(Struct, kw_only=True):
    label: int
    """Counts from 0, largest first, within one analysis. `HistorySummary` has the lasting ids."""
    name: str
    visits: int
    share: float
    reliability: float | None
    """Mean Jaccard overlap with its best match in refits on resampled visits; None if not measured.

    Above 0.75 it is dependable, and below 0.5 it dissolves.
    """
    profile: list[Feature]
    """Most distinctive column first."""
    engagement: Engagement
    top_articles: list[TopArticle]


class MapCell(Struct, array_like=True, frozen=True):
    """Visits of one segment that fall in one cell of a square grid; similar visits lie close."""

    x: float
    """The cell's centre, 0 to 1. The axes have no unit."""
    y: float
    label: int
    visits: int
    """Among the `fitted_visits`."""


class SegmentsSummary(Struct, kw_only=True):
    method: Literal["default", "paper"]
    visits: int
    """All of them are labelled."""
    fitted_visits: int
    columns: list[str]
    """The columns that the segments were made from."""
    structure: Structure
    segments: list[Segment]
    engagement: Engagement
    """Of all visits, to compare with."""
    map: list[MapCell]
    """Empty with one segment."""
    distributions: list[Distribution]
    """For matching across periods: one for each label."""


class Appearance(Struct, kw_only=True):
    """A lasting segment in one period."""

    period: str
    label: int
    """Its `Segment.label` in that period's `SegmentsSummary`."""
    visits: int
    share: float
    recurrences: int
    """How many other periods have a segment like this one, entities left out."""
    recurrences_with_entities: int | None
    """None without named entities."""


class LastingSegment(Struct, kw_only=True):
    segment_id: int
    """Counts from 1 in order of first appearance."""
    name: str
    """The name from its first period, unique in the history. Show it in place of `Segment.name`."""
    colour: int
    """An index into a palette, from 0. Long histories reuse those of vanished segments."""
    appearances: list[Appearance]
    stability: float | None
    """Mean similarity between its appearances, 0 to 1, entities left out; None after one period."""
    stability_with_entities: float | None


class Change(Struct, kw_only=True):
    period: str
    kind: Literal["new", "returned", "vanished", "split", "merged"]
    before: list[int]
    """Segment ids in the previous analysed period; empty for `new` and `returned`."""
    after: list[int]
    """Segment ids in this period; empty for `vanished`."""
    sentence: str


class DriftPoint(Struct, kw_only=True):
    gap: int
    """In periods."""
    divergence: float
    """The mean square root of the Jensen-Shannon divergence of lead categories, in bits: 0 to 1."""
    noise: float
    """What sampling alone would give, had interests not moved."""
    comparisons: int
    """Pairs of periods, or of one reader's periods."""


class DriftCurve(Struct, kw_only=True):
    population: Literal["overall", "returning"]
    """`overall` compares whole periods; `returning` compares each reader with their own past."""
    breakdown: Literal["all", "device", "city"]
    value: str
    """The device or city; `all` for everybody."""
    points: list[DriftPoint]
    is_root: bool = False
    """False in results of format 1, whose points hold the divergence itself, and not its square root."""


class ReturnRate(Struct, kw_only=True):
    gap: int
    share: float
    """Of a period's readers, those seen again this many periods later."""
    readers: int


class Drift(Struct, kw_only=True):
    curves: list[DriftCurve]
    """Empty with one period."""
    return_rates: list[ReturnRate]
    """Empty without reader ids."""
    identified_share: float
    """The share of visits with a reader id, which is all that results on returning readers cover."""


class HistorySummary(Struct, kw_only=True):
    """Covers every analysed period of this scope and kind. Use the most recently published one."""

    periods: list[str]
    """Oldest first."""
    segments: list[LastingSegment]
    changes: list[Change]
    drift: Drift
