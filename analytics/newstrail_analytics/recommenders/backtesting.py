"""A backtest: the walk, the scores, and the best recommender again as the dial turns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from newstrail_analytics.diversity.listed_chains import Chains
from newstrail_analytics.diversity.lists import Ints
from newstrail_analytics.diversity.radio import Radio
from newstrail_analytics.diversity.reading_history import History
from newstrail_analytics.diversity.traits import Traits
from newstrail_analytics.diversity.windows import WINDOW_MINUTES
from newstrail_analytics.recommenders.article_signals import Signals
from newstrail_analytics.recommenders.backtest_summary import Backtest, Scores
from newstrail_analytics.recommenders.common_ground import SPARE, CommonGround
from newstrail_analytics.recommenders.learning_recommenders import Personal, Revisiting, Transitions
from newstrail_analytics.recommenders.list_scoring import LIST_LENGTH, Scoring
from newstrail_analytics.recommenders.plain_recommenders import Latest, Popular
from newstrail_analytics.recommenders.recommender import NONE, Moment, Recommender
from newstrail_analytics.recommenders.site_log import SiteLog
from newstrail_analytics.recommenders.time_walk import walk
from newstrail_core.errors import UserError
from newstrail_core.notes import Note

MOMENTS = 10_000
"""The default sample. It gives a hit rate to within about one point."""
REHEARSALS = 1000
"""Unscored moments before the period, so that a recommender that learns from its lists starts warm."""
DIALS = (0.2, 0.4, 0.6, 0.8, 1.0)
POOL = 2000
"""So many articles stand for all in the diversity measures, since reading each one's text is slow."""
MOSTLY_FULL = 0.1
"""A recommender with a larger share of short lists gets a note."""


@dataclass(frozen=True)
class Hindsight:
    """What is known of the articles now. It serves the scores, and no recommender sees it."""

    chains: Chains
    traits: Callable[[Ints], Traits]
    """Of all articles, from the texts of those given."""


def built_in() -> dict[str, Recommender]:
    """A fresh set of the built-in recommenders, for one walk."""
    signals = Signals()
    return {
        "popular": Popular(),
        "latest": Latest(),
        "transitions": Transitions(signals),
        "personal": Personal(signals),
        "revisiting": Revisiting(signals),
    }


def run_backtest(
    log: SiteLog,
    span: tuple[int, int],
    hindsight: Hindsight,
    own: Mapping[str, Recommender],
    rerank: str | None = None,
    most: int = MOMENTS,
    seed: int = 0,
) -> Backtest:
    """Scores the built-in recommenders and one's `own` at `most` of the moments in a span, which has some."""
    recommenders = _with_built_in(own, rerank)
    rng = np.random.default_rng(seed)
    possible = log.moments(*span)
    moments = _sample(possible, most, rng)
    rehearsals = _sample(log.moments(0, span[0]), min(most, REHEARSALS), rng)
    answers = walk(log, np.concatenate([rehearsals, moments]), recommenders, SPARE * LIST_LENGTH)
    answers = {name: rows[len(rehearsals) :] for name, rows in answers.items()}
    lists = {name: rows[:, :LIST_LENGTH] for name, rows in answers.items()}

    scoring = Scoring(log, moments, hindsight.chains.stories, lists["popular"])
    scores = {name: scoring.scores(name, rows) for name, rows in lists.items()}
    _add_diversity(scores, lists, scoring, hindsight, seed)
    rerank = rerank or max(scores, key=lambda name: scores[name].mrr)
    scores[rerank].reranked = _turn_dial(rerank, answers[rerank], scoring)
    notes = _notes(list(scores.values()), len(possible), scoring, hindsight)
    return Backtest(scores=list(scores.values()), notes=notes)


def _with_built_in(own: Mapping[str, Recommender], rerank: str | None) -> dict[str, Recommender]:
    recommenders = built_in()
    if taken := sorted(own.keys() & recommenders.keys()):
        raise UserError(f"A built-in recommender is called {taken[0]}: give yours another name.")
    recommenders |= own
    if rerank not in (None, *recommenders):
        raise UserError(
            f"There is no recommender {rerank!r} to re-rank: choose from {', '.join(recommenders)}."
        )
    return recommenders


def _sample(numbers: Ints, most: int, rng: np.random.Generator) -> Ints:
    return np.sort(rng.permutation(numbers)[:most])


class _Replay(Recommender):
    """Gives a walk's answers again, so that turning the dial does not run the recommender again."""

    def __init__(self, rows: Ints) -> None:
        self._rows = iter(rows)

    def recommend(self, moment: Moment, count: int) -> list[int]:
        row = next(self._rows)
        return row[row != NONE].tolist()


def _turn_dial(name: str, answers: Ints, scoring: Scoring) -> list[Scores]:
    turned = {str(dial): CommonGround(_Replay(answers), dial) for dial in DIALS}
    lists = walk(scoring.log, scoring.moments, turned, LIST_LENGTH)
    return [scoring.scores(name, lists[str(dial)], dial) for dial in DIALS]


def _add_diversity(
    scores: Mapping[str, Scores], lists: Mapping[str, Ints], scoring: Scoring, hindsight: Hindsight, seed: int
) -> None:
    views, moments = scoring.log.views, scoring.moments
    current = np.union1d(views.article[moments[0] : moments[-1] + 1], scoring.log.following[moments])
    pool = _sample(current, POOL, np.random.default_rng(seed))
    described = np.unique(np.concatenate([pool, *(rows[rows != NONE] for rows in lists.values())]))
    history = History(views.reader, np.arange(len(views)), views.article)
    radio = Radio(hindsight.traits(described), scoring.stories, pool, history, seed)
    for name, rows in lists.items():
        if len(compared := scoring.in_windows(rows)[0]):
            scores[name].diversity = radio.profile(compared, "", name).measures


def _notes(scores: list[Scores], possible: int, scoring: Scoring, hindsight: Hindsight) -> list[Note]:
    asked, minutes = len(scoring.moments), scoring.in_windows(scoring.baseline)[1]
    notes = [
        Note("backtest_sampled" if asked < possible else "backtest_whole", {"asked": asked, "of": possible})
    ]
    notes += [
        Note("backtest_short_lists", {"recommender": each.recommender, "share": each.short_lists})
        for each in scores
        if each.short_lists > MOSTLY_FULL
    ]
    if minutes > WINDOW_MINUTES[0]:
        notes.append(Note("backtest_window_widened", {"minutes": minutes}))
    if not hindsight.chains.known[scoring.log.views.article[scoring.moments]].any():
        notes.append(Note("backtest_without_stories"))
    return [*notes, Note("backtest_limits")]
