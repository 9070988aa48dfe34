"""Chooses between slices and mixtures, and their number, by how fits on disjoint halves hold up."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from newstrail_analytics.segments.encoding import Indicators
from newstrail_analytics.segments.latent_classes import bits_gained, classify, fit_mixtures, refine, scores
from newstrail_analytics.segments.slices import fit_slices

SLICES = 7
MOST_CLASSES = 12
_SPLITS = 5
_LARGEST_HALF = 10_000
_NEARLY = 0.9
_FAR_BETTER = 1.5
_LEAST_AGREEMENT = 0.5
_DISTINCT_AGREEMENT = 0.8
_GAP_DENSITY = 0.85
_BORDER_WIDTH = 0.25
_FINAL_STEPS = 30


@dataclass
class Candidate:
    """One way to segment, fitted on each half of each split."""

    is_mixture: bool
    fits: list[np.ndarray]
    held_out_bits: np.ndarray
    """For each fit, the mean over the other half."""
    agreement: float
    """Between the two halves' labellings of the same visits."""

    @property
    def bits(self) -> float:
        return float(self.held_out_bits.mean())

    @property
    def merit(self) -> float:
        """Agreement counts twice: a description is of little use if the next sample gives another."""
        return max(self.bits, 0) * self.agreement**2

    def refit(self, visits: Indicators, n_segments: int | None) -> np.ndarray:
        """Weights from all the visits."""
        if not self.is_mixture:
            return fit_slices(visits, n_segments or SLICES)
        start = max(self.fits, key=lambda weights: bits_gained(visits, weights).mean())
        return refine(visits, start, _FINAL_STEPS)


def try_candidates(
    visits: Indicators, n_segments: int | None, rng: np.random.Generator, splits: int = _SPLITS
) -> list[Candidate]:
    """The slices, then the mixtures from the fewest classes up."""
    size = min(len(visits) // 2, _LARGEST_HALF)
    pairs = [rng.permutation(len(visits))[: 2 * size].reshape(2, size) for _ in range(splits)]
    halves = [visits.take(rows) for pair in pairs for rows in pair]
    slices = [fit_slices(half, n_segments or SLICES) for half in halves]
    mixtures = [fit_mixtures(half, n_segments or MOST_CLASSES, rng) for half in halves]
    counts = [n_segments] if n_segments else range(2, MOST_CLASSES + 1)
    return [
        _assess(False, slices, halves),
        *(_assess(True, [fits[count] for fits in mixtures], halves) for count in counts),
    ]


def choose(candidates: list[Candidate], visits: Indicators) -> tuple[Candidate, bool]:
    """The candidate to use, and whether there are gaps between its segments.

    Without gaps the slices are preferred, unless a mixture is far better.
    """
    slices, *mixtures = candidates
    # Two classes agree easily, so only mixtures that fit nearly as well as any compete.
    best_fit = max(mixture.bits for mixture in mixtures)
    fitting = [mixture for mixture in mixtures if mixture.bits >= min(best_fit, _NEARLY * best_fit)]
    mixture = max(fitting, key=lambda candidate: candidate.merit)
    crowding = np.mean([_border_density(visits, weights) for weights in mixture.fits])
    if mixture.agreement >= _DISTINCT_AGREEMENT and crowding < _GAP_DENSITY:
        return mixture, True
    far_better = mixture.merit > _FAR_BETTER * slices.merit and mixture.agreement >= _LEAST_AGREEMENT
    nothing_to_cut = min(map(len, slices.fits)) < 2
    return mixture if far_better or nothing_to_cut else slices, False


def reliability(labels: np.ndarray, refitted: list[np.ndarray]) -> list[float]:
    """For each segment, the mean Jaccard overlap with its best match in the other labellings."""
    overlaps = []
    for other in refitted:
        shared = _crossed(labels, other)
        overlaps.append((shared / (shared.sum(1, keepdims=True) + shared.sum(0) - shared).clip(1)).max(1))
    return np.mean(overlaps, axis=0).tolist()


def _assess(is_mixture: bool, fits: list[np.ndarray], halves: list[Indicators]) -> Candidate:
    others = [halves[position ^ 1] for position in range(len(halves))]
    bits = [bits_gained(other, weights).mean() for other, weights in zip(others, fits, strict=True)]
    agreements = [
        _normalized_information(classify(half, fits[position]), classify(half, fits[position ^ 1]))
        for position, half in enumerate(halves)
    ]
    return Candidate(is_mixture, fits, np.array(bits), float(np.mean(agreements)))


def _border_density(visits: Indicators, weights: np.ndarray) -> float:
    """How crowded the borders between classes are: about 1 in a continuum, 0 with empty gaps."""
    runner_up, best = np.sort(scores(visits, weights), axis=0)[-2:]
    margins = best - runner_up
    return float(np.mean(margins <= _BORDER_WIDTH * np.median(margins)) / (_BORDER_WIDTH / 2))


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    shape = (first.max() + 1, second.max() + 1)
    return np.bincount(first * shape[1] + second, minlength=shape[0] * shape[1]).reshape(shape)


def _normalized_information(first: np.ndarray, second: np.ndarray) -> float:
    joint = _crossed(first, second) / len(first)
    apart = entr(joint.sum(0)).sum() + entr(joint.sum(1)).sum()
    return float(2 - 2 * entr(joint).sum() / apart) if apart > 1e-9 else 0.0
