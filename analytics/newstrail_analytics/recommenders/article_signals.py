"""What speaks for and against each article at a moment. How much each signal counts is learnt elsewhere."""

from dataclasses import dataclass

import numpy as np

from newstrail_analytics.diversity.lists import Floats, Ints, Mask
from newstrail_analytics.recommenders.reading_trails import HALF_LIVES, TRAIL, Trails
from newstrail_analytics.recommenders.recommender import HOUR, MINUTE, NONE, Articles, Moment, Views

NEWEST = 30
"""So many of the newest articles are considered even if nobody has read them yet."""
UNSEEN = 0.1
"""The views credited to every article, so that having none is not infinitely bad."""
EARLIER_READS = 4
"""Where others went from this many of the reader's earlier articles is a sign of the reader's taste."""
VISIT_GAP = 30 * MINUTE
_LATEST_MOVES = 0.5 ** (np.arange(TRAIL) / 16)
"""Weights that halve with every 16 moves, to catch a link that was just added."""
_JUST_NOW, _NOW, _USUAL = 1, 2, 3
"""Places among the half-lives. The last is about the span of a trail."""
_CLOCK_HALF_LIFE = 20 * MINUTE
"""One count goes by the clock, since a front page changes whether or not anybody comes."""

Signal = tuple[float, Floats | Mask]
"""The weight that it starts with, and its value for each candidate."""


@dataclass(frozen=True)
class Offer:
    """The candidates at one moment, and their signals by what they rest on."""

    candidates: Ints
    unread: Mask
    of_site: list[Signal]
    of_reader: list[Signal]
    of_rereading: list[Signal]


class Signals:
    """Recommenders in one walk may share this: the same views count once, and a moment is worked out once."""

    def __init__(self) -> None:
        self._trails = Trails()
        self._learnt: Views | None = None
        self._latest: tuple[Moment, Offer | None] | None = None

    def learn(self, views: Views, articles: Articles) -> None:
        """Takes in the next views."""
        if views is not self._learnt:
            self._trails.add(views, articles)
            self._learnt = views

    def offer(self, moment: Moment) -> Offer | None:
        """None while the open article is the only one."""
        if self._latest is None or self._latest[0] is not moment:
            self._latest = moment, _offer(self._trails, moment)
        return self._latest[1]


def _offer(trails: Trails, moment: Moment) -> Offer | None:
    after = trails.after(moment.article)
    considered = np.zeros(len(moment.articles), dtype=bool)
    considered[trails.latest] = considered[-NEWEST:] = considered[after] = considered[moment.read] = True
    considered[moment.article] = False
    if not len(candidates := np.flatnonzero(considered)):
        return None
    times_read = _times_in(moment.read, candidates)
    just_read = moment.read[moment.read_at >= moment.time - VISIT_GAP]
    rereading: list[Signal] = [
        (-1.0, _times_in(just_read, candidates) > 0),
        (-1.0, times_read > 0),
        (0.0, np.log(np.maximum(times_read, 1))),
    ]
    of_site, of_reader = (signals(trails, moment, candidates, after) for signals in (_of_site, _of_reader))
    return Offer(candidates, times_read == 0, of_site, of_reader, rereading)


def _of_site(trails: Trails, moment: Moment, candidates: Ints, after: Ints) -> list[Signal]:
    views, onward = (counts.of(candidates).T + UNSEEN for counts in (trails.views, trails.onward_views))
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
        (0.0, np.log(views[_JUST_NOW] + 2)),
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


def _of_reader(trails: Trails, moment: Moment, candidates: Ints, after: Ints) -> list[Signal]:
    articles = moment.articles
    categories, own_category = articles.category[candidates], articles.category[moment.article]
    earlier = moment.read[moment.read != moment.article][-EARLIER_READS:].tolist()
    nearby = [moves(article) for article in earlier for moves in (trails.after, trails.before)]
    last_visit = moment.read_at[moment.read_at < moment.time - VISIT_GAP].max(initial=0)
    usual_share = (_in_category(articles.category[trails.latest], categories) + 1) / len(trails.latest)

    def leaning(read: Ints) -> Floats:
        """How much more often than usual each candidate's category is among these articles."""
        return np.log1p(_in_category(articles.category[read], categories) / (1 + usual_share * len(read)))

    return [
        (0.5, leaning(moment.read)),
        (0.2, leaning(moment.read[-EARLIER_READS:])),
        (0.2, leaning(after)),
        (0.3, (categories == own_category) & (own_category != NONE)),
        (0.3, articles.story[candidates] == articles.story[moment.article]),
        (0.1, np.log1p(_times_in(np.concatenate([candidates[:0], *nearby]), candidates))),
        # What was out at the reader's last visit has been passed over once.
        (-0.2, articles.published[candidates] < last_visit),
    ]


def _times_in(found: Ints, candidates: Ints, weights: Floats | None = None) -> Floats:
    """How often each of the rising candidates is among the articles found."""
    places = candidates.searchsorted(found)
    matches = candidates.take(places, mode="clip") == found
    counted = matches if weights is None else matches * weights
    return np.bincount(places, counted, len(candidates) + 1)[:-1].astype(float)


def _in_category(found: Ints, wanted: Ints) -> Ints:
    """How often each of the wanted categories, which may be `NONE`, is among those found."""
    return np.bincount(found - NONE, minlength=wanted.max() - NONE + 1)[wanted - NONE]
