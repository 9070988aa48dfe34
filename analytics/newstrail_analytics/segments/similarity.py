"""How alike two periods' segments are in what sets each apart from all visits."""

from dataclasses import dataclass

import numpy as np

from newstrail_analytics.segments.column_names import UNKNOWN
from newstrail_analytics.segments.segments_summary import Segment, SegmentsSummary

ENTITIES = ("person", "organization", "location")


@dataclass(eq=False)
class Sighting:
    """A segment in one period. Its arrays run over the values that any of the periods has."""

    period: str
    segment: Segment
    shares: np.ndarray
    overall: np.ndarray
    is_entity: np.ndarray
    has_entities: bool

    def similarity(self, other: "Sighting", entities: bool = False) -> float:
        """See `similarities`."""
        return float(similarities([self], [other], entities)[0, 0])


def similarities(first: list[Sighting], second: list[Sighting], entities: bool = False) -> np.ndarray:
    """Between segments of one period and of another, the cosine of their traits: 0 (unrelated) to 1.

    Traits are measured from the two periods' mean, so that a newcomer does not shift everybody else.
    """
    whole = [sightings[0].segment.share == 1 for sightings in (first, second)]
    if any(whole):  # a period's only segment has no traits, and is like only another such
        return np.full((len(first), len(second)), float(all(whole)))
    usual = (first[0].overall + second[0].overall) / 2
    counted = (usual > 0) & (entities | ~first[0].is_entity)

    def traits(sightings: list[Sighting]) -> np.ndarray:
        # Square roots give common and rare values the same sampling noise.
        apart = np.sqrt([sighting.shares[counted] for sighting in sightings]) - np.sqrt(usual[counted])
        return apart / (np.linalg.norm(apart, axis=1, keepdims=True) + 1e-12)

    return (traits(first) @ traits(second).T).clip(0, 1)


def sightings_by_period(summaries: dict[str, SegmentsSummary]) -> list[list[Sighting]]:
    """Each period's segments, by label."""
    distributions = [own for summary in summaries.values() for own in summary.distributions]
    keys = sorted({(column, value) for own in distributions for column in own for value in own[column]})
    is_entity = np.array([column in ENTITIES for column, _ in keys], bool)
    is_named = is_entity & np.array([value != UNKNOWN for _, value in keys], bool)
    periods = []
    for period, summary in summaries.items():
        shares = np.array(
            [[own.get(column, {}).get(value, 0.0) for column, value in keys] for own in summary.distributions]
        )
        overall = np.average(shares, axis=0, weights=[segment.visits for segment in summary.segments])
        periods.append(
            [
                Sighting(period, segment, own, overall, is_entity, bool(overall[is_named].any()))
                for segment, own in zip(summary.segments, shares, strict=True)
            ]
        )
    return periods
