"""What sets an audience's reading apart."""

import numpy as np

from newstrail_analytics.readers.read_counts import ReadCounts
from newstrail_analytics.readers.readers_summary import Leaning
from newstrail_core.disclosure import FEWEST_PEOPLE

MOST_LEANINGS = 4
LEAST_LIFT = 1.2
LEAST_SHARE = 0.02


def leanings(reads: ReadCounts, members: np.ndarray, everyone: np.ndarray) -> list[Leaning]:
    """The categories that the members read most in excess of everyone, of those that enough of them read."""
    own = reads.matrix[members & everyone]
    if not own.nnz:
        return []
    shares, overall = (sums / sums.sum() for sums in (own.sum(0, dtype=float), everyone @ reads.matrix))
    readers = np.bincount(own.indices, minlength=len(shares))
    telling = (readers >= FEWEST_PEOPLE) & (shares >= LEAST_SHARE) & (shares >= LEAST_LIFT * overall)
    order = [place for place in np.argsort(overall - shares, kind="stable") if telling[place]]
    return [
        Leaning(reads.categories[place], round(float(shares[place]), 5), round(float(overall[place]), 5))
        for place in order[:MOST_LEANINGS]
    ]
