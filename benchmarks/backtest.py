"""Times `newstrail backtest` on a simulated week, and compares each recommender's MRR with `popular`'s.

python -m benchmarks.backtest [--views 1300000] [--history-days 2] [--data FOLDER]
"""

import argparse
import json
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.compute as pc

import newstrail
from benchmarks.measure import NEWSTRAIL, measure, print_table
from benchmarks.realism import portal
from newstrail.demo.delivery import import_days
from newstrail.demo.newsroom import SITE
from newstrail.demo.simulation import Day
from newstrail_core.periods import Period
from newstrail_core.settings import Settings, Site

WEEK = Period.parse("2026-W38")
VIEWS_A_MONTHLY_VISIT = 0.43
"""The simulated week has about this many views of articles for each visit of its month."""


def build(data: Path, views: int, history_days: int, articles_per_month: int = 88_000) -> None:
    simulation = portal(round(views / VIEWS_A_MONTHLY_VISIT), 0, articles_per_month)
    settings = Settings(sites=(Site(SITE),))
    published = simulation.articles.filter(pc.field("published_at") < WEEK.bounds("UTC")[1])
    known = published.select(["article_id", "url", "title", "category", "published_at"]).to_pandas()
    newstrail.import_articles(known, data=data, site=SITE, settings=settings)
    days = (simulation.day(WEEK.first_day + timedelta(day)) for day in range(-history_days, 7))
    viewed = (Day(day.date, day.events.filter(pc.field("type") == "pageview"), day.truth) for day in days)
    import_days(viewed, data, settings)
    newstrail.build_days(data)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--views", type=int, default=1_300_000)
    parser.add_argument("--history-days", type=int, default=2)
    parser.add_argument(
        "--data", type=Path, help="Keep the simulated site here, or use the one that is here."
    )
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        data = options.data or Path(scratch, "data")
        if not data.exists():
            build(data, options.views, options.history_days)
        counted = f"SELECT count(article_id) FROM page_views WHERE day >= '{WEEK.first_day}'"
        views = newstrail.sql(counted, data).iloc[0, 0]
        cost = measure(*NEWSTRAIL, "backtest", WEEK.name, "--json", "--data", data)
    print_table(
        ["Views in the week", "Seconds", "CPU seconds", "Peak MB"],
        [[f"{views:,}", cost.seconds, cost.cpu_seconds, cost.peak_mb]],
    )
    scores = json.loads(cost.output)
    rows = [
        [
            each["recommender"],
            each["hit_rate"],
            f"{each['mrr']:.3f}",
            each["mrr"] / scores[0]["mrr"],
            each["fragmentation"],
        ]
        for each in scores
    ]
    print_table(["Recommender", "Hit rate", "MRR", "Times popular's", "Fragmentation"], rows)


if __name__ == "__main__":
    main()
