"""The three audiences of Polimeno's thesis (section 4.3), as a check on story chains.

Lists are built from the true chains and scored with the chains under test. Good chains give a low,
a high and a middling score; poor ones give much the same score to all three.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from newstrail_analytics.diversity.exposure import pair_terms
from newstrail_analytics.diversity.frames import id_text, require_columns
from newstrail_analytics.diversity.listed_chains import Chains, number_chains
from newstrail_analytics.diversity.lists import Ints, Lists
from newstrail_analytics.diversity.tally import Tally
from newstrail_core.errors import UserError

READERS = 1000
LENGTH = 7
REPEATS = 10
# For each profile of the balanced scenario: its readers, and which of a reader's chains fills each rank.
PROFILES = ((700, (0, 1, 2, 3, 4, 0, 1)), (150, (0, 0, 0, 0, 1, 1, 1)), (150, (0, 1, 2, 3, 4, 5, 6)))
ARTICLE_COLUMNS = ("article_id", "url", "title", "text", "published_at")
SCENARIOS = ("low", "high", "balanced")


def score_scenarios(
    labels: pd.DataFrame,
    stories: pd.DataFrame | None = None,
    *,
    gold: str = "gold",
    columns: Sequence[str] | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Scores the `gold` chains of `labels` (an article to a row), then its other columns or `stories`.

    Gives the mean Fragmentation in each scenario, the `spread` from the lowest to the highest, the
    largest `error` against the gold chains, and the largest standard `deviation` over the repeats.
    """
    if columns is None:
        columns = (
            [] if stories is not None else [name for name in labels.columns if name not in ARTICLE_COLUMNS]
        )
    require_columns(labels, "labels", gold, *columns, *([] if stories is None else ["article_id"]))
    labels = labels.dropna(subset=gold)
    labellings = {name: labels[name] for name in (gold, *columns)}
    if stories is not None:
        labellings |= _found_chains(labels["article_id"], stories)
    truth = pd.factorize(labels[gold], sort=True)[0]
    if truth.max(initial=0) < 1:
        raise UserError(f"The scenarios need at least two chains in the column {gold!r}: add more articles.")
    rng = np.random.default_rng(seed)
    audiences = [[_lists(chains, truth, rng) for chains in _plans(truth, rng)] for _ in range(REPEATS)]
    scores = np.array([_scores(audiences, labelling) for labelling in labellings.values()])
    means = scores.mean(axis=1)
    return pd.DataFrame(means, list(labellings), list(SCENARIOS)).assign(
        spread=np.ptp(means, axis=1),
        error=np.abs(means - means[0]).max(axis=1),
        deviation=scores.std(axis=1).max(axis=1),
    )


def _found_chains(article_ids: pd.Series, stories: pd.DataFrame) -> dict[str, pd.Series]:
    rows, ids = pd.factorize(id_text(article_ids), use_na_sentinel=False)
    chains = Chains.of(pd.Index(ids), stories)
    if not chains.known.any():
        raise UserError("No labelled article is among the stories: check that both use the same ids.")
    return {
        level: pd.Series(numbers[rows]) for level, numbers in chains.by_level.items() if level != "article"
    }


def _plans(truth: Ints, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """For each scenario, the true chain at each reader's every rank.

    The thesis has seven chains. Of more, the seven largest are used; with fewer, they repeat in turn.
    """
    chains = np.sort(np.argsort(-np.bincount(truth), kind="stable")[:LENGTH])
    low = np.tile(np.resize(chains, LENGTH), (READERS, 1))
    high = np.tile(np.resize(chains, READERS)[:, None], LENGTH)
    pattern = np.concatenate([np.tile(ranks, (readers, 1)) for readers, ranks in PROFILES])
    chosen = rng.permuted(np.tile(chains, (READERS, 1)), axis=1)
    balanced = np.take_along_axis(chosen, pattern % len(chains), axis=1)
    balanced[-PROFILES[-1][0] :] = low[0]
    return low, high, balanced


def _lists(plan: Ints, truth: Ints, rng: np.random.Generator) -> Lists:
    """Fills each rank with a random article of its chain."""
    sizes = np.bincount(truth)
    picks = (sizes.cumsum() - sizes)[plan] + rng.integers(sizes[plan])
    about = pd.DataFrame({"reader": np.arange(READERS), "window": 0})
    return Lists(np.argsort(truth, kind="stable")[picks.ravel()], np.full(READERS, LENGTH), about)


def _scores(audiences: list[list[Lists]], labelling: pd.Series) -> list[list[float]]:
    chains = number_chains(labelling, np.arange(len(labelling)))
    return [
        [Tally().add(pair_terms(lists, chains, lists.column("window"))).value for lists in scenarios]
        for scenarios in audiences
    ]
