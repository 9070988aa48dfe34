"""The paper's method against stock libraries: `python -m benchmarks.paper_method [PART...]`.

speed    whole processes, the first (compiling) and a later one, and the quality of their segments
memory   the peak of all six approaches, and of `--method paper`, on a sample of 30,000
label    labelling 1 million visits
ratio    `--method paper` alone against the stock baseline, in about five minutes
stock    adds the stock baseline to `speed`. It takes many minutes.

`ratio` and `stock` run only when named.
"""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from benchmarks.measure import NEWSTRAIL, PUBLIC_DATA, Cost, measure, print_table
from newstrail_analytics.segments.agreement import agreement
from newstrail_analytics.segments.paper import PaperSegments
from newstrail_analytics.segments.paper.approach_comparison import compare_approaches
from newstrail_analytics.segments.paper.library import Library, build_library, count_clusters
from newstrail_analytics.segments.paper.preparation import Preparation
from newstrail_analytics.segments.paper.ranking import APPROACHES

SIX_APPROACHES = """
import sys, numpy as np, pandas as pd
from threadpoolctl import threadpool_limits
from newstrail_analytics.segments.paper.approach_comparison import DECREASED_SIZES, compare_approaches
from newstrail_analytics.segments.paper.embedding import umap_embedding
from newstrail_analytics.segments.paper.preparation import Preparation

visits = pd.read_csv(sys.argv[1])
with threadpool_limits(1):
    points = umap_embedding(Preparation(visits).transform(visits), 0)
    np.savez(sys.argv[2], six=compare_approaches(points, DECREASED_SIZES["UMAP"], 0).labels)
"""
# Lets umap-learn compile and cache what it can, so that the stock run is no first run.
STOCK_WARM_UP = """
import sys, pandas as pd
from benchmarks.paper_baseline import embed, prepare

embed(*prepare(pd.read_csv(sys.argv[1])))
"""
TASKS = ("`--method paper`", "Six approaches, every index")
SIX_NAMES = [f"{approach}, Strategy {strategy}" for strategy in (1, 2) for approach in APPROACHES]


def run_ours(visits: Path, sample: int, caches: Path | None = None) -> list[Cost]:
    """Each task as a process. With `caches`, each keeps its compiled code in a folder of its own there."""
    paper = (
        "segments",
        visits,
        "--method",
        "paper",
        "--sample",
        sample,
        "--out",
        visits.with_name("labels.csv"),
    )
    commands = [
        (*NEWSTRAIL, *paper),
        (sys.executable, "-c", SIX_APPROACHES, visits, visits.with_name("ours.npz")),
    ]
    return [
        measure(*command, env={"NUMBA_CACHE_DIR": str(caches / str(i))} if caches else None)
        for i, command in enumerate(commands)
    ]


def explained(visits: pd.DataFrame, labelings: np.ndarray) -> np.ndarray:
    """Quality apart from any embedding: bits that a labeling shares with the columns, beyond chance."""
    columns = [
        pd.qcut(values, 8, labels=False, duplicates="drop")
        if values.dtype.kind in "if"
        else pd.factorize(values)[0]
        for _, values in visits.drop(columns="month").items()
    ]
    shared = agreement(labelings, columns)
    return (shared.mutual - shared.expected).sum(axis=1) / np.log(2)


def speed(visits: pd.DataFrame, folder: Path, with_stock: bool) -> None:
    file = folder / "visits.csv"
    visits.to_csv(file, index=False)
    first, later = (run_ours(file, len(visits), folder / "compiled") for _ in range(2))
    header = [f"{len(visits):,} visits", "First run, s", "Later run, s", "Peak MB"]
    rows = [
        [task, a.seconds, b.seconds, round(b.peak_mb)] for task, a, b in zip(TASKS, first, later, strict=True)
    ]
    sides = {"Ours": np.load(folder / "ours.npz")["six"]}
    if with_stock:
        stock, seconds = run_stock(folder)
        header += ["Stock, s", "Ratio, first run", "Ratio, later run"]
        rows = [[*row, s, s / row[1], s / row[2]] for row, s in zip(rows, seconds, strict=True)]
        sides["Stock"] = stock["six"]
    print_table(header, rows)
    print_quality(visits, sides)
    if with_stock:
        print_fidelity(stock)


def ratio(visits: pd.DataFrame, folder: Path) -> None:
    """Each side twice: with numba's cache empty, as after an installation, and then with it filled.

    Only the baseline's embedding is compiled, so its first run stops there, and borrows the second's rest.
    """
    file = folder / "visits.csv"
    visits.to_csv(file, index=False)
    paper = ("segments", file, "--method", "paper", "--sample", len(visits), "--out", folder / "labels.csv")
    ours = [
        measure(*NEWSTRAIL, *paper, env={"NUMBA_CACHE_DIR": str(folder / "ours")}).seconds for _ in range(2)
    ]
    cache = {"NUMBA_CACHE_DIR": str(folder / "stock")}
    first_embedding = measure(sys.executable, "-W", "ignore", "-c", STOCK_WARM_UP, file, env=cache)
    later = measure(sys.executable, "-m", "benchmarks.paper_baseline", file, env=cache)
    stock = [first_embedding.seconds + float(later.output), later.seconds]
    runs = zip(("First after installing", "Later"), ours, stock, strict=True)
    print_table(
        ["`--method paper`", "Ours, s", "Stock, s", "Ratio"], [[*run, run[2] / run[1]] for run in runs]
    )


