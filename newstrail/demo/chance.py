"""Random draws for many readers at once."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def draw(weights: Floats, rows: Ints, luck: Floats) -> Ints:
    """For each of `rows`, a column in proportion to that row's weights. `luck` is uniform, from 0 to 1."""
    cumulative = weights.cumsum(axis=1)
    ladder = cumulative / cumulative[:, -1:] + np.arange(len(weights))[:, None]
    return np.searchsorted(ladder.ravel(), rows + luck, side="right") - rows * weights.shape[1]


def lasting_luck(ids: Ints, salt: int) -> Floats:
    """A uniform number that is always the same for an id and a salt, so that no reader need be stored."""
    # SplitMix64's finalizer.
    mixed = ids.astype(np.uint64) + np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(32)) / 2**32
