"""Recommenders that weigh their signals by what the site's own readers went on to open."""

import numpy as np

from newstrail_analytics.diversity.lists import Floats, Ints, Mask
from newstrail_analytics.recommenders.choice_model import ChoiceModel
from newstrail_analytics.recommenders.reading_trails import HALF_LIVES, TRAIL, Trails
from newstrail_analytics.recommenders.recommender import (
    HOUR,
    MINUTE,
    NONE,
    Articles,
    Moment,
    Recommender,
    Views,
)

NEWEST = 30
"""So many of the newest articles are considered even if nobody has read them yet."""
UNSEEN = 0.1
"""The views credited to every article, so that having none is not infinitely bad."""
OPEN_QUESTIONS = 500
"""So many lists wait to hear what their visit opened next. Beyond that the oldest is forgotten."""
EARLIER_READS = 4
"""Where others went from this many of the reader's earlier articles is a sign of the reader's taste."""
VISIT_GAP = 30 * MINUTE
_LATEST_MOVES = 0.5 ** (np.arange(TRAIL) / 16)
"""Weights that halve with every 16 moves, to catch a link that was just added."""
_NOW, _USUAL = 2, 3
"""Of the half-lives, those for an article's share of views right now and over the span of a trail."""
_CLOCK_HALF_LIFE = 20 * MINUTE
"""One count goes by the clock, since a front page changes whether or not anybody comes."""

Signal = tuple[float, Floats | Mask]
"""The weight that it starts with, and its value for each candidate."""


class Transitions(Recommender):
    """Where readers lately went from the open article, blended with what is being read."""

    def __init__(self) -> None:
        self._trails = Trails()
        self._model: ChoiceModel | None = None
        self._asked: dict[int, tuple[Ints, Floats]] = {}

    def learn(self, views: Views, articles: Articles) -> None:
        self._trails.add(views, articles)
        moved = views.previous != NONE
        for visit, article in zip(views.visit[moved].tolist(), views.article[moved].tolist(), strict=True):
            if visit in self._asked and self._model:
                candidates, signals = self._asked.pop(visit)
                for picked in np.flatnonzero(candidates == article).tolist():
                    self._model.observe(signals, picked)

    def recommend(self, moment: Moment, count: int) -> list[int]:
        candidates = np.flatnonzero(self._considered(moment))
        if not len(candidates):
            return []
        starts, values = zip(*self._signals(moment, candidates), strict=True)
        signals = np.array(values)
        self._model = self._model or ChoiceModel(np.array(starts))
        self._asked[moment.visit] = candidates, signals
        if len(self._asked) > OPEN_QUESTIONS:
            del self._asked[next(iter(self._asked))]
        return candidates[np.argsort(-self._model.weights @ signals, kind="stable")[:count]].tolist()

    def _considered(self, moment: Moment) -> Mask:
        considered = np.zeros(len(moment.articles), dtype=bool)
        considered[self._trails.latest] = considered[-NEWEST:] = True
        considered[self._trails.after(moment.article)] = True
        considered[moment.article] = False
        return considered

    def _signals(self, moment: Moment, candidates: Ints) -> list[Signal]:
        trails = self._trails
        views, onward = (counts.of(candidates).T + UNSEEN for counts in (trails.views, trails.onward_views))
        after = trails.after(moment.article)
        moves = _times_in(after, candidates)
        usual_share = onward[_USUAL] / onward[_USUAL].sum()
        # A link in the text keeps its share of the moves however few read its target. One move is luck.
        link_share = np.maximum(moves - 1, 0) / (len(after) + 5)
        by_clock = np.exp2(np.maximum((trails.latest_at - moment.time) / _CLOCK_HALF_LIFE, -60))
        age = moment.time - moment.articles.published[candidates]
        return [
            *((0.5 / len(HALF_LIVES), row) for row in np.log(np.concatenate([views, onward]))),
            (0.2, np.log(_times_in(trails.latest, candidates, by_clock) + UNSEEN)),
            # The same counts again with more credited to all, so that a handful of views can mean little.
            (0.0, np.log(views[_NOW - 1] + 2)),
            (0.0, np.log(views[_NOW] + 5)),
            (0.3, np.log1p(moves)),
            (0.5, np.log1p(link_share / (5 * views[_NOW] / views[_NOW].sum()))),
            (0.3, np.log1p(_times_in(after, candidates, _LATEST_MOVES[: len(after)]))),
            (0.1, np.log1p(moves / (usual_share * (len(after) + 1)))),
            (0.1, np.log1p(_times_in(trails.before(moment.article), candidates))),
            (-0.1, np.log1p(age / HOUR)),
            # Articles that came out together stand together on the site's own lists.
            (0.0, np.log1p(np.abs(candidates - moment.article))),
        ]


class Personal(Transitions):
    """Adds the reader's interests and the open article's subject, and skips what the reader has read."""

    def _considered(self, moment: Moment) -> Mask:
        considered = super()._considered(moment)
        considered[moment.read] = False
        return considered

    def _signals(self, moment: Moment, candidates: Ints) -> list[Signal]:
        articles, trails = moment.articles, self._trails
        categories, own_category = articles.category[candidates], articles.category[moment.article]
        earlier = moment.read[moment.read != moment.article][-EARLIER_READS:].tolist()
        nearby = [moves(article) for article in earlier for moves in (trails.after, trails.before)]
        last_visit = moment.read_at[moment.read_at < moment.time - VISIT_GAP].max(initial=0)
        usual = _times_in(articles.category[trails.latest] + 1, categories + 1) + 1
        usual_share = usual / len(trails.latest)

        def leaning(read: Ints) -> Floats:
            """How much more often than usual each candidate's category is among these articles."""
            return np.log1p(
                _times_in(articles.category[read] + 1, categories + 1) / (1 + usual_share * len(read))
            )

        return [
            *super()._signals(moment, candidates),
            (0.5, leaning(moment.read)),
            (0.2, leaning(moment.read[-EARLIER_READS:])),
            (0.2, leaning(trails.after(moment.article))),
            (0.3, (categories == own_category) & (own_category != NONE)),
            (0.3, articles.story[candidates] == articles.story[moment.article]),
            (0.1, np.log1p(_times_in(np.concatenate([candidates[:0], *nearby]), candidates))),
            # What was out at the reader's last visit has been passed over once.
            (-0.2, articles.published[candidates] < last_visit),
        ]


class Revisiting(Personal):
    """Also offers what the reader has read, such as a live blog, as far as the site's readers do go back."""

    def _considered(self, moment: Moment) -> Mask:
        considered = super()._considered(moment)
        considered[moment.read] = True
        considered[moment.article] = False
        return considered

    def _signals(self, moment: Moment, candidates: Ints) -> list[Signal]:
        just_read = moment.read[moment.read_at >= moment.time - VISIT_GAP]
        times_read = _times_in(moment.read, candidates)
        return [
            *super()._signals(moment, candidates),
            (-1.0, _times_in(just_read, candidates) > 0),
            (-1.0, times_read > 0),
            (0.0, np.log(np.maximum(times_read, 1))),
        ]


def _times_in(found: Ints, wanted: Ints, weights: Floats | None = None) -> Floats:
    """How often each of the wanted numbers is among those found."""
    return np.bincount(found, weights, minlength=wanted.max() + 1)[wanted].astype(float)
