"""Walks through a site's views in time order, and asks recommenders at some of them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newstrail_analytics.diversity.lists import Ints
from newstrail_analytics.recommenders.recommender import NONE, Articles, Moment, Recommender, Views, with_room
from newstrail_analytics.recommenders.site_log import SiteLog
from newstrail_core.errors import UserError

LATEST_READS = 1000
"""A moment carries this many of the reader's views at most, so that a tireless one costs no more."""


def walk(log: SiteLog, moments: Ints, recommenders: Mapping[str, Recommender], count: int) -> dict[str, Ints]:
    """Each recommender's lists: a row for each of the rising `moments`, filled up with `NONE`."""
    lists: dict[str, Ints] = {
        name: np.full((len(moments), count), NONE, dtype=np.int32) for name in recommenders
    }
    for row, (views, moment) in enumerate(_unfold(log, moments)):
        for name, recommender in recommenders.items():
            recommender.learn(views, moment.articles)
            chosen = _checked(name, recommender.recommend(moment, count), moment, count)
            lists[name][row, : len(chosen)] = chosen
    return lists


def _unfold(log: SiteLog, moments: Ints) -> Iterator[tuple[Views, Moment]]:
    """Each moment, with the views since the last one, up to its own."""
    views = log.views
    by_reader = np.argsort(views.reader, kind="stable")
    firsts = np.searchsorted(views.reader[by_reader], views.reader[moments])
    places = np.empty_like(by_reader)
    places[by_reader] = np.arange(len(views))
    existing = np.searchsorted(log.known_from, moments, side="right")
    told, catalogue = 0, _Catalogue(log.articles)
    for view, first, known in zip(moments.tolist(), firsts.tolist(), existing.tolist(), strict=True):
        own = by_reader[first : places[view] + 1][-LATEST_READS:]
        moment = Moment(
            time=int(views.time[view]),
            reader=int(views.reader[view]),
            visit=int(views.visit[view]),
            article=int(views.article[view]),
            read=views.article[own],
            read_at=views.time[own],
            articles=catalogue.first(known),
        )
        # Copies, since a slice still leads to the rest of its array.
        yield Views(*(_read_only(column[told : view + 1].copy()) for column in vars(views).values())), moment
        told = view + 1


class _Catalogue:
    """Copies articles over as they appear, into arrays that hold nothing later."""

    def __init__(self, articles: Articles) -> None:
        self._sources = list(vars(articles).values())
        self._copies = [source[:0].copy() for source in self._sources]
        self._known = 0

    def first(self, count: int) -> Articles:
        self._copies = [with_room(copy, count) for copy in self._copies]
        for copy, source in zip(self._copies, self._sources, strict=True):
            copy[self._known : count] = source[self._known : count]
        self._known = count
        return Articles(*(_read_only(copy[:count]) for copy in self._copies))


def _read_only(shared: NDArray[Any]) -> NDArray[Any]:
    shared.setflags(write=False)
    return shared


def _checked(name: str, answer: Iterable[int], moment: Moment, count: int) -> list[int]:
    if not isinstance(answer, Iterable):
        raise UserError(f"The recommender {name} answered {answer!r}: return a list of article numbers.")
    chosen: dict[int, None] = {}
    known = len(moment.articles)
    for article in answer:
        if not (isinstance(article, int | np.integer) and 0 <= article < known):
            raise UserError(
                f"The recommender {name} chose {article!r}, which is no article's number at that moment: "
                "return places in `moment.articles`."
            )
        if article != moment.article:
            chosen[article] = None
        if len(chosen) == count:
            break
    return list(chosen)
