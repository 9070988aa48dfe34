"""Follows segments from period to period, from their summaries alone."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations, compress, product

import numpy as np
from scipy.optimize import linear_sum_assignment

from newstrail_analytics.segments.naming import numbered
from newstrail_analytics.segments.segments_summary import Appearance, Change, LastingSegment, SegmentsSummary
from newstrail_analytics.segments.similarity import Sighting, sightings_by_period, similarities, together

ALIKE = 0.7
"""The similarity from which two periods' segments count as the same habit."""
_CLOSER = 0.02
_PALETTE = 10


@dataclass(eq=False)
class _Lineage:
    segment_id: int
    name: str
    colour: int
    sightings: list[Sighting] = field(default_factory=list)


def follow(summaries: dict[str, SegmentsSummary]) -> tuple[list[LastingSegment], list[Change]]:
    """`summaries` are by period, oldest first."""
    periods = sightings_by_period(summaries)
    lineages: list[_Lineage] = []
    changes: list[Change] = []
    before: dict[Sighting, _Lineage] = {}
    for sightings in periods:
        now = _match(sightings, list(before.values()))
        absent = [lineage for lineage in lineages if lineage not in before.values()]
        now |= _match([sighting for sighting in sightings if sighting not in now], absent)
        for sighting in sightings:
            if sighting not in now:
                name = numbered([*(lineage.name for lineage in lineages), sighting.segment.name])[-1]
                now[sighting] = _Lineage(len(lineages) + 1, name, _free_colour(lineages, now))
                lineages.append(now[sighting])
            now[sighting].sightings.append(sighting)
        if before:
            changes += _changes(sightings[0].period, before, now)
        before = now
    recurrences = _recurrences(periods)
    return [_describe(lineage, recurrences) for lineage in lineages], changes


def _match(sightings: list[Sighting], lineages: list[_Lineage]) -> dict[Sighting, _Lineage]:
    """Pairs them one to one, each lineage as it was last seen."""
    if not sightings or not lineages:
        return {}
    alike = np.array([[new.similarity(old.sightings[-1]) for old in lineages] for new in sightings])
    pairs = zip(*linear_sum_assignment((alike - ALIKE).clip(0), maximize=True), strict=True)
    return {sightings[new]: lineages[old] for new, old in pairs if alike[new, old] >= ALIKE}


def _free_colour(lineages: list[_Lineage], now: dict[Sighting, _Lineage]) -> int:
    """The palette's least used colour that the period does not show yet; beyond it only when it is full."""
    uses = Counter(lineage.colour for lineage in lineages)
    free = set(range(max(_PALETTE, len(now) + 1))) - {lineage.colour for lineage in now.values()}
    return min(free, key=lambda colour: (uses[colour], colour))


def _changes(period: str, before: dict[Sighting, _Lineage], now: dict[Sighting, _Lineage]) -> list[Change]:
    changes = []
    splits, merges = _parts(before, now), _parts(now, before)
    for whole, parts in splits.items():
        sentence = f"{_names([whole])} split into {_names(parts)}."
        changes.append(
            Change(period=period, kind="split", before=_ids([whole]), after=_ids(parts), sentence=sentence)
        )
    for whole, parts in merges.items():
        sentence = f"{_names(parts)} merged into {_names([whole])}."
        changes.append(
            Change(period=period, kind="merged", before=_ids(parts), after=_ids([whole]), sentence=sentence)
        )
    explained = {
        lineage for whole, parts in [*splits.items(), *merges.items()] for lineage in (whole, *parts)
    }
    for lineage in sorted({*before.values()} ^ {*now.values()}, key=lambda lineage: lineage.segment_id):
        if lineage in explained:
            continue
        ids, name = _ids([lineage]), _names([lineage])
        if lineage in before.values():
            change = Change(
                period=period, kind="vanished", before=ids, after=[], sentence=f"{name} vanished."
            )
        elif len(lineage.sightings) > 1:
            change = Change(period=period, kind="returned", before=[], after=ids, sentence=f"{name} is back.")
        else:
            change = Change(period=period, kind="new", before=[], after=ids, sentence=f"{name} is new.")
        changes.append(change)
    return changes


def _parts(
    wholes: dict[Sighting, _Lineage], others: dict[Sighting, _Lineage]
) -> dict[_Lineage, list[_Lineage]]:
    """The segments of one period that several of the other period's, pooled, resemble more than any one.

    Seen forwards in time that is a split, and seen backwards a merger.
    """
    unmatched = [part for part, lineage in others.items() if lineage not in wholes.values()]
    found = {}
    for whole, lineage in wholes.items():
        parts = [part for part, heir in others.items() if heir is lineage]
        closeness = whole.similarity(parts[0]) if parts else 0.0
        while free := [part for part in unmatched if part not in parts]:
            best = max(free, key=lambda part: whole.similarity(together([*parts, part])))
            closer = whole.similarity(together([*parts, best]))
            if closer < closeness + _CLOSER:
                break
            parts, closeness = [*parts, best], closer
        if len(parts) > 1 and closeness >= ALIKE:
            found[lineage] = [others[part] for part in parts]
            unmatched = [part for part in unmatched if part not in parts]
    return found


def _recurrences(periods: list[list[Sighting]]) -> Counter[tuple[Sighting, bool]]:
    """For each segment, without and with entities, the other periods that have one like it."""
    counts: Counter[tuple[Sighting, bool]] = Counter()
    for (first, second), entities in product(combinations(periods, 2), (False, True)):
        alike = similarities(first, second, entities) >= ALIKE
        recurring = compress(first + second, np.r_[alike.any(1), alike.any(0)])
        counts.update((sighting, entities) for sighting in recurring)
    return counts


def _describe(lineage: _Lineage, recurrences: Counter[tuple[Sighting, bool]]) -> LastingSegment:
    def stability(sightings: list[Sighting], entities: bool) -> float | None:
        alike = [first.similarity(second, entities) for first, second in combinations(sightings, 2)]
        return round(float(np.mean(alike)), 4) if alike else None

    appearances = [
        Appearance(
            period=sighting.period,
            label=sighting.segment.label,
            visits=sighting.segment.visits,
            share=sighting.segment.share,
            recurrences=recurrences[sighting, False],
            recurrences_with_entities=recurrences[sighting, True] if sighting.has_entities else None,
        )
        for sighting in lineage.sightings
    ]
    return LastingSegment(
        segment_id=lineage.segment_id,
        name=lineage.name,
        colour=lineage.colour,
        appearances=appearances,
        stability=stability(lineage.sightings, False),
        stability_with_entities=stability([seen for seen in lineage.sightings if seen.has_entities], True),
    )


def _ids(lineages: list[_Lineage]) -> list[int]:
    return [lineage.segment_id for lineage in lineages]


def _names(lineages: list[_Lineage]) -> str:
    return " and ".join(f"“{lineage.name}”" for lineage in lineages)
