"""Exact nearest neighbours among visits with numbers and categories."""

import numpy as np
from numba import njit

from newstrail_analytics.segments.paper.preparation import Features


def nearest(
    queries: Features, references: Features, count: int, *, per_square: float = 1, floor: int = 0
) -> np.ndarray:
    """Positions of each query's `count` cheapest references, cheapest first.

    The cost is the weighted squared L2 distance, plus the number of differing categories or `floor`.
    """
    return _nearest(
        np.ascontiguousarray(queries.numbers),
        np.ascontiguousarray(queries.codes),
        np.ascontiguousarray(references.numbers.T),
        np.ascontiguousarray(references.codes.T),
        min(count, len(references)),
        np.float32(per_square),
        np.float32(floor),
    )


@njit(cache=True, nogil=True)
def _nearest(
    numbers: np.ndarray,
    codes: np.ndarray,
    number_columns: np.ndarray,
    code_columns: np.ndarray,
    count: int,
    per_square: np.float32,
    floor: np.float32,
) -> np.ndarray:
    size = number_columns.shape[1]
    positions = np.zeros((len(numbers), count), np.int32)
    best = np.empty(count, np.float32)
    cost = np.empty(size, np.float32)
    for query in range(len(numbers)):
        # Column by column, so that the inner loops are vectorized.
        cost[:] = 0
        for column in range(codes.shape[1]):
            code = codes[query, column]
            for other in range(size):
                cost[other] += np.float32(code_columns[column, other] != code)
        for other in range(size):
            cost[other] = max(cost[other], floor)
        for column in range(numbers.shape[1]):
            number = numbers[query, column]
            for other in range(size):
                gap = number_columns[column, other] - number
                cost[other] += per_square * gap * gap
        best[:] = worst = np.float32(np.inf)
        for other in range(size):
            if cost[other] < worst:
                slot = count - 1
                while slot and best[slot - 1] > cost[other]:
                    best[slot] = best[slot - 1]
                    positions[query, slot] = positions[query, slot - 1]
                    slot -= 1
                best[slot], positions[query, slot] = cost[other], other
                worst = best[count - 1]
    return positions
