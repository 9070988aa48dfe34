"""`newstrail segments` beside k-means, as whole processes on simulated visits.

--quality compares the default, the paper's method and k-means; --month times a million visits' analysis.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import NEWSTRAIL, PUBLIC_DATA, measure, print_table

SHUFFLES = range(5)
PAPER_SHUFFLES = range(1)
WRITE_VISITS = """
from benchmarks.segments_quality import news_visits
visits = news_visits(min({rows}, 20_000), 0)
visits.sample({rows}, replace={rows} > len(visits), random_state=0).to_csv({file!r}, index=False)
"""
K_MEANS = """
import pandas as pd
from benchmarks.segments_quality import k_means
visits = pd.read_csv({file!r})
visits.assign(segment=k_means(4)(visits.head(100_000))(visits)).to_csv({out!r}, index=False)
"""


def speed(sizes: list[int]) -> None:
    """Inputs are made in a process of their own, since a child's peak memory starts at its parent's."""
    table = []
    with tempfile.TemporaryDirectory() as folder:
        file, out = str(Path(folder, "visits.csv")), str(Path(folder, "out.csv"))
        for rows in sizes:
            measure(sys.executable, "-c", WRITE_VISITS.format(rows=rows, file=file))
            ours = measure(*NEWSTRAIL, "segments", file, "--out", out)
            plain = measure(sys.executable, "-c", K_MEANS.format(file=file, out=out))
            ratio = plain.seconds / ours.seconds
            table.append([f"{rows:,}", ours.seconds, ours.peak_mb, plain.seconds, plain.peak_mb, ratio])
    print_table(["Visits", "Seconds", "MB", "k-means seconds", "k-means MB", "Times as fast"], table)


def month(visits: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        fill = f"fill_store({folder!r}, round({visits} * EVENTS_PER_VISIT), 1000)"
        measure(sys.executable, "-c", f"from benchmarks.scale_inputs import *; {fill}")
        cost = measure(*NEWSTRAIL, "analyze", "2026-09", "--data", folder)
    print_table(
        ["Visits analysed, all stages", "Seconds", "MB"], [[f"{visits:,}", cost.seconds, cost.peak_mb]]
    )


def quality() -> None:
    import numpy as np
    import pandas as pd

    from benchmarks.segments_quality import k_means, news_visits, portal_visits, score
    from newstrail import PaperSegments, Segments

    sets = {
        "Simulated portal": [portal_visits(15_000, seed) for seed in SHUFFLES],
        "Simulated news without reader types": [news_visits(15_000, seed) for seed in SHUFFLES],
    }
    if (shop := PUBLIC_DATA / "visits" / "shop-visits.csv").exists():
        sets["Online shoppers"] = [pd.read_csv(shop).drop(columns="month")] * len(SHUFFLES)
    methods = {
        "default": (lambda visits: Segments().fit(visits).predict, SHUFFLES),
        "paper": (lambda visits: PaperSegments().fit(visits).predict, PAPER_SHUFFLES),
        "k-means with 4": (k_means(4), SHUFFLES),
        "k-means with 7": (k_means(7), SHUFFLES),
    }
    table = []
    for data, frames in sets.items():
        for name, (method, shuffles) in methods.items():
            scores = [score(method, frames[shuffle], shuffle) for shuffle in shuffles]
            segments, agreements, bits = np.array(
                [[one.segments, one.agreement, one.bits] for one in scores]
            ).T
            spread = f"{agreements.mean():.2f} ({agreements.min():.2f} to {agreements.max():.2f})"
            table.append([data, name, f"{segments.mean():.0f}", spread, bits.mean()])
    print_table(["Visits", "Method", "Segments", "Agreement", "Bits"], table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[5000, 100_000, 1_000_000])
    parser.add_argument("--quality", action="store_true")
    parser.add_argument("--month", type=int, nargs="?", const=1_000_000, metavar="VISITS")
    options = parser.parse_args()
    if options.quality:
        quality()
    elif options.month:
        month(options.month)
    else:
        speed(options.rows)
