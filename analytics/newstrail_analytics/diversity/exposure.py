"""The Fragmentation of one set of lists, with its breakdowns and reference points."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from newstrail_analytics.diversity.diversity_summary import Estimate, Exposure, Level
from newstrail_analytics.diversity.listed_chains import Chains
from newstrail_analytics.diversity.lists import Floats, Ints, Lists, combine
from newstrail_analytics.diversity.overlap import MAX_DEPTH, overlap_sums
from newstrail_analytics.diversity.tally import Tally, Terms

LEVEL_LISTS = 100_000
"""With more lists, the other chain levels are scored on a sample: enough for three decimals."""
RANDOM_LISTS = 2000
"""How many random lists are drawn for a day: enough for two decimals."""


def distances(lists: Lists, chains: Ints, groups: Ints) -> tuple[Floats, Ints]:
    """Each list's summed distance (1 - RBO) to the others in its group, and how many those are."""
    partners = np.bincount(groups)[groups] - 1
    return partners - overlap_sums(lists, chains, groups), partners


def pair_terms(lists: Lists, chains: Ints, groups: Ints) -> Terms:
    """What each list adds to the mean distance inside the groups."""
    return Terms.of_pairs(lists.column("reader"), groups, *distances(lists, chains, groups))


class ExposureTally:
    """Scores lists of which each reader has at most one in a window."""

    def __init__(self, lists: Lists, chains: Chains, seed: int) -> None:
        self.overall = Tally()
        self._chains = chains
        self._rng = np.random.default_rng(seed)
        self._levels = {
            level: self.overall if level == chains.level else Tally() for level in chains.by_level
        }
        self._random, self._within, self._between = Tally(), Tally(), Tally()
        self._unordered = Tally()
        self._slices: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
        self._shown = np.zeros(len(chains.known), dtype=bool)
        if len(lists):
            self._add(lists)

    def exposure(self) -> Exposure | None:
        """None if no two lists share a window."""
        if (estimate := self.overall.estimate()) is None:
            return None
        by_level: dict[Level, float] = {level: tally.value for level, tally in self._levels.items()}
        return Exposure(
            fragmentation=estimate,
            random_lists=self._random.value,
            by_level=by_level,
            unknown_story_share=float(np.mean(~self._chains.known[self._shown])),
            shared_of_ten=round(10 * (1 - self._unordered.value), 9),
            within_segments=self._within.estimate(),
            between_segments=self._between.estimate(),
            by_segment=self._estimates("segment"),
            by_channel=self._estimates("channel"),
            by_day=self._estimates("day"),
        )

    def _add(self, lists: Lists) -> None:
        readers, windows, stories = lists.column("reader"), lists.column("window"), self._chains.stories
        summed, partners = distances(lists, stories, windows)
        terms = Terms.of_pairs(readers, windows, summed, partners)
        self.overall.add(terms)
        self._unordered.add(pair_terms(replace(lists, ordered=False), stories, windows))
        self._add_other_levels(lists)
        if "day" in lists.about:
            self._add_slices(lists.about["day"], terms)
        if "channel" in lists.about:
            self._add_slices(lists.about["channel"], pair_terms(lists, stories, _inside(lists, "channel")))
        if "segment" in lists.about:
            groups = _inside(lists, "segment")
            inside, peers = distances(lists, stories, groups)
            self._add_slices(lists.about["segment"], Terms.of_pairs(readers, groups, inside, peers))
            self._within.add(Terms.of_pairs(readers, windows, inside, peers))
            self._between.add(Terms.of_pairs(readers, windows, summed - inside, partners - peers))
        self._shown[lists.articles] = True
        self._add_random(lists)

    def _add_slices(self, labels: pd.Series, terms: Terms) -> None:
        for label, rows in labels.groupby(labels, observed=True).indices.items():
            self._slices[str(labels.name)][str(label)].add(terms.select(np.asarray(rows)))

    def _add_other_levels(self, lists: Lists) -> None:
        one_in = len(lists) // LEVEL_LISTS + 1
        sample = lists.select(self._rng.integers(one_in, size=len(lists)) == 0)
        for level, chains in self._chains.by_level.items():
            if level != self._chains.level:
                terms = pair_terms(sample, chains, sample.column("window"))
                self._levels[level].add(replace(terms, adds=terms.adds * one_in))

    def _add_random(self, lists: Lists) -> None:
        """Redraws some of each day's lists from the articles that were shown on that day."""
        days = (
            pd.factorize(lists.about["day"])[0] if "day" in lists.about else np.zeros(len(lists), dtype=int)
        )
        for day in np.flatnonzero(np.bincount(days) > 1):
            shown = lists.select(days == day)
            sample = shown.select(self._rng.permutation(len(shown)) < RANDOM_LISTS).cut(MAX_DEPTH)
            drawn = sample.drawn_from(np.flatnonzero(np.bincount(shown.articles)), self._rng)
            summed, partners = distances(drawn, self._chains.stories, np.zeros(len(drawn), dtype=int))
            self._random.add(Terms.of_values(drawn.column("reader"), summed / partners))

    def _estimates(self, breakdown: str) -> dict[str, Estimate]:
        estimates = {label: tally.estimate() for label, tally in sorted(self._slices[breakdown].items())}
        return {label: estimate for label, estimate in estimates.items() if estimate}


def _inside(lists: Lists, label: str) -> Ints:
    """Groups of lists that share both their window and this label."""
    return combine(lists.column("window"), pd.factorize(lists.about[label])[0])
