"""The six approaches on one embedding, with every index and Table 3's evaluation (section 5.4)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from newstrail_analytics.segments.agreement import agreement
from newstrail_analytics.segments.paper.library import build_library, count_clusters
from newstrail_analytics.segments.paper.ranking import evaluate, rank_approaches
from newstrail_analytics.segments.paper.strategies import decreased_ensemble, find_consensus, first_best
from newstrail_analytics.segments.paper.validity import validity

DECREASED_SIZES = {"UMAP": 200, "N2D-2d": 100, "N2D-10d": 100}
"""How many members Strategy 2 keeps, by embedding."""


@dataclass(frozen=True)
class Comparison:
    """What the library and the six approaches found on one embedding."""

    members: pd.DataFrame
    """A row for each library member: its AAMI and every index."""
    approaches: pd.DataFrame
    """Six rows of Table 3."""
    labels: np.ndarray
    """The six labelings, in the same order."""


def compare_approaches(points: np.ndarray, decreased_size: int, seed: int) -> Comparison:
    """Runs consensus, match and ANMI on the whole library, and on its `decreased_size` least agreeing."""
    library = build_library(points, seed)
    pairs = agreement(library.labels)
    aami = pairs.ami.mean(axis=1)
    strategies = {1: np.arange(len(aami)), 2: decreased_ensemble(aami, decreased_size)}
    consensuses = [find_consensus(library, kept, seed) for kept in strategies.values()]

    labelings = np.vstack([library.labels, *(consensus.labels for consensus in consensuses)])
    functions = [consensus.function for consensus in consensuses]
    scores = pd.DataFrame(
        {
            "algorithm": [*library.algorithms, *functions],
            "configuration": [*library.names, *functions],
            "clusters": [count_clusters(labels) for labels in labelings],
        }
    ).join(validity(points, labelings))

    tables, chosen = [], []
    for (strategy, kept), consensus in zip(strategies.items(), consensuses, strict=True):
        most_shared = kept[first_best(pairs.nmi[np.ix_(kept, kept)].mean(axis=1))]
        rows = [len(aami) + strategy - 1, consensus.match, most_shared]
        tables.append(evaluate(scores.loc[kept], scores.loc[rows]).assign(strategy=strategy))
        chosen += rows
    members = scores.head(len(aami)).assign(aami=aami, decreased=np.isin(strategies[1], strategies[2]))
    return Comparison(members, rank_approaches(pd.concat(tables, ignore_index=True)), labelings[chosen])
