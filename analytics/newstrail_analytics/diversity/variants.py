"""Did one variant of a recommender split the audience more than another?"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from math import sqrt

from newstrail_analytics.diversity.diversity_summary import Comparison, Exposure, Variant
from newstrail_analytics.diversity.exposure import ExposureTally
from newstrail_analytics.diversity.listed_chains import Chains
from newstrail_analytics.diversity.lists import Lists
from newstrail_analytics.diversity.tally import Tally

MAX_VARIANTS = 12


@dataclass(frozen=True)
class Showing:
    """How a variant was shown and received."""

    impressions: int
    usual_length: int
    click_through: float | None = None
    engaged_seconds: float | None = None

    def as_variant(self, name: str, exposure: Exposure) -> Variant:
        return Variant(
            name=name,
            exposure=exposure,
            impressions=self.impressions,
            click_through=self.click_through,
            engaged_seconds=self.engaged_seconds,
        )


@dataclass
class Trial:
    depth: int
    variants: list[Variant] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def compare_variants(
    overall: Exposure,
    showings: Mapping[str, Showing],
    batches: Callable[[str], Iterable[Lists]],
    chains: Chains,
    seed: int,
) -> Trial:
    """Scores the variants at equal depth, since longer lists overlap more. `batches` gives one's lists."""
    names = sorted(sorted(showings, key=lambda name: (-showings[name].impressions, name))[:MAX_VARIANTS])
    lengths = {showings[name].usual_length for name in names}
    trial = Trial(depth=min(lengths))
    if len(names) == 1:
        trial.variants.append(showings[names[0]].as_variant(names[0], overall))
        return trial
    if len(showings) > len(names):
        trial.notes.append(f"Only the {len(names)} most shown of {len(showings):,} variants are compared.")
    if len(lengths) > 1:
        trial.notes.append(f"The variants' lists differ in length, so all are cut to the top {trial.depth}.")
    tallies: dict[str, Tally] = {}
    for name in names:
        tally = ExposureTally((lists.cut(trial.depth) for lists in batches(name)), chains, seed)
        if (exposure := tally.exposure()) is None:
            trial.notes.append(f"Variant “{name}” has no two readers to compare.")
            continue
        tallies[name] = tally.overall
        trial.variants.append(showings[name].as_variant(name, exposure))
    named = [name for name in tallies if name]
    trial.comparisons = [_compare(named[0], name, tallies) for name in named[1:]]
    return trial


def _compare(first: str, second: str, tallies: Mapping[str, Tally]) -> Comparison:
    difference, low, high = tallies[second].minus(tallies[first])
    if low is None or high is None:
        verdict = f"There are too few readers to tell “{second}” from “{first}”."
    elif low <= 0 <= high:
        verdict = f"There is no clear difference between “{second}” and “{first}”."
    else:
        verdict = f"“{second}” splits the audience {'more' if difference > 0 else 'less'} than “{first}”."
    warnings = _warnings(tallies[first], tallies[second])
    return Comparison(
        first=first,
        second=second,
        difference=difference,
        low=low,
        high=high,
        verdict=verdict,
        warnings=warnings,
    )


def _warnings(first: Tally, second: Tally) -> list[str]:
    warnings = []
    gap, total = abs(first.readers - second.readers), first.readers + second.readers
    # Wider than 45 to 55, and than a fair coin leaves once in a thousand trials.
    if gap > max(0.1 * total, 3.3 * sqrt(total)):
        warnings.append(
            f"The split is uneven, {first.readers:,} readers to {second.readers:,}: unless that was planned, "
            "the variants may have reached different kinds of reader."
        )
    if shared := first.shared_readers(second):
        warnings.append(
            f"Both variants were shown to {shared:,} of the {total - shared:,} readers, "
            "so one may have affected the other's results."
        )
    return warnings
