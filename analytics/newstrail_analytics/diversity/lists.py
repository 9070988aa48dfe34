"""Ranked lists of articles, held as flat arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Lists:
    """Many ranked lists, and what is known of each."""

    articles: Ints
    """Article numbers: the first list from its top, then the second, and so on."""
    lengths: Ints
    about: pd.DataFrame
    """A row for each list: `reader` and `window` as numbers from 0, and where they are known,
    `variant`, `day`, `channel` and `segment`. Only lists in the same window are compared."""
    ordered: bool = True
    """False where an article's place in its list means nothing, as in a grid or a shuffled list."""

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Ints:
        """Where each list begins in `articles`."""
        return self.lengths.cumsum() - self.lengths

    def owners(self) -> Ints:
        """The list that each entry of `articles` belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def ranks(self) -> Ints:
        """Each entry's place in its list, from 0."""
        return places(self.lengths)

    def column(self, name: str) -> Ints:
        """A column of `about`."""
        return self.about[name].to_numpy()

    def select(self, wanted: Mask) -> Self:
        """The wanted lists, in their order."""
        if wanted.all():
            return self
        articles = self.articles[np.repeat(wanted, self.lengths)]
        return replace(self, articles=articles, lengths=self.lengths[wanted], about=self.about[wanted])

    def of_variant(self, name: str) -> Self:
        """The lists of one variant."""
        return self.select((self.about["variant"] == name).to_numpy())

    def cut(self, depth: int) -> Self:
        """The top of each list."""
        if self.lengths.max(initial=0) <= depth:
            return self
        return replace(
            self, articles=self.articles[self.ranks() < depth], lengths=np.minimum(self.lengths, depth)
        )

    def drawn_from(self, pool: Ints, rng: np.random.Generator) -> Self:
        """Lists of the same lengths, each drawn at random from the pool without replacement."""
        lengths = np.minimum(self.lengths, len(pool))
        depth = lengths.max()
        picks = rng.integers(len(pool) - np.arange(depth), size=(len(self), depth))
        # Each pick counts among the articles still left; going backwards makes them positions in the pool.
        for rank in reversed(range(depth - 1)):
            picks[:, rank + 1 :] += picks[:, rank + 1 :] >= picks[:, [rank]]
        return replace(self, articles=pool[picks[np.arange(depth) < lengths[:, None]]], lengths=lengths)


def places(lengths: Ints) -> Ints:
    """Counts from 0 up to each length in turn."""
    starts = (lengths.cumsum() - lengths).astype(np.int32)
    return np.arange(lengths.sum(), dtype=np.int32) - np.repeat(starts, lengths)


def combine(first: Ints, second: Ints) -> Ints:
    """One number, from 0, for each distinct pair of non-negative numbers."""
    pairs = np.multiply(first, int(second.max(initial=0)) + 1, dtype=np.int64)
    pairs += second
    return pd.factorize(pairs, size_hint=1 << 10)[0]
