"""What the stages about readers add to the analysis of a month that has 90 days of history before it.

The modelled days are written directly, since importing their events would take far longer.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from unittest import mock

from msgspec import Struct

from benchmarks.measure import measure, print_table
from newstrail.job import runner
from newstrail.job.analysis_run import Run
from newstrail.job.stage import Stage
from newstrail.job.stages import STAGES
from newstrail_storage.days.block_building import empty_day_files
from newstrail_storage.days.day_store import DayFiles, Reach
from newstrail_storage.days.day_tables import DAY_TABLES, step_sql
from newstrail_storage.days.local_days import LocalDays
from newstrail_storage.duck import connect_in, count, literal, write_parquet
from newstrail_storage.store import open_store

SITE, MONTH = "news.example", "2026-09"
DAYS = [date(2026, 9, 1) + timedelta(n) for n in range(-90, 30)]
BLOCK_DAYS = 10
"""The days in each file."""
VISITS_A_READER = 6
IDS_A_READER = 1.02
"""A few of the ids that are drawn from never come."""
READER_STAGES = ("audiences", "loyalty", "journeys", "attribution", "scorecards")


def write_days(folder: Path, readers: int) -> None:
    template = Path(__file__).with_name("readers_days.sql").read_text()
    sizes = {"readers": round(IDS_A_READER * readers), "visits": VISITS_A_READER * readers // len(DAYS)}
    with connect_in(folder) as db:
        for table, file in empty_day_files(folder).items():
            db.execute(f"CREATE TABLE no_{table} AS FROM {literal(file)}")
        for start in range(0, len(DAYS), BLOCK_DAYS):
            day = DAYS[start]
            db.execute(
                template.format(site=SITE, first_day=DAYS[0], start=start, stop=start + BLOCK_DAYS, **sizes)
            )
            for table in DAY_TABLES:
                summed = table in ("day_readers", "day_visit_totals", "day_page_totals")
                write_parquet(
                    db, step_sql(table) if summed else f"FROM {table}", folder / f"{day}-{table}.parquet"
                )
        ids = count(db, f"(SELECT DISTINCT reader_id FROM {literal(folder / '*-day_readers.parquet')})")
        views = count(db, literal(folder / "*-day_page_views.parquet"))
    print(f"{ids:,} readers and {views:,} page views in {len(DAYS)} days")


def stand_in_stories(run: Run) -> Struct:
    """Three articles a story, so that no model is needed."""
    story = "'s' || article_id[2:]::INTEGER // 3"
    run.save("article_stories", f"SELECT article_id, {story} AS story_id FROM articles")
    run.save("chains", "SELECT DISTINCT 'story' AS level, story_id AS id, id AS title FROM article_stories")
    return Struct()


def timed(stage: Stage) -> Callable[[Run], Struct]:
    def analyze(run: Run) -> Struct:
        started = time.process_time()
        summary = stage.analyze(run)
        print(f"{stage.name}: {time.process_time() - started:.1f} s of CPU", file=sys.stderr)
        return summary

    return analyze


def analyze(folder: Path, with_readers: bool) -> None:
    """Either way, it reads the period's tables as every analysis does."""

    @contextmanager
    def written(
        _: object, tables: Collection[str], zones: Mapping[str, str], reach: Reach
    ) -> Iterator[DayFiles]:
        days = {
            t: [
                day
                for day in DAYS[::BLOCK_DAYS]
                if reach.of(t).first < day + timedelta(BLOCK_DAYS) and day <= reach.of(t).last
            ]
            for t in tables
        }
        yield {table: [folder / f"{day}-{table}.parquet" for day in days[table]] for table in tables}

    usual = Stage("stories", stand_in_stories, ("visits", "articles"), ("article_stories", "chains"))
    added = [replace(s, analyze=timed(s)) for s in STAGES if s.name in READER_STAGES and with_readers]
    data = folder / f"data-{with_readers}"
    open_store(data, create=True)
    with mock.patch.object(runner, "STAGES", [usual, *added]), mock.patch.object(LocalDays, "open", written):
        assert not runner.analyze(MONTH, data, site=SITE, report=False).about.skipped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readers", type=int, default=1_000_000)
    readers = parser.parse_args().readers
    with tempfile.TemporaryDirectory() as folder:
        calls = (f"write_days(folder, {readers})", "analyze(folder, False)", "analyze(folder, True)")
        start = f"from benchmarks.readers import *; folder = Path({folder!r}); "
        written, without, both = (measure(sys.executable, "-c", start + call) for call in calls)
    print(written.output)
    costs = [(cost.seconds, cost.cpu_seconds, cost.peak_mb) for cost in (without, both)]
    added = (after - before for before, after in zip(*costs, strict=True))
    print_table(
        ("", "Seconds", "CPU seconds", "Peak MB"),
        [("Reading the period", *costs[0]), ("With the readers' stages", *costs[1]), ("Added", *added)],
    )


if __name__ == "__main__":
    main()
