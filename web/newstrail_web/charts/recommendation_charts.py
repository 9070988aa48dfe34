"""Fragmentation and diversity, with their intervals and reference points."""

from collections.abc import Sequence

from newstrail_analytics.diversity.diversity_summary import Estimate, Exposure, Measure, Profile, Widget
from newstrail_web import wording
from newstrail_web.charts.chart import (
    ACCENT,
    INK,
    RULE,
    SOFT,
    Chart,
    Spec,
    layer,
    layered,
    number,
    step,
    tips,
)
from newstrail_web.report.analysis import rests_on_enough
from newstrail_web.report.report_tables import Column, Table, table

ROW_HEIGHT = 62
OWN_READING = "What readers opened themselves"


def fragmentation(widget: Widget | None, reading: Exposure | None) -> Chart:
    """A row for each variant, and one for readers' own choices to compare with."""
    variants = widget.variants if widget else []
    named = [(variant.name or "Recommendations", variant.exposure) for variant in variants]
    named += [(OWN_READING, reading)] if reading else []
    rows = [
        _interval(name, exposure.fragmentation)
        | {"row": row, "random": exposure.random_lists, "Random lists": wording.score(exposure.random_lists)}
        | {"own": exposure is reading}
        for row, (name, exposure) in enumerate(named)
    ]
    scale = {"scale": {"domain": [0, 1]}, "axis": {"values": [0, 0.25, 0.5, 0.75, 1], "format": ".2~f"}}
    tone = {"condition": {"test": "datum.own", "value": SOFT}, "value": ACCENT}
    name = {"dy": -17, "fontSize": 13, "color": INK, "align": "left", "x": 0, "limit": {"expr": "width"}}
    spec = layered(
        rows,
        ROW_HEIGHT * len(rows),
        layer("rule", {"color": RULE, "strokeWidth": 2}),
        layer("rule", {"strokeWidth": 6, "opacity": 0.4}, x=number("low"), x2={"field": "high"}, color=tone),
        layer("tick", {"color": INK, "size": 14, "thickness": 2, "opacity": 1}, x=number("random", **scale)),
        layer("circle", {"size": 130, "opacity": 1}, x=number("value"), color=tone),
        layer("text", name, text=step("Lists")),
        layer("text", {"dy": 17, "color": INK, "fontWeight": "bold"}, x=number("value"), text=step("Score")),
        y=step("row", axis=None),
        tooltip=tips("Lists", "Score", "95% interval", "Random lists"),
    )
    padding = [None] * (len(named) - len(variants))
    columns = [
        Column("Lists", [name for name, _ in named]),
        *_estimates("Fragmentation", [exposure.fragmentation for _, exposure in named]),
        Column("Random lists", [exposure.random_lists for _, exposure in named], wording.score),
        Column("Stories shared, of ten", [exposure.shared_of_ten for _, exposure in named], wording.decimal),
        Column(
            "Clicks per list", [*(variant.click_through for variant in variants), *padding], wording.percent
        ),
        Column(
            "Engaged time", [*(variant.engaged_seconds for variant in variants), *padding], wording.duration
        ),
    ]
    alternative = "Fragmentation. " + "; ".join(f"{row['Lists']}: {row['Score']}" for row in rows)
    return Chart(spec, alternative, table("Fragmentation", columns))


def fragmentation_detail(exposure: Exposure) -> Table:
    """The score among the readers of each segment, channel and day."""
    named = {
        "Within a segment": exposure.within_segments,
        "Between segments": exposure.between_segments,
        **{f"Segment: {name}": estimate for name, estimate in exposure.by_segment.items()},
        **{
            f"Channel: {wording.name('channel', name)}": estimate
            for name, estimate in exposure.by_channel.items()
        },
        **exposure.by_day,
    }
    known = {name: estimate for name, estimate in named.items() if estimate and rests_on_enough(estimate)}
    columns = [Column("Readers compared", list(known)), *_estimates("Fragmentation", list(known.values()))]
    return table("Fragmentation in detail", columns)


def scored(profiles: Sequence[Profile], name: str) -> list[tuple[str, Measure]]:
    """One measure of each variant for which it could be taken."""
    return [(p.variant, m) for p in profiles for m in p.measures if m.name == name and m.estimate]


def diversity(profiles: Sequence[Profile]) -> Table:
    """Every measure that could be taken, for each variant."""
    listed = [(profile, m, m.estimate) for profile in profiles for m in profile.measures if m.estimate]
    columns = [
        Column("Measure", [measure.title for _, measure, _ in listed]),
        Column("Variant", [profile.variant or None for profile, _, _ in listed]),
        *_estimates("Distance", [estimate for _, _, estimate in listed]),
        Column("Random lists", [measure.random_lists for _, measure, _ in listed], wording.score),
        Column("In lists", [measure.in_lists for _, measure, _ in listed], wording.score),
        Column("In all articles", [measure.in_pool for _, measure, _ in listed], wording.score),
    ]
    return table("Diversity", columns)


def stances(profiles: Sequence[Profile]) -> Table:
    """Whether each variant meets each model's wishes."""
    answers = {True: "Yes", False: "No", None: None}
    columns = [
        Column("View and wish", [f"{stance.model}: {stance.wants}" for stance in profiles[0].stances]),
        *(Column(p.variant or "Met", [answers[stance.met] for stance in p.stances]) for p in profiles),
    ]
    return table("Views of democracy", columns)


def _interval(name: str, estimate: Estimate) -> Spec:
    row = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    return row | {
        "Lists": wording.clipped(name),
        "Score": wording.score(estimate.value),
        "95% interval": wording.interval(estimate.low, estimate.high),
    }


def _estimates(title: str, estimates: Sequence[Estimate]) -> list[Column]:
    return [
        Column(title, [estimate.value for estimate in estimates], wording.fine_score),
        Column("95% low", [estimate.low for estimate in estimates], wording.fine_score),
        Column("95% high", [estimate.high for estimate in estimates], wording.fine_score),
        Column("Readers or visits", [estimate.readers for estimate in estimates], wording.count),
    ]
