"""Walks through a site's views in time order, and asks recommenders at some of them."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from newstrail_analytics.diversity.lists import Ints
from newstrail_analytics.recommenders.recommender import NONE, Moment, Recommender, Views
from newstrail_analytics.recommenders.site_log import SiteLog
from newstrail_core.errors import UserError

LATEST_READS = 1000
"""A moment carries this many of the reader's views at most, so that a tireless one costs no more."""


def walk(log: SiteLog, moments: Ints, recommenders: Mapping[str, Recommender], count: int) -> dict[str, Ints]:
    """Each recommender's lists: a row for each of the rising `moments`, filled up with `NONE`."""
    lists = {name: np.full((len(moments), count), NONE, dtype=np.int32) for name in recommenders}
    for row, (views, moment) in enumerate(_unfold(log, moments)):
        for name, recommender in recommenders.items():
            recommender.learn(views, moment.articles)
            chosen = _checked(name, recommender.recommend(moment, count), moment, count)
            lists[name][row, : len(chosen)] = chosen
    return dict(lists)


def _unfold(log: SiteLog, moments: Ints) -> Iterator[tuple[Views, Moment]]:
    """Each moment, with the views since the last one, up to its own."""
    views = log.views
    by_reader = np.argsort(views.reader, kind="stable")
    firsts = np.searchsorted(views.reader[by_reader], views.reader[moments])
    places = np.empty_like(by_reader)
    places[by_reader] = np.arange(len(views))
    existing = np.searchsorted(log.known_from, moments, side="right")
    told, articles = 0, log.articles.rows(0, 0)
    for view, first, known in zip(moments.tolist(), firsts.tolist(), existing.tolist(), strict=True):
        if known > len(articles):
            articles = log.articles.rows(0, known)
        own = by_reader[first : places[view] + 1][-LATEST_READS:]
        moment = Moment(
            time=int(views.time[view]),
            reader=int(views.reader[view]),
            visit=int(views.visit[view]),
            article=int(views.article[view]),
            read=views.article[own],
            read_at=views.time[own],
            articles=articles,
        )
        yield views.rows(told, view + 1), moment
        told = view + 1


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
