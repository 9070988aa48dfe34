"""From a library to a result: consensus, hyperparameter match and ANMI (section 5.3)."""

from dataclasses import dataclass

import numpy as np

from newstrail_analytics.segments.agreement import agreement
from newstrail_analytics.segments.paper.configurations import MOST_CLUSTERS
from newstrail_analytics.segments.paper.consensus import consensus_labelings
from newstrail_analytics.segments.paper.library import Library, count_clusters


@dataclass(frozen=True)
class Consensus:
    """The chosen consensus function's name and partition."""

    function: str
    labels: np.ndarray
    match: int
    """The library member that shares most information with it, by position."""


def find_consensus(library: Library, members: np.ndarray, seed: int) -> Consensus:
    """Algorithm 1 on the library's `members`: the consensus with the highest AAMI, and its match."""
    labelings = library.labels[members]
    found = consensus_labelings(labelings, consensus_size(library), seed)
    ami = agreement(list(found.values()), labelings).ami
    best = first_best(ami.mean(axis=1))
    function = list(found)[best]
    return Consensus(function, found[function], int(members[first_best(ami[best])]))


def consensus_size(library: Library) -> int:
    """The median number of clusters among the density-based members, which are not told a number."""
    counts = [
        count_clusters(labels)
        for labels in library.labels[np.isin(library.algorithms, ["DBSCAN", "HDBSCAN"])]
    ]
    return min(int(np.median(counts or [2])), MOST_CLUSTERS)


def decreased_ensemble(aami: np.ndarray, size: int) -> np.ndarray:
    """Strategy 2's members: the `size` that agree least with the whole library."""
    return np.sort(np.argsort(aami.round(9), kind="stable")[:size])


def first_best(scores: np.ndarray) -> int:
    """Many members are the same partition: rounding error must not choose among them."""
    return int(scores.round(9).argmax())
