"""How well our consensus agrees with the plain one, beside how well that agrees with itself across seeds.

`python -m benchmarks.paper_consensus` embeds real shop visits once. For each seed, each side then builds
its own library and finds its own consensus and match. It takes about two minutes a seed.
"""

import argparse
import warnings

import numpy as np
import pandas as pd

from benchmarks import paper_baseline as plain
from benchmarks.measure import PUBLIC_DATA, print_table
from newstrail_analytics.segments.agreement import agreement
from newstrail_analytics.segments.paper.embedding import umap_embedding
from newstrail_analytics.segments.paper.library import build_library
from newstrail_analytics.segments.paper.preparation import Preparation
from newstrail_analytics.segments.paper.strategies import decreased_ensemble, find_consensus

RESULTS = [f"{approach}, Strategy {strategy}" for strategy in (1, 2) for approach in ("Consensus", "Match")]
DECREASED_SIZE = 200


def our_results(points: np.ndarray, seed: int) -> list[np.ndarray]:
    library = build_library(points, seed)
    aami = agreement(library.labels).ami.mean(axis=1)
    results = []
    for members in (np.arange(len(aami)), decreased_ensemble(aami, DECREASED_SIZE)):
        consensus = find_consensus(library, members, seed)
        results += [consensus.labels, library.labels[consensus.match]]
    return results


def plain_results(points: np.ndarray, seed: int) -> list[np.ndarray]:
    """Only the AMI of all pairs is ours: it equals scikit-learn's, which would take minutes."""
    library = plain.stock_library(points, seed)
    names = np.array(list(library))
    least_agreeing = np.sort(agreement(list(library.values())).ami.mean(axis=1).argsort()[:DECREASED_SIZE])
    results = []
    for members in (names, names[least_agreeing]):
        ensemble = {name: library[name] for name in members}
        consensus, match = plain.consensus_and_match(ensemble, plain.consensus_size(library), seed)
        results += [consensus, library[match]]
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    visits = pd.read_csv(PUBLIC_DATA / "visits" / "shop-visits.csv").sample(options.rows, random_state=0)
    points = umap_embedding(Preparation(visits).transform(visits), 0)
    ours, theirs = (
        np.array([results(points, seed) for seed in range(options.seeds)])
        for results in (our_results, plain_results)
    )
    same_seed = np.eye(options.seeds, dtype=bool)
    rows = []
    for i, name in enumerate(RESULTS):
        itself, across = agreement(theirs[:, i]).ami, agreement(ours[:, i], theirs[:, i]).ami
        rows.append([name, itself[~same_seed].mean(), across[~same_seed].mean(), across[same_seed].mean()])
    print_table(
        ["Mean AMI", "Plain with plain, other seeds", "Ours with plain, other seeds", "Same seed"], rows
    )


if __name__ == "__main__":
    main()
