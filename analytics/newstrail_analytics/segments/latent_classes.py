"""A latent class model: within a class, the columns are independent.

`weights` have a row for each class: the log of its share, then for each indicator the log of how
much likelier it is in the class than in all visits. `membership` has a row for each class and a
column for each visit.
"""

import numpy as np
from scipy.special import xlogy

from newstrail_analytics.segments.encoding import Indicators

# Each class starts from this many typical visits, or this share if fewer, so no value is impossible in it.
_PRIOR_VISITS = 10
_PRIOR_SHARE = 0.01
_SHRINKAGE = 2
"""A difference of up to twice what chance gives on average is shrunk to nothing."""
# Enough classes and steps to find a planted group of 5% of visits.
_SPARE_CLASSES = 4
_FIRST_STEPS = 30
_STEPS_AFTER_MERGING = 8


def scores(visits: Indicators, weights: np.ndarray) -> np.ndarray:
    """By class and visit, the log of the class's share times the visit's lift in it."""
    return np.ascontiguousarray((visits.matrix @ weights[:, 1:].T).T) + weights[:, :1]


def classify(visits: Indicators, weights: np.ndarray) -> np.ndarray:
    """Each visit's likeliest class."""
    return scores(visits, weights).argmax(0)


def bits_gained(visits: Indicators, weights: np.ndarray) -> np.ndarray:
    """For each visit, how much better the classes describe it than no classes do."""
    return np.logaddexp.reduce(scores(visits, weights), axis=0) / np.log(2)


def held_out_bits(visits: Indicators, labels: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """`bits_gained` for the held-out visits, by classes that are the other visits' labelled groups."""
    return bits_gained(visits.take(held_out), estimate(visits.take(~held_out), one_hot(labels[~held_out])))


def one_hot(labels: np.ndarray) -> np.ndarray:
    """Labels as membership."""
    return (np.arange(labels.max() + 1)[:, None] == labels).astype(np.float32)


def estimate(visits: Indicators, membership: np.ndarray, shrinkage: float = _SHRINKAGE) -> np.ndarray:
    """The weights of given classes.

    Where a class differs from all visits in a column by little more than chance would make it,
    the difference is shrunk away (James-Stein). Otherwise such noise moves the classes' borders.
    """
    counts = (membership @ visits.matrix).astype(float)
    known = visits.by_column(counts)
    totals = counts.sum(0) + 0.5
    overall = totals / visits.by_column(totals)[visits.owner]
    prior = min(_PRIOR_VISITS, _PRIOR_SHARE * len(visits))
    shares = (counts + prior * overall) / (known + prior)[:, visits.owner]
    chi_squared = known * visits.by_column((shares - overall) ** 2 / overall)
    freedom = visits.by_column((totals > 1).astype(float)) - 1
    kept = np.clip(1 - shrinkage * freedom / (chi_squared + 1e-9), 0, 1)
    lift = 1 + kept[:, visits.owner] * (shares / overall - 1)
    sizes = membership.sum(1) + 1e-6
    return np.log(np.column_stack([sizes / sizes.sum(), lift])).astype(np.float32)


def refine(visits: Indicators, weights: np.ndarray, steps: int, shrinkage: float = _SHRINKAGE) -> np.ndarray:
    """Steps of expectation-maximization."""
    for _ in range(steps):
        weights = estimate(visits, _membership(visits, weights), shrinkage)
    return weights


def fit_mixtures(visits: Indicators, most: int, rng: np.random.Generator) -> dict[int, np.ndarray]:
    """Weights for each number of classes from 2 to `most`.

    It starts with classes to spare and merges its way down, which finds small classes that
    random restarts at the final number mostly miss.
    """
    start = rng.dirichlet(np.ones(most + _SPARE_CLASSES), len(visits)).T.astype(np.float32)
    weights = refine(visits, estimate(visits, start, 0), _FIRST_STEPS, 0)
    fits = {}
    while len(weights) > 2:
        merged = _merge_closest(visits, _membership(visits, weights))
        weights = refine(visits, estimate(visits, merged), _STEPS_AFTER_MERGING, 0)
        if len(weights) <= most:
            fits[len(weights)] = refine(visits, weights, 1)
    return fits


def log_likelihood(visits: Indicators, counts: np.ndarray) -> np.ndarray:
    """By column, that of a group's indicator counts under the group's own shares."""
    known = visits.by_column(counts)
    return visits.by_column(xlogy(counts, counts)) - xlogy(known, known)


def _membership(visits: Indicators, weights: np.ndarray) -> np.ndarray:
    odds = scores(visits, weights)
    odds -= odds.max(0)
    np.exp(odds, out=odds)
    return odds / odds.sum(0)


def _merge_closest(visits: Indicators, membership: np.ndarray) -> np.ndarray:
    counts = (membership @ visits.matrix).astype(float)
    first, second = np.triu_indices(len(counts), 1)
    apart = log_likelihood(visits, counts).sum(1)
    together = log_likelihood(visits, counts[first] + counts[second]).sum(1)
    pair = np.argmin(apart[first] + apart[second] - together)
    membership[first[pair]] += membership[second[pair]]
    return np.delete(membership, second[pair], axis=0)
