"""Compares a widget's variants, so that looking every day at every outcome still finds few false winners."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, comb, hypot, sqrt
from statistics import NormalDist
from typing import get_args

from newstrail_analytics.diversity.diversity_summary import Estimate
from newstrail_analytics.recommenders.experiment_summary import Contrast, Difference, Outcome
from newstrail_analytics.recommenders.reader_ratios import (
    FEWEST_READERS,
    Ratio,
    Z,
    anytime_z,
    error_of_difference,
)

RISK = 0.05
"""Of any false finding for a widget. It is shared among all outcomes and all pairs of variants."""
WORTH_KNOWING = 0.1
"""A gap in click rates of less than this share of the lower one counts as none."""
_POWER = NormalDist().inv_cdf(0.8)


@dataclass(frozen=True)
class Evidence:
    """What was seen of one variant."""

    name: str
    ratios: Mapping[Outcome, Ratio]
    fragmentation: Estimate | None = None


def contrast_variants(variants: Sequence[Evidence], days: int) -> list[Contrast]:
    """The one with the highest click rate against each other one, after so many days."""
    if len(variants) < 2:
        return []
    # The leader is picked after the fact, so every pair counts as tested.
    risk = RISK / comb(len(variants), 2) / len(get_args(Outcome))
    leader, *rivals = sorted(variants, key=lambda variant: -variant.ratios["click_rate"].value)
    return [_contrast(leader, rival, risk, days) for rival in rivals]


def _contrast(leader: Evidence, rival: Evidence, risk: float, days: int) -> Contrast:
    differences: dict[Outcome, Difference] = {}
    for outcome, ours in leader.ratios.items():
        if (theirs := rival.ratios.get(outcome)) and (error := error_of_difference(ours, theirs)):
            margin = error * anytime_z(ours.readers + theirs.readers, risk)
            differences[outcome] = _around(ours.value - theirs.value, margin)
    if split := _in_fragmentation(leader.fragmentation, rival.fragmentation, risk):
        differences["fragmentation"] = split
    contrast = Contrast(leader=leader.name, rival=rival.name, differences=differences, clicks="too_few")
    if gap := differences.get("click_rate"):
        first, second = leader.ratios["click_rate"], rival.ratios["click_rate"]
        negligible = WORTH_KNOWING * second.value
        contrast.clicks = "more" if gap.sign else "alike" if gap.high < negligible else "open"
        if contrast.clicks == "open":
            more = _growth_needed(gap, max(gap.value, negligible), first.readers + second.readers, risk) - 1
            contrast.more_lists, contrast.more_days = ceil(more * (first + second).tries), ceil(more * days)
    return contrast


def _in_fragmentation(first: Estimate | None, second: Estimate | None, risk: float) -> Difference | None:
    if not (first and second) or min(first.readers, second.readers) < FEWEST_READERS:
        return None
    # An interval is cut off at 0 and 1, so its longer side is the margin.
    margins = (max((each.high or 0) - each.value, each.value - (each.low or 0)) for each in (first, second))
    margin = hypot(*margins) / Z * anytime_z(first.readers + second.readers, risk)
    return _around(first.value - second.value, margin)


def _growth_needed(gap: Difference, size: float, readers: int, risk: float) -> float:
    """How many times the traffic so far would show a true gap of this size four times in five."""
    error, growth = (gap.high - gap.value) / anytime_z(readers, risk), 1.1
    while error / sqrt(growth) * (anytime_z(readers * growth, risk) + _POWER) > size:
        growth *= 1.02
    return growth


def _around(value: float, margin: float) -> Difference:
    return Difference(value, value - margin, value + margin)
