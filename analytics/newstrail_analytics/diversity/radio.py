"""RADio's measures of one recommender's lists, each beside its value for random lists."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from newstrail_analytics.diversity.democracy import stances
from newstrail_analytics.diversity.divergence import distributions, divergences, rank_weights
from newstrail_analytics.diversity.diversity_summary import Measure, MeasureName, Profile
from newstrail_analytics.diversity.lists import Floats, Ints, Lists
from newstrail_analytics.diversity.overlap import MAX_DEPTH
from newstrail_analytics.diversity.reading_history import History
from newstrail_analytics.diversity.tally import Tally, Terms
from newstrail_analytics.diversity.traits import Missing, Trait, Traits
from newstrail_core.notes import Note

OTHER_READERS = 5
"""Each list is compared with this many others, as in RADio."""
Target = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Radio:
    """What is known of the articles and the readers, by which lists are measured."""

    traits: Traits
    stories: Ints
    """By article."""
    pool: Ints
    """The articles that could have been recommended."""
    history: History | None
    seed: int

    def profile(self, lists: Lists, widget: str, variant: str) -> Profile:
        """Every measure of these lists that can be taken."""
        lists = lists.cut(MAX_DEPTH)
        pair = lists, lists.drawn_from(self.pool, np.random.default_rng(self.seed))
        read = self.history.before(lists) if self.history else None
        traits = self.traits
        measures = [
            self._calibration("calibration_topic", pair, traits.topic, read),
            self._calibration("calibration_complexity", pair, traits.complexity, read),
            self._fragmentation(pair),
            self._from_pool("activation", pair, traits.activation, _reflective),
            self._from_pool("representation_reflective", pair, traits.viewpoints, _reflective),
            self._from_pool("representation_equal", pair, traits.viewpoints, _equal),
            self._from_pool("representation_inverse", pair, traits.viewpoints, _inverse),
            self._from_pool("alternative_voices", pair, traits.voices, _reflective),
        ]
        return Profile(widget=widget, variant=variant, measures=measures, stances=stances(measures))

    def _calibration(
        self, name: MeasureName, pair: tuple[Lists, Lists], trait: Trait | Missing, read: Lists | None
    ) -> Measure:
        if isinstance(trait, Missing):
            return Measure(name=name, missing=trait)
        if read is None:
            return Measure(name=name, missing=Note("no_history"))
        tastes = distributions(read, trait.counts)
        shown, random = (_from(tastes, np.arange(len(read)), lists, trait) for lists in pair)
        return _measure(name, shown, random, Note("no_history_with_list"))

    def _from_pool(
        self, name: MeasureName, pair: tuple[Lists, Lists], trait: Trait | Missing, target: Target
    ) -> Measure:
        if isinstance(trait, Missing):
            return Measure(name=name, missing=trait)
        supply = trait.counts[self.pool].sum(axis=0)
        wanted = csr_array(target(supply / (supply.sum() or 1))[None])
        shown, random = (_from(wanted, np.zeros(len(lists), dtype=int), lists, trait) for lists in pair)
        measure = _measure(name, shown, random, Note("no_listed_article_counts"))
        if measure.estimate and trait.amount is not None:
            weights, known = rank_weights(pair[0], len(trait.amount)).sum(axis=0), np.isfinite(trait.amount)
            measure.in_lists = float(np.average(trait.amount[known], weights=weights[known]))
            measure.in_pool = float(np.nanmean(trait.amount[self.pool]))
        return measure

    def _fragmentation(self, pair: tuple[Lists, Lists]) -> Measure:
        shown, random = map(self._from_others, pair)
        return _measure("fragmentation", shown, random, Note("no_lists_to_compare"))

    def _from_others(self, lists: Lists) -> Tally:
        """Each list's stories against those of some others, drawn from its window."""
        sizes = np.bincount(lists.column("window"))
        lists = lists.select(sizes[lists.column("window")] > 1)
        windows, rng = lists.column("window"), np.random.default_rng(self.seed)
        order = np.argsort(windows, kind="stable")
        first, size = np.searchsorted(windows[order], windows), sizes[windows]
        place = np.argsort(order) - first
        articles = np.arange(len(self.stories))
        shares = distributions(lists, csr_array((np.ones(len(articles)), (articles, self.stories))))
        adds, as_other = np.zeros((2, 2, len(lists)))
        for _ in range(OTHER_READERS):
            others = order[first + np.mod(place + rng.integers(1, size), size)]
            terms = np.stack([divergences(shares, shares, others), np.ones(len(lists))]) / OTHER_READERS
            adds += terms
            as_other += [np.bincount(others, row, len(lists)) for row in terms]
        return Tally().add(Terms(lists.column("reader"), adds, adds + as_other, np.zeros_like(adds)))


def _from(references: csr_array, which: Ints, lists: Lists, trait: Trait) -> Tally:
    values = divergences(distributions(lists, trait.counts), references, which)
    known = ~np.isnan(values)
    return Tally().add(Terms.of_values(lists.column("reader")[known], values[known]))


def _measure(name: MeasureName, shown: Tally, random: Tally, if_empty: Missing) -> Measure:
    if (estimate := shown.estimate()) is None:
        return Measure(name=name, missing=if_empty)
    return Measure(name=name, estimate=estimate, random_lists=random.value if random.readers else None)


def _reflective(shares: Floats) -> Floats:
    return shares


def _equal(shares: Floats) -> Floats:
    return np.full(len(shares), 1 / len(shares))


def _inverse(shares: Floats) -> Floats:
    return (1 - shares) / (1 - shares).sum()
