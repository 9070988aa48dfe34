"""What the segments stage reports. Shares run from 0 to 1, and all of it passes the disclosure rule."""

from typing import Literal

from msgspec import Raw, Struct

from newstrail_analytics.segments.segment_rules import Description
from newstrail_analytics.segments.segment_wording import segment_name
from newstrail_analytics.segments.structure_verdict import Structure
from newstrail_analytics.traffic.spread import Spread

DEPENDABLE = 0.75
"""The reliability from which a segment is dependable (Hennig, 2007). Below 0.5 it dissolves."""

Distribution = dict[str, dict[str, float]]
"""The share of a segment's visits, by column and binned value."""


class Share(Struct, frozen=True):
    """One value's share of a segment's visits."""

    value: str
    """A category, or the lower end of one of `profile_bins`. Format 1 has the bin in words."""
    share: float
    overall: float
    """The share among all visits."""


class Feature(Struct, kw_only=True):
    """One column of a segment's profile."""

    column: str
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
    """An article with which many of a segment's visits began."""

    title: str
    """The article's address, where it has no title."""
    url: str | None
    visits: int


class Segment(Struct, kw_only=True, rename={"worded_name": "name"}):
    """One segment in one period."""

    label: int
    """Counts from 0, largest first in the period that the definition was fitted on."""
    segment_id: int | None = None
    """The same in every period of the site, scope and kind of period. None in format 1."""
    description: Description = Description()
    worded_name: str | None = None
    """Format 1 has this in place of a description."""
    visits: int
    share: float
    reliability: float | None
    """Mean Jaccard overlap with its best match in refits on resampled visits; None if not measured."""
    profile: list[Feature]
    """Most distinctive column first."""
    engagement: Engagement
    top_articles: list[TopArticle]
    spread: Spread | None = None
    spread_before: Spread | None = None
    """A sample of the period `SegmentsSummary.relabelled`, labelled as this period is."""

    @property
    def name(self) -> str:
        """Its own name. The user may have given it another: see `LastingSegment`."""
        return self.worded_name or segment_name(self.description, self.segment_id)

    @property
    def is_firm(self) -> bool:
        """Whether it may be a headline: refits keep it, and a rule stands behind its name."""
        return bool(self.description.rule) and (self.reliability or 0) >= DEPENDABLE


class Definition(Struct, kw_only=True):
    """What puts a visit in a segment. It is kept from period to period."""

    status: Literal["first", "kept", "refitted", "forced"]
    """How this period came by it. `refitted`: the last one no longer fitted. `forced`: the user asked."""
    fitted_on: str
    """The period."""
    key: str
    """The same for two periods only if they label visits alike."""
    model: Raw
    """A `SegmentModel`, left as JSON so that showing results needs no numerical library."""


class MapCell(Struct, array_like=True, frozen=True):
    """Visits of one segment that fall in one cell of a square grid; similar visits lie close."""

    x: float
    """The cell's centre, 0 to 1. The axes have no unit."""
    y: float
    label: int
    visits: int
    """Among a sample."""


class SegmentsSummary(Struct, kw_only=True):
    """One period's segments."""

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
    definition: Definition | None = None
    """None for the paper's method, which is fitted anew each period, and in format 1."""
    relabelled: str | None = None
    """The previous period, if its own segments have another definition and its visits are still kept."""

    def spreads_in(self, period: str, other: "SegmentsSummary | None") -> list[Spread] | None:
        """By label, another period's visits under this period's definition, where those are known."""
        if other and other.definition and self.definition and other.definition.key == self.definition.key:
            return [segment.spread for segment in other.segments if segment.spread]
        if period == self.relabelled:
            return [segment.spread_before for segment in self.segments if segment.spread_before]
        return None
