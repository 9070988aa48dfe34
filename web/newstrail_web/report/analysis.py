"""One analysed site, period and scope: all that a page of the report is drawn from."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from newstrail_analytics.content.entities_summary import EntitiesSummary
from newstrail_analytics.diversity.diversity_summary import (
    DiversitySummary,
    Estimate,
    Exposure,
    FragmentationSummary,
    Profile,
    Widget,
)
from newstrail_analytics.segments.segments_summary import (
    FEWEST_VISITS,
    HistorySummary,
    Segment,
    SegmentsSummary,
)
from newstrail_analytics.stories.stories_summary import StoriesSummary
from newstrail_analytics.traffic.traffic_summary import Group, Quality, Readership, Traffic
from newstrail_core.periods import Period


@dataclass(frozen=True)
class Identity:
    """How a segment is known from period to period."""

    number: int
    name: str
    colour: int


@dataclass(kw_only=True)
class Analysis:
    site: str
    period: Period
    traffic: Traffic
    quality: Quality
    scope: str = "all"
    time_zone: str = "UTC"
    method: str = "default"
    seed: int = 0
    simulated: bool = False
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason, by stage. A skipped stage's summary is None."""
    entities: EntitiesSummary | None = None
    segments: SegmentsSummary | None = None
    history: HistorySummary | None = None
    stories: StoriesSummary | None = None
    readership: Readership | None = None
    fragmentation: FragmentationSummary | None = None
    diversity: DiversitySummary | None = None
    previous: "Analysis | None" = field(default=None, repr=False)
    """The latest earlier analysis of the same site, scope and kind of period."""

    @property
    def key(self) -> str:
        return f"{self.site}/{self.period.name}/{self.scope}"

    @property
    def visits(self) -> int:
        return self.traffic.total.visits

    @property
    def days(self) -> float:
        return self.quality.coverage.days

    def headline(self, title: str) -> str:
        """An address that stands in for a title is cut to its path."""
        return re.sub(rf"^(https?://)?(www\.)?{re.escape(self.site)}(?=/.)", "", title)

    def named(self, column: str) -> list[Group]:
        """The groups of a breakdown that stand for a known value."""
        return [group for group in self.traffic.breakdowns[column] if group.name not in (None, "UNK")]

    def group(self, column: str, name: str | None) -> Group | None:
        return next((group for group in self.traffic.breakdowns[column] if name and group.name == name), None)

    @cached_property
    def identities(self) -> dict[int, Identity]:
        """By this period's segment label."""
        own = self.segments.segments if self.segments else []
        return {s.label: Identity(s.label + 1, s.name, s.label) for s in own} | {
            seen.label: Identity(lasting.segment_id, lasting.name, lasting.colour)
            for lasting in (self.history.segments if self.history else [])
            for seen in lasting.appearances
            if seen.period == self.period.name
        }

    @property
    def split(self) -> list[Segment]:
        """The segments, if the visits fell into more than one."""
        return self.segments.segments if self.segments and len(self.segments.segments) > 1 else []

    def before(self, segment: Segment) -> Segment | None:
        """The same segment in the previous analysis."""
        if self.previous is None or self.history is None:
            return None
        identity = self.identities[segment.label]
        return next((s for s in self.previous.split if self.previous.identities[s.label] == identity), None)

    @cached_property
    def widgets(self) -> list[Widget]:
        """The widgets, and of each the variants, that enough readers saw."""
        widgets = []
        for widget in self.fragmentation.widgets if self.fragmentation else []:
            seen = {v.name: v for v in widget.variants if rests_on_enough(v.exposure.fragmentation)}
            comparisons = [c for c in widget.comparisons if c.first in seen and c.second in seen]
            if seen:
                widgets.append(replace(widget, variants=list(seen.values()), comparisons=comparisons))
        return widgets

    @property
    def reading(self) -> Exposure | None:
        """The Fragmentation of what readers opened."""
        reading = self.fragmentation.reading if self.fragmentation else None
        return reading if reading and rests_on_enough(reading.fragmentation) else None

    def profiles(self, widget: Widget) -> list[Profile]:
        shown = {(widget.name, variant.name) for variant in widget.variants}
        return [
            p for p in (self.diversity.profiles if self.diversity else []) if (p.widget, p.variant) in shown
        ]


def rests_on_enough(estimate: Estimate) -> bool:
    return estimate.readers >= FEWEST_VISITS
