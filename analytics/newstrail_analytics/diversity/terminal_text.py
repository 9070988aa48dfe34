"""Results as plain text, for a terminal."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import asdict

from newstrail_analytics.diversity.diversity_summary import (
    DiversitySummary,
    Estimate,
    Exposure,
    Fragmentation,
    Measure,
    Profile,
)
from newstrail_core.notes import Note

_MET = {True: "yes", False: "no", None: "?"}


def in_words(result: object) -> object:
    """A result as plain data for JSON, with its notes as sentences and its measures' titles."""
    if isinstance(result, Note):
        return str(result)
    if isinstance(result, Struct):
        title = {"title": result.title} if isinstance(result, Measure) else {}
        return {name: in_words(value) for name, value in asdict(result).items()} | title
    return [in_words(each) for each in result] if isinstance(result, list) else result


def describe_fragmentation(result: Fragmentation) -> str:
    """The scores, and the verdict on each comparison."""
    lines = list(_exposure("Fragmentation", result.overall))
    for variant in result.variants if len(result.variants) > 1 else ():
        lines += ["", *_exposure(f"Variant {variant.name!r}, top {result.depth}", variant.exposure)]
    for pair in result.comparisons:
        lines += ["", f"{pair.verdict} Difference: {pair.difference:+.3f}{_interval(pair.low, pair.high)}"]
        lines += [f"Warning: {warning}" for warning in pair.warnings]
    return "\n".join(lines)


def describe_diversity(summary: DiversitySummary) -> str:
    """Each variant's measures, and what each model of democracy wants."""
    return "\n\n".join("\n".join(_profile(profile)) for profile in summary.profiles)


def _exposure(title: str, exposure: Exposure) -> Iterator[str]:
    yield f"{title}: {_estimate(exposure.fragmentation)}, {exposure.fragmentation.readers:,} readers"
    rows = {
        "two readers share": f"{exposure.shared_of_ten:.1f} of ten stories",
        "one list for everybody": "0.000",
        "random lists": f"{exposure.random_lists:.3f}",
        **{f"by {level}": f"{score:.3f}" for level, score in exposure.by_level.items()},
        "articles with no story": f"{exposure.unknown_story_share:.1%}",
    }
    slices = {
        "within segments": exposure.within_segments,
        "between segments": exposure.between_segments,
        **{f"segment {name!r}": estimate for name, estimate in exposure.by_segment.items()},
        **{f"channel {name!r}": estimate for name, estimate in exposure.by_channel.items()},
    }
    rows |= {name: _estimate(estimate) for name, estimate in slices.items() if estimate}
    yield from (f"  {name:<28} {value}" for name, value in rows.items())


def _profile(profile: Profile) -> Iterator[str]:
    yield f"Variant {profile.variant!r}" if profile.variant else "All lists"
    yield from (f"  {measure.title:<28} {_measure(measure)}" for measure in profile.measures)
    for model, stances in groupby(profile.stances, attrgetter("model")):
        yield f"  The {model} model wants"
        yield from (f"    {_MET[stance.met]:<4} {stance.wants}" for stance in stances)


def _measure(measure: Measure) -> str:
    if measure.estimate is None:
        return f"not measured. {measure.missing}"
    figures = {"random lists": measure.random_lists, "in lists": measure.in_lists, "in pool": measure.in_pool}
    beside = (f"{name} {value:.3f}" for name, value in figures.items() if value is not None)
    return ", ".join([_estimate(measure.estimate), *beside])


def _estimate(estimate: Estimate) -> str:
    return f"{estimate.value:.3f}{_interval(estimate.low, estimate.high)}"


def _interval(low: float | None, high: float | None) -> str:
    return " (too few readers for an interval)" if low is None else f" (95%: {low:.3f} to {high:.3f})"
