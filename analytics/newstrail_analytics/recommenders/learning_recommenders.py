"""Recommenders that weigh their signals by what the site's own readers went on to open."""

import numpy as np

from newstrail_analytics.diversity.lists import Floats, Ints, Mask
from newstrail_analytics.recommenders.article_signals import Offer, Signal, Signals
from newstrail_analytics.recommenders.choice_model import ChoiceModel
from newstrail_analytics.recommenders.recommender import NONE, Articles, Moment, Recommender, Views

OPEN_QUESTIONS = 500
"""So many lists wait to hear what their visit opened next. Beyond that the oldest is forgotten."""


class Transitions(Recommender):
    """Where readers lately went from the open article, blended with what is being read."""

    def __init__(self, signals: Signals | None = None) -> None:
        self._signals = signals or Signals()
        self._model: ChoiceModel | None = None
        self._asked: dict[int, tuple[Ints, Floats]] = {}

    def learn(self, views: Views, articles: Articles) -> None:
        self._signals.learn(views, articles)
        moved = views.previous != NONE
        for visit, article in zip(views.visit[moved].tolist(), views.article[moved].tolist(), strict=True):
            if visit in self._asked and self._model:
                candidates, signals = self._asked.pop(visit)
                for picked in np.flatnonzero(candidates == article).tolist():
                    self._model.observe(signals, picked)

    def recommend(self, moment: Moment, count: int) -> list[int]:
        if (offer := self._signals.offer(moment)) is None:
            return []
        used, allowed = self._take(offer)
        starts, values = zip(*used, strict=True)
        candidates, signals = offer.candidates[allowed], np.array(values)[:, allowed]
        self._model = self._model or ChoiceModel(np.array(starts))
        self._asked[moment.visit] = candidates, signals
        if len(self._asked) > OPEN_QUESTIONS:
            del self._asked[next(iter(self._asked))]
        return candidates[np.argsort(-self._model.weights @ signals, kind="stable")[:count]].tolist()

    def _take(self, offer: Offer) -> tuple[list[Signal], Mask | slice]:
        """The signals that it weighs, and the candidates that it may list."""
        return offer.of_site, slice(None)


class Personal(Transitions):
    """Adds the reader's interests and the open article's subject, and skips what the reader has read."""

    def _take(self, offer: Offer) -> tuple[list[Signal], Mask | slice]:
        return offer.of_site + offer.of_reader, offer.unread


class Revisiting(Transitions):
    """`Personal`, but it offers what was read, such as a live blog, as far as the site's readers go back."""

    def _take(self, offer: Offer) -> tuple[list[Signal], Mask | slice]:
        return offer.of_site + offer.of_reader + offer.of_rereading, slice(None)
