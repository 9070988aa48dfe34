"""Chooses the categories that audiences grow from, and so how many audiences there are."""

import numpy as np
from scipy.sparse import csr_array

from newstrail_analytics.readers.interest_mixture import grow, scores

CANDIDATES = 20
USUAL_ANCHORS, MOST_ANCHORS = 4, 8
"""With the broad readers, five to nine audiences: as many as a newsroom can plan for."""
LEAST_GAIN = 0.1
"""An anchor that adds less than this share of what the first one did only repeats an earlier one."""
STANDARD_ERRORS = 3.5
"""For the best of hundreds of categories. It also takes more than twelve readers to pass."""
_TRIAL_STEPS = 2
_ENTRY = 1.0
"""A class counts for a reader once their reads are e times likelier in it."""


def choose_anchors(reads: csr_array) -> np.ndarray:
    """Column numbers, the most telling first. None at all where readers differ only by chance."""
    candidates = _followed_categories(reads)[:CANDIDATES]
    if not len(candidates):
        return candidates
    weights = grow(reads, candidates, _TRIAL_STEPS, rest=len(candidates) < CANDIDATES)[: len(candidates)]
    evidence = scores(reads, weights) - weights[:, :1] - _ENTRY
    explained, chosen, gains = np.zeros(reads.shape[0], np.float32), [], []
    for _ in range(MOST_ANCHORS + 1):
        gain = np.maximum(evidence - explained, 0).sum(1)
        chosen.append(best := gain.argmax())
        gains.append(gain[best])
        explained = np.maximum(explained, evidence[best])
    return candidates[chosen[: _how_many(np.array(gains))]]


def _followed_categories(reads: csr_array) -> np.ndarray:
    """Those whose readers come back to them more than their popularity explains, the most telling first.

    A big story is read by everyone, so it is popular without being followed.
    """
    totals = reads.sum(0).astype(float) + 1e-9
    repeats = reads.copy()
    repeats.data *= np.maximum(repeats.data - 1, 0)
    per_other_read = 1 / np.maximum(reads.sum(1) - 1, 1)
    stayed, by_chance = repeats.T @ per_other_read, totals**2 / totals.sum()
    beyond = repeats.multiply(per_other_read[:, None]) - reads.multiply(totals / totals.sum())
    followed = stayed - by_chance > STANDARD_ERRORS * np.sqrt(beyond.power(2).sum(0))
    telling = totals * np.log((stayed + 1e-12) / by_chance)
    order = np.argsort(-telling, kind="stable")
    return order[followed[order]]


def _how_many(gains: np.ndarray) -> int:
    """The list is cut at its widest gap. A cut between near equals would fall otherwise on another sample."""
    worthwhile = min(int((gains > LEAST_GAIN * gains[0]).sum()), MOST_ANCHORS)
    if worthwhile <= USUAL_ANCHORS:
        return worthwhile
    return max(range(USUAL_ANCHORS, worthwhile + 1), key=lambda n: gains[n - 1] / (gains[n] + 1e-9))
