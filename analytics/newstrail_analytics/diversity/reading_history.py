"""What each reader had read when a list was shown."""

import numpy as np

from newstrail_analytics.diversity.lists import Ints, Lists, places

HISTORY_LENGTH = 50
LAST_MOMENT = (1 << 33) - 1


class History:
    """Article views. Moments are any whole numbers from 0 to `LAST_MOMENT` that put them in order."""

    def __init__(self, readers: Ints, moments: Ints, articles: Ints) -> None:
        keys = _keys(readers, moments)
        order = np.argsort(keys, kind="stable")
        self._keys, self._articles = keys[order], articles[order]

    def before(self, lists: Lists) -> Lists:
        """For each list, its reader's latest views up to its `moment` (or else all), the newest first."""
        readers = lists.column("reader")
        moments = lists.column("moment") if "moment" in lists.about else LAST_MOMENT
        first = np.searchsorted(self._keys, _keys(readers, 0))
        end = np.searchsorted(self._keys, _keys(readers, moments), side="right")
        lengths = np.minimum(end - first, HISTORY_LENGTH)
        return Lists(self._articles[np.repeat(end - 1, lengths) - places(lengths)], lengths, lists.about)


def _keys(readers: Ints, moments: Ints | int) -> Ints:
    return readers.astype(np.int64) * (LAST_MOMENT + 1) + moments
