"""Tests whether visits have structure at all, and says so in words."""

import numpy as np

from newstrail_analytics.segments.encoding import Indicators
from newstrail_analytics.segments.segments_summary import Structure, Verdict
from newstrail_analytics.segments.selection import Candidate, try_candidates

ENOUGH_VISITS = 100
_LEAST_BITS = 0.01
NOTHING_LARGE = Structure(
    verdict="too_few", sentence="There is one segment, since no other has enough visits to be reported."
)
_SENTENCES: dict[Verdict, str] = {
    "distinct": "Visits fall into distinct groups, with few visits between them.",
    "continuum": "Habits go together but shade into each other, so these segments are slices of a continuum.",
    "no_structure": "There is one segment: these visits show no more pattern than their shuffled columns do.",
}


def lacks_input(visits: Indicators) -> Structure | None:
    if len(visits) < ENOUGH_VISITS:
        sentence = f"There is one segment, since telling habits apart takes at least {ENOUGH_VISITS} visits."
        return Structure(verdict="too_few", sentence=sentence)
    if len(visits.columns) < 2:
        sentence = "There is one segment, since a habit takes at least two columns that vary between visits."
        return Structure(verdict="no_structure", sentence=sentence)
    return None


def judge(
    visits: Indicators, candidates: list[Candidate], has_gaps: bool, rng: np.random.Generator
) -> Structure:
    """Compares the best fit with the best that the same search finds in shuffled columns."""
    best = max(candidates, key=lambda candidate: candidate.bits)
    shuffled = max(candidate.bits for candidate in try_candidates(visits.shuffled(rng), None, rng, splits=1))
    verdict: Verdict = "distinct" if has_gaps else "continuum"
    if best.bits < max(shuffled, 0) + _LEAST_BITS + best.held_out_bits.std():
        verdict = "no_structure"
    return Structure(verdict=verdict, sentence=_SENTENCES[verdict], bits=best.bits, shuffled_bits=shuffled)
