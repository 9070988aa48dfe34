"""Mutual information between many labelings of the same rows, equal to scikit-learn's values.

The chance term of the adjusted score depends on cluster sizes alone, so it is computed once for
each pair of distinct sizes, not for each pair of labelings.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

_NEGLIGIBLE = 1e-17  # below a float's precision, beside the mode's chance of 1


@dataclass(frozen=True)
class Agreement:
    """Matrices in nats, with a row for each first labeling and a column for each second one."""

    mutual: np.ndarray
    expected: np.ndarray
    first_entropy: np.ndarray
    second_entropy: np.ndarray

    @property
    def ami(self) -> np.ndarray:
        """Adjusted mutual information, normalized by the mean of the two entropies."""
        return self.adjusted((self.first_entropy + self.second_entropy) / 2)

    @property
    def nmi(self) -> np.ndarray:
        """Normalized mutual information, by the geometric mean (Strehl and Ghosh, 2002)."""
        return self._ratio(self.mutual, np.sqrt(self.first_entropy * self.second_entropy))

    def adjusted(self, ceiling: np.ndarray) -> np.ndarray:
        """Where the mutual information lies between chance (0) and `ceiling` (1)."""
        return self._ratio(self.mutual - self.expected, ceiling - self.expected)

    def _ratio(self, shared: np.ndarray, possible: np.ndarray) -> np.ndarray:
        # Nothing can be shared if a labeling is one cluster, or all singletons: 1 if both are.
        alike = np.isclose(self.first_entropy, self.second_entropy).astype(float)
        return np.divide(shared, possible, out=alike, where=possible > 1e-12)


def agreement(first: ArrayLike, second: ArrayLike | None = None) -> Agreement:
    """Compares each row of `first` with each row of `second`, which defaults to `first`."""
    left, left_sizes = _encode(first)
    right, right_sizes = (left, left_sizes) if second is None else _encode(second)
    rows = left.shape[1]
    logs = np.log(np.arange(rows + 1).clip(1))
    left_entropy, right_entropy = (
        np.array([sizes @ (logs[rows] - logs[sizes]) / rows for sizes in side])
        for side in (left_sizes, right_sizes)
    )
    joint = _joint_entropies(left, right, logs, second is None)
    (left_distinct, left_counts), (right_distinct, right_counts) = _tally(left_sizes), _tally(right_sizes)
    return Agreement(
        mutual=(left_entropy[:, None] + right_entropy - joint).clip(0),
        expected=left_counts @ _expected_terms(left_distinct, right_distinct, logs) @ right_counts.T,
        first_entropy=left_entropy[:, None],
        second_entropy=right_entropy[None, :],
    )


def _encode(labelings: ArrayLike) -> tuple[np.ndarray, list[np.ndarray]]:
    found = [np.unique(row, return_inverse=True, return_counts=True) for row in np.atleast_2d(labelings)]
    return np.array([codes for _, codes, _ in found], dtype=np.uint32), [sizes for *_, sizes in found]


def _tally(sizes: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct cluster sizes, and how many clusters of each size each labeling has."""
    distinct = np.unique(np.concatenate(sizes))
    counts = [np.bincount(distinct.searchsorted(own), minlength=len(distinct)) for own in sizes]
    return distinct, np.array(counts, dtype=float)


@njit(cache=True, nogil=True)
def _joint_entropies(left: np.ndarray, right: np.ndarray, logs: np.ndarray, same: bool) -> np.ndarray:
    rows = left.shape[1]
    width = np.uint64(right.max() + 1)
    table = np.zeros(np.uint64(left.max() + 1) * width, np.uint32)
    filled = np.empty(rows, np.uint64)
    joint = np.empty((len(left), len(right)))
    for i in range(len(left)):
        for j in range(i if same else 0, len(right)):
            cells = 0
            for row in range(rows):
                cell = left[i, row] * width + right[j, row]
                if table[cell] == 0:
                    filled[cells] = cell
                    cells += 1
                table[cell] += 1
            total = 0.0
            for cell in filled[:cells]:
                total += table[cell] * (logs[rows] - logs[table[cell]])
                table[cell] = 0
            joint[i, j] = total / rows
            if same:
                joint[j, i] = total / rows
    return joint


@njit(cache=True, nogil=True, error_model="numpy")
def _expected_terms(left_sizes: np.ndarray, right_sizes: np.ndarray, logs: np.ndarray) -> np.ndarray:
    """What two clusters of given sizes add to the mutual information by chance.

    Their overlap is hypergeometric. The sum walks both ways from its mode until the terms vanish.
    """
    rows = len(logs) - 1
    terms = np.empty((len(left_sizes), len(right_sizes)))
    for i, a in enumerate(left_sizes):
        for j, b in enumerate(right_sizes):
            mode, rest = (a + 1) * (b + 1) // (rows + 2), rows - a - b
            offset = logs[rows] - logs[a] - logs[b]
            mass, total = 0.0, 0.0
            overlap, chance = mode, 1.0
            while chance > _NEGLIGIBLE:
                mass += chance
                total += chance * overlap * (logs[overlap] + offset)
                chance *= (a - overlap) * (b - overlap) / ((overlap + 1) * (rest + overlap + 1))
                overlap += 1
            overlap, chance = mode, 1.0
            while True:
                chance *= overlap * (rest + overlap) / ((a - overlap + 1) * (b - overlap + 1))
                overlap -= 1
                if chance <= _NEGLIGIBLE:
                    break
                mass += chance
                total += chance * overlap * (logs[overlap] + offset)
            terms[i, j] = total / mass / rows
    return terms
