"""A mixture of multinomials over categories, in which each class but the last grows from an anchor category.

A mixture that starts at random and runs to convergence groups readers differently on every sample. Anchors,
a few steps and shrinkage give up a little of its fit for classes that come out the same again.

`reads` has a row for each reader and a column for each category. `weights` have a row for each class: the log
of its share, then for each category the log of how much likelier the class is to read it than everyone is.
`membership` has a row for each class and a column for each reader.
"""

import numpy as np
from scipy.sparse import csr_array

STEPS = 8
"""Enough for a class to take in its anchor's neighbours. Later steps mostly follow the sample's noise."""
SHRINKAGE = 2.0
"""So many standard errors are taken off each difference from everyone's reading."""
PRIOR_READS, PRIOR_SHARE = 200, 0.01
"""Each class starts from this many typical reads, or on a small site from this share of all."""


def scores(reads: csr_array, weights: np.ndarray) -> np.ndarray:
    """By class and reader, the log of the class's share times the lift of the reader's reads in it."""
    return np.ascontiguousarray((reads @ weights[:, 1:].T).T) + weights[:, :1]


def classify(reads: csr_array, weights: np.ndarray) -> np.ndarray:
    """Each reader's likeliest class, or the last if their reads speak no more for it than for anyone."""
    found = scores(reads, weights)
    best = found.argmax(0)
    return np.where(found.max(0) > weights[best, 0], best, len(weights) - 1)


def bits_gained(reads: csr_array, weights: np.ndarray) -> float:
    """How much better the classes describe a read than no classes do."""
    return float(np.logaddexp.reduce(scores(reads, weights), axis=0).sum() / reads.sum() / np.log(2))


def capped(reads: csr_array, quantile: float) -> csr_array:
    """Scales down the reads of each reader who has more than the one at the quantile."""
    totals = reads.sum(1)
    scale = np.minimum(1, np.quantile(totals, quantile, method="lower") / totals)
    return csr_array(reads.multiply(scale[:, None]), dtype=np.float32)


def grow(reads: csr_array, anchors: np.ndarray, steps: int = STEPS, *, rest: bool = True) -> np.ndarray:
    """Weights with a class for each anchor and, with `rest`, one for all else.

    A reader begins in each anchor's class by the share of their reads that it has.
    """
    start = reads[:, anchors].toarray().T / reads.sum(1)
    start = np.vstack([start, np.maximum(1 - start.sum(0), 0)]) if rest else start
    membership = (start + 1e-4) / (start + 1e-4).sum(0)
    for _ in range(steps):
        odds = scores(reads, _estimate(reads, membership))
        odds = np.exp(odds - odds.max(0))
        membership = odds / odds.sum(0)
    return _estimate(reads, membership)


def _estimate(reads: csr_array, membership: np.ndarray) -> np.ndarray:
    counts = membership @ reads
    overall = (counts.sum(0) + 0.5) / (counts.sum(0) + 0.5).sum()
    expected = counts.sum(1, keepdims=True) * overall
    excess = np.sign(counts - expected) * np.maximum(
        np.abs(counts - expected) - SHRINKAGE * np.sqrt(expected), 0
    )
    lift = 1 + excess / (expected + min(PRIOR_READS, PRIOR_SHARE * counts.sum()) * overall)
    lift /= (lift * overall).sum(1, keepdims=True)
    sizes = membership.sum(1) + 1e-3
    return np.log(np.column_stack([sizes / sizes.sum(), lift])).astype(np.float32)
