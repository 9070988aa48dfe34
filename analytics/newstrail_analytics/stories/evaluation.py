"""Compares chains with gold labels: scores, errors, and a search for a setup's best settings."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import metrics

from newstrail_analytics.stories.article_groups import membership
from newstrail_analytics.stories.setups import Setup
from newstrail_analytics.stories.thesis import Thesis
from newstrail_core.errors import UserError

SILHOUETTE_SAMPLE = 10_000
"""The score compares all pairs, and a sample this large gives it to two decimals."""


def score_chains(gold: ArrayLike, found: ArrayLike, vectors: Any = None) -> dict[str, float]:
    """Silhouette and Davies-Bouldin are Euclidean, and need `vectors` and chains that are not trivial."""
    truth, labels = _codes(gold), _codes(found)
    if len(truth) != len(labels) or not len(truth):
        raise UserError(f"There are {len(truth)} gold labels for {len(labels)} articles: give one for each.")
    homogeneity, completeness, v_measure = metrics.homogeneity_completeness_v_measure(truth, labels)
    shared = _overlaps(truth, labels)
    precision, recall = (
        float((shared["articles"] ** 2 / shared[size]).sum() / len(truth)) for size in ("size", "gold_size")
    )
    scores = {
        "chains": int(labels.max() + 1),
        "gold_chains": int(truth.max() + 1),
        "homogeneity": homogeneity,
        "completeness": completeness,
        "v_measure": v_measure,
        "bcubed_precision": precision,
        "bcubed_recall": recall,
        "bcubed": 2 * precision * recall / (precision + recall),
    }
    if vectors is not None and 1 < scores["chains"] < len(labels):
        sample = min(len(labels), SILHOUETTE_SAMPLE)
        scores["silhouette"] = metrics.silhouette_score(vectors, labels, sample_size=sample, random_state=0)
        scores["davies_bouldin"] = _davies_bouldin(vectors, labels)
    return scores


def chain_errors(gold: ArrayLike, found: ArrayLike) -> pd.DataFrame:
    """A row for each gold chain.

    Its main chain is the found one that holds most of it. `misplaced` counts its articles elsewhere,
    `pieces` the found chains that it is split over, and `merged_with` names the gold chains that
    have the same main chain.
    """
    truth, labels = _codes(gold), _codes(found)
    overlaps = _overlaps(truth, labels)
    main = _main_chains(overlaps)
    names = pd.Series(np.asarray(gold, dtype=object)).groupby(truth).first().fillna("").astype(str)
    sharing = names.groupby(main["chain"]).agg(list)
    columns = {
        "gold": names,
        "articles": main["gold_size"],
        "misplaced": main["gold_size"] - main["articles"],
        "pieces": overlaps.groupby("gold").size(),
        "merged_with": [
            _some([other for other in sharing[chain][:12] if other != name], len(sharing[chain]) - 1)
            for name, chain in zip(names, main["chain"], strict=True)
        ],
    }
    return pd.DataFrame(columns).sort_values("gold", ignore_index=True)


def shared_errors(gold: ArrayLike, found: Mapping[str, ArrayLike]) -> pd.DataFrame:
    """How many articles each two setups both misplace; the diagonal has each one's own errors."""
    truth = _codes(gold)
    wrong = {}
    for name, chains in found.items():
        labels = _codes(chains)
        wrong[name] = labels != _main_chains(_overlaps(truth, labels))["chain"].to_numpy()[truth]
    errors = pd.DataFrame(wrong).astype(int)
    return errors.T @ errors


def search_settings(development: Thesis, gold: ArrayLike, setup: Setup) -> list[tuple[Setup, float]]:
    """Each setting tried, with its V-measure, best first. The setup's own settings win a tie."""
    truth = _codes(gold)
    if len(truth) < 3:
        raise UserError("The development set has under three articles: give a larger one.")
    tried = [setup, *development.candidates(setup)]
    scored = [
        (candidate, metrics.v_measure_score(truth, development.labels(candidate))) for candidate in tried
    ]
    return sorted(scored, key=lambda entry: -round(entry[1], 9))


def _codes(labels: ArrayLike) -> np.ndarray:
    """Numbers the labels. An article without one is a chain of its own."""
    codes = pd.factorize(np.asarray(labels, dtype=object))[0]
    missing = codes < 0
    codes[missing] = codes.max(initial=-1) + 1 + np.arange(missing.sum())
    return codes


def _overlaps(truth: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    pairs = pd.DataFrame({"gold": truth, "chain": labels}).groupby(["gold", "chain"]).size()
    table = pairs.reset_index(name="articles")
    return table.assign(gold_size=np.bincount(truth)[table["gold"]], size=np.bincount(labels)[table["chain"]])


def _main_chains(overlaps: pd.DataFrame) -> pd.DataFrame:
    return overlaps.loc[overlaps.groupby("gold")["articles"].idxmax()].set_index("gold")


def _some(names: list[str], total: int) -> str:
    return ", ".join(names) + (f" and {total - len(names)} more" if total > len(names) else "")


def _davies_bouldin(vectors: Any, labels: np.ndarray) -> float:
    """scikit-learn's takes no sparse vectors, and a dense bag of words would not fit in memory."""
    points, sizes = sparse.csr_array(vectors, dtype=np.float64), np.bincount(labels)
    centres = sparse.diags_array(1 / sizes) @ membership(labels) @ points
    squares = np.empty(len(labels))
    for label, members in pd.Series(labels).groupby(labels).indices.items():
        squares[members] = metrics.euclidean_distances(points[members], centres[[label]], squared=True)[:, 0]
    scatter = np.bincount(labels, np.sqrt(squares)) / sizes

    def worst_ratios(apart: np.ndarray, start: int) -> np.ndarray:
        together = scatter[start : start + len(apart), None] + scatter
        return (together / np.where(apart > 0, apart, np.inf)).max(axis=1)

    return float(
        np.concatenate(list(metrics.pairwise_distances_chunked(centres, reduce_func=worst_ratios))).mean()
    )
