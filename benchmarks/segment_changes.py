"""How often segments are redrawn or get an arrow with no true change, and how often a planted one is found.

python -m benchmarks.segment_changes [--pairs 40] [--visits 40000] [--kinds week month] [--seed 0]

Each pair is a different simulated site, and each period goes through the segments stage.
"""

import argparse
from dataclasses import dataclass, field
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd

from benchmarks.arrows import POINTS, analysis_of
from benchmarks.measure import print_table
from newstrail.demo.newsroom import SITE
from newstrail.demo.planted_changes import Shift
from newstrail.demo.simulation import Simulation
from newstrail.job.analysis_run import Run
from newstrail.job.stages import segments_stage
from newstrail_analytics.segments.segment_model import SegmentModel
from newstrail_analytics.segments.segments_summary import SegmentsSummary
from newstrail_core.periods import Period
from newstrail_core.settings import Settings, Site
from newstrail_web.report import changes
from newstrail_web.report.analysis import Analysis

SIMULATED_TABLES = """
    CREATE TABLE visits AS SELECT *, row_number() OVER () AS visit_number, 1 AS week_of_month,
        NULL::VARCHAR AS lead_article_id, 0 AS posting_duration, 0 AS content_success, 'UNK' AS columnist,
        'UNK' AS country, 'UNK' AS person, 'UNK' AS organization, 'UNK' AS location, 1 AS page_views,
        NULL::DOUBLE AS engaged_seconds, 0 AS conversions, 0 AS paywall_stops
    FROM simulated;
    CREATE TABLE articles (article_id VARCHAR, title VARCHAR, url VARCHAR, reportable BOOLEAN)"""


@dataclass
class Outcomes:
    """Whether each thing happened."""

    redrawn: list[bool] = field(default_factory=list)
    arrows: list[bool] = field(default_factory=list)
    planted: list[bool] = field(default_factory=list)


def segments_of(visits: pd.DataFrame, period: Period, previous: Analysis | None = None) -> SegmentsSummary:
    """The segments stage's results for simulated visits, after those of the previous period."""
    db = duckdb.connect()
    db.register("simulated", visits)
    db.execute(SIMULATED_TABLES)
    published = previous and SimpleNamespace(
        period=previous.period,
        scope="all",
        summary=lambda stage, kind: previous.segments if stage == "segments" else None,
        table_path=lambda name: None,
    )
    run = Run(Site(SITE), period, "all", Settings(), db, [published] if published else [], objects=None)
    return segments_stage.analyze(run)


def trial(kind: str, visits_per_month: int, pairs: int, seed: int) -> Outcomes:
    """The planted change raises each site's next segment in turn."""
    outcomes = Outcomes()
    first = Period.parse("2026-W11" if kind == "week" else "2026-03")
    for pair in range(pairs):
        site = Simulation("2026-03", 2, visits_per_month, 600, seed=1000 * seed + pair)
        before = _analysed(site, first, None)
        same = _analysed(site, first.next(), before)
        outcomes.redrawn.append(same.segments.definition.status != "kept")
        outcomes.arrows += (_arrow(same, label) != 0 for label in range(len(same.split)))
        model, label = (
            SegmentModel.from_json(bytes(before.segments.definition.model)),
            pair % len(before.split),
        )
        site.changes = [Shift(first.next().first_day, _members_of(model, label), POINTS)]
        moved = _analysed(site, first.next(), before)
        outcomes.planted.append(moved.segments.definition.status == "kept" and _arrow(moved, label) > 0)
    return outcomes


def _analysed(site: Simulation, period: Period, previous: Analysis | None) -> Analysis:
    visits = site.visits(period)
    analysis = analysis_of(visits, period, previous)
    analysis.segments = segments_of(visits, period, previous)
    return analysis


def _arrow(now: Analysis, label: int) -> float:
    change = changes.in_segment(now, now.split[label])
    return change.value if change and change.clear else 0


def _members_of(model: SegmentModel, label: int):
    return lambda visits: (
        model.predict(visits.assign(depth=visits["depth"].where(visits["depth"] > 0))) == label
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=40)
    parser.add_argument("--visits", type=int, default=40_000, help="in a month")
    parser.add_argument("--kinds", nargs="+", default=["week", "month"])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = []
    for kind in options.kinds:
        found = trial(kind, options.visits, options.pairs, options.seed)
        shares = (f"{np.mean(each):.1%}" for each in (found.arrows, found.planted))
        rows.append([kind, sum(found.redrawn), len(found.arrows), *shares])
    print_table(["Period", "Pairs redrawn", "Changes", "False arrows", f"{POINTS} points found"], rows)


if __name__ == "__main__":
    main()
