"""Follows segments from period to period, from their summaries alone."""

from collections import Counter, defaultdict
from itertools import combinations, compress, count, pairwise, product

import numpy as np

from newstrail_analytics.segments.history_summary import Appearance, LastingSegment
from newstrail_analytics.segments.segments_summary import Segment, SegmentsSummary
from newstrail_analytics.segments.similarity import Sighting, sightings_by_period, similarities

ALIKE = 0.7
"""The similarity from which two periods' segments count as the same habit."""
_PALETTE = 10


def lasting_ids(new: SegmentsSummary, others: list[SegmentsSummary], last_id: int) -> list[int]:
    """The ids of newly fitted segments. `others` are the series' other analyses, the nearest first.

    A segment with an exact rule is the same as another only if the rule is. A fitted group has no such
    rule, and takes the id of the most similar one in the nearest analysis that has any.
    """
    known = [segment for other in others for segment in other.segments if segment.description.is_exact]
    by_rule = {frozenset(segment.description.rule): segment.segment_id for segment in known}
    ids = {
        s.label: by_rule.get(frozenset(s.description.rule)) for s in new.segments if s.description.is_exact
    }
    if nearest := next((other for other in others if any(map(_is_fitted, other.segments))), None):
        now, before = sightings_by_period({"new": new, "nearest": nearest})
        alike = similarities(now, before)
        alike *= np.outer(list(map(_is_fitted, new.segments)), list(map(_is_fitted, nearest.segments)))
        while alike.max() >= ALIKE:
            label, match = np.unravel_index(alike.argmax(), alike.shape)
            ids[int(label)] = before[match].segment.segment_id
            alike[label], alike[:, match] = 0, 0
    unused = count(last_id + 1)
    return [ids.get(segment.label) or next(unused) for segment in new.segments]


def follow(summaries: dict[str, SegmentsSummary]) -> list[LastingSegment]:
    """`summaries` are by period, oldest first, and all have ids."""
    periods = sightings_by_period(summaries)
    seen: defaultdict[int, list[Sighting]] = defaultdict(list)
    colours: dict[int, int] = {}
    for sightings in periods:
        present = [sighting.segment.segment_id or 0 for sighting in sightings]
        for segment_id, sighting in zip(present, sightings, strict=True):
            seen[segment_id].append(sighting)
            if segment_id not in colours:
                colours[segment_id] = _free_colour(colours, present)
    recurrences = _recurrences(periods)
    return [_describe(number, seen[number], colours[number], recurrences) for number in sorted(seen)]


def redrawn_periods(summaries: dict[str, SegmentsSummary]) -> list[str]:
    """Those whose visits are not labelled as the period's before them are."""
    return [
        later
        for (_, before), (later, now) in pairwise(summaries.items())
        if not (now.definition and before.definition and now.definition.key == before.definition.key)
    ]


def _is_fitted(segment: Segment) -> bool:
    return not segment.description.is_exact


def _free_colour(colours: dict[int, int], present: list[int]) -> int:
    """The palette's least used colour that the period does not show yet; beyond it only when it is full."""
    uses = Counter(colours.values())
    free = set(range(max(_PALETTE, len(present)))) - {colours.get(segment_id) for segment_id in present}
    return min(free, key=lambda colour: (uses[colour], colour))


def _recurrences(periods: list[list[Sighting]]) -> Counter[tuple[Sighting, bool]]:
    """For each segment, without and with entities, the other periods that have one like it."""
    counts: Counter[tuple[Sighting, bool]] = Counter()
    for (first, second), entities in product(combinations(periods, 2), (False, True)):
        alike = similarities(first, second, entities) >= ALIKE
        recurring = compress(first + second, np.r_[alike.any(1), alike.any(0)])
        counts.update((sighting, entities) for sighting in recurring)
    return counts


def _describe(
    segment_id: int, seen: list[Sighting], colour: int, recurrences: Counter[tuple[Sighting, bool]]
) -> LastingSegment:
    def stability(sightings: list[Sighting], entities: bool) -> float | None:
        alike = [first.similarity(second, entities) for first, second in combinations(sightings, 2)]
        return round(float(np.mean(alike)), 4) if alike else None

    appearances = [
        Appearance(
            period=sighting.period,
            label=sighting.segment.label,
            description=sighting.segment.description,
            visits=sighting.segment.visits,
            share=sighting.segment.share,
            recurrences=recurrences[sighting, False],
            recurrences_with_entities=recurrences[sighting, True] if sighting.has_entities else None,
        )
        for sighting in seen
    ]
    return LastingSegment(
        segment_id=segment_id,
        colour=colour,
        appearances=appearances,
        stability=stability(seen, False),
        stability_with_entities=stability([each for each in seen if each.has_entities], True),
    )