def run_stock(folder: Path) -> tuple[np.lib.npyio.NpzFile, list[float]]:
    baseline = (sys.executable, "-m", "benchmarks.paper_baseline")
    measure(sys.executable, "-W", "ignore", "-c", STOCK_WARM_UP, folder / "visits.csv")
    started = time.time()
    whole = measure(*baseline, folder / "visits.csv", folder / "stock.npz")
    stock = np.load(folder / "stock.npz")
    marks = [float(stock[stage]) - started for stage in ("embedding", "library", "paper", "pairs")]
    stages = [
        "Imports and embedding",
        "Library",
        "Consensus and match",
        "All pairs",
        "Strategy 2 and indices",
    ]
    print_table(
        ["Stock stage", "Seconds"], list(zip(stages, np.diff([0, *marks, whole.seconds]), strict=True))
    )
    return stock, [marks[2], whole.seconds]


def print_quality(visits: pd.DataFrame, sides: dict[str, np.ndarray]) -> None:
    """Bits grow with the number of segments, so each labeling is set against k-means with as many."""
    vectors = Preparation(visits).transform(visits).vectors()
    table = {"Approach": SIX_NAMES}
    for side, six in sides.items():
        counts = [count_clusters(labels) for labels in six]
        kmeans = np.array([KMeans(count, n_init=3, random_state=0).fit_predict(vectors) for count in counts])
        bits = explained(visits, six)
        table |= {
            f"{side}: segments": counts,
            f"{side}: bits": bits,
            f"{side}: bits / k-means's": bits / explained(visits, kmeans),
        }
    print_table(list(table), list(zip(*table.values(), strict=True)))


def print_fidelity(stock: np.lib.npyio.NpzFile) -> None:
    """Our shortcuts on the stock embedding, against the stock results on it."""
    ours, theirs = build_library(stock["points"], 0), Library(stock["names"], stock["labels"])
    _, left, right = np.intersect1d(ours.names, theirs.names, return_indices=True)
    alike = pd.Series(agreement(ours.labels[left], theirs.labels[right]).ami.diagonal())
    six = agreement(compare_approaches(stock["points"], 200, 0).labels, stock["six"]).ami.diagonal()
    rows = [*alike.groupby(ours.algorithms[left]).mean().items(), *zip(SIX_NAMES, six, strict=True)]
    print_table(["On the stock embedding", "AMI of ours with stock"], rows)


def enlarge(visits: pd.DataFrame, rows: int) -> pd.DataFrame:
    """Resamples the visits, and varies their measurements so that few rows repeat."""
    larger = visits.sample(rows, replace=True, random_state=0, ignore_index=True)
    measured = larger.select_dtypes(float)
    return larger.assign(**(measured * np.random.default_rng(0).lognormal(0, 0.1, measured.shape)).round(4))


def memory(visits: pd.DataFrame, folder: Path, sample: int) -> None:
    enlarge(visits, sample).to_csv(folder / "large.csv", index=False)
    costs = zip(TASKS, run_ours(folder / "large.csv", sample), strict=True)
    print_table(
        [f"Sample of {sample:,}", "Seconds", "Peak MB"],
        [[task, c.seconds, round(c.peak_mb)] for task, c in costs],
    )


def label(sample: pd.DataFrame, others: pd.DataFrame, folder: Path) -> None:
    sample.to_csv(folder / "fit.csv", index=False)
    others.to_csv(folder / "others.csv", index=False)
    model = PaperSegments().fit(sample)
    started = time.perf_counter()
    model.predict(others)
    seconds = time.perf_counter() - started
    files = (folder / "fit.csv", "--apply", folder / "others.csv", "--out", folder / "labels.csv")
    whole = measure(*NEWSTRAIL, "segments", *files, "--method", "paper")
    print_table(
        [f"{len(others):,} visits", "Seconds"],
        [["`predict`", seconds], ["Read, fit, label and write", whole.seconds]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["speed", "memory", "label"])
    parser.add_argument("--rows", type=int, default=5000, help="scales every part")
    options = parser.parse_args()
    shop = pd.read_csv(PUBLIC_DATA / "visits" / "shop-visits.csv")
    sample = shop.sample(options.rows, random_state=0, ignore_index=True)
    with TemporaryDirectory() as name:
        if {"speed", "stock"} & set(options.parts):
            speed(sample, Path(name), "stock" in options.parts)
        if "ratio" in options.parts:
            ratio(sample, Path(name))
        if "memory" in options.parts:
            memory(shop, Path(name), 6 * options.rows)
        if "label" in options.parts:
            label(sample, enlarge(shop, 200 * options.rows), Path(name))


if __name__ == "__main__":
    main()
