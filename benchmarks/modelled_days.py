"""Queries, imports and analyses against an earlier release, which rebuilt visits from raw events each time.

`--baseline` is the Python of an environment that has commit 1eaff3a installed.
"""

import argparse
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from benchmarks.measure import Cost, measure, print_table
from benchmarks.scale import prepare

WEEK, MONTH = "2026-W38", "2026-09"
QUERIES = {
    "visits by channel": "SELECT channel, count(*) FROM visits GROUP BY 1",
    "visits by lead category": "SELECT lead_category, count(*) FROM visits GROUP BY 1",
}
HEADER = ("", "Baseline (s)", "Now (s)", "Ratio", "Ratio of CPU time")


def newstrail(python: str, data: Path, *arguments: object, keep_cache: bool = False) -> Cost:
    """Runs away from any checkout that Python would import instead."""
    with tempfile.TemporaryDirectory() as cache, chdir(cache):
        if not keep_cache:
            shutil.rmtree(data / "cache", ignore_errors=True)
        environment = {"HF_HUB_OFFLINE": "1", "NEWSTRAIL_CACHE": cache}
        return measure(python, "-m", "newstrail", *arguments, "--data", data, env=environment)


def compared(name: str, before: list[Cost], now: list[Cost]) -> tuple[object, ...]:
    seconds = [sum(cost.seconds for cost in costs) for costs in (before, now)]
    cpu = [sum(cost.cpu_seconds for cost in costs) for costs in (before, now)]
    return name, *seconds, seconds[0] / seconds[1], cpu[0] / cpu[1]


def usual_work(python: str, folder: Path, data: Path) -> dict[str, list[Cost]]:
    imports = [newstrail(python, data, "import", "events", folder / "events.parquet")]
    imports.append(newstrail(python, data, "import", "articles", folder / "articles.csv"))
    costs = {"import": imports}
    for name, query in QUERIES.items():
        costs[name] = [
            min((newstrail(python, data, "sql", query) for _ in range(3)), key=lambda c: c.seconds)
        ]
    week = newstrail(python, data, "analyze", WEEK)
    costs["analyze a week, with no article read before"] = [week]
    costs["analyze a week"] = [newstrail(python, data, "analyze", WEEK, keep_cache=True)]
    return costs | {"import and first analysis": [*imports, week]}


def compare_usual(baseline: str, events: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prepare("write_fortnight", name, events)
        before = usual_work(baseline, folder, folder / "baseline")
        now = usual_work(sys.executable, folder, folder / "now")
    print_table(HEADER, [compared(task, before[task], now[task]) for task in now])


@contextmanager
def peak_gigabytes(folder: Path) -> Iterator[list[float]]:
    """The sizes that the folder had, looked at every second."""
    sizes, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(1):
            with suppress(FileNotFoundError):
                sizes.append(sum(file.stat().st_size for file in folder.rglob("*")) / 1e9)

    threading.Thread(target=watch, daemon=True).start()
    yield sizes
    done.set()


def compare_huge(baseline: str, folder: Path, events: int) -> None:
    """The baseline simulates and stores the month. Upgrading a copy of its folder builds the days."""
    old, new = folder / "baseline", folder / "now"
    if not old.exists():
        fill = f"from benchmarks.scale_inputs import *; fill_store({str(old)!r}, {events}, 3000)"
        with chdir(Path(baseline).parents[2]):
            measure(baseline, "-c", fill)
    if not new.exists():
        shutil.copytree(old, new)
        upgrade = newstrail(sys.executable, new, "days")
        print(f"Upgrading and building the days: {upgrade.seconds:,.0f} s, {upgrade.peak_mb:,.0f} MB.\n")
    rows = []
    for name, python, data in (("Baseline", baseline, old), ("Now", sys.executable, new)):
        with peak_gigabytes(data / "scratch") as sizes:
            cost = newstrail(python, data, "analyze", MONTH)
        rows.append((name, cost.seconds, cost.cpu_seconds, round(cost.peak_mb), max(sizes)))
    print_table(("analyze", "Seconds", "CPU seconds", "Peak (MB)", "Peak scratch (GB)"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", required=True, metavar="PYTHON", help="CHECKOUT/.venv/bin/python")
    parser.add_argument("--huge", type=Path, metavar="DIR", help="analyse one very large month, kept in DIR")
    parser.add_argument("--events", type=int, help="3 million, or with --huge 100 million")
    arguments = parser.parse_args()
    baseline = str(Path(arguments.baseline).absolute())
    if arguments.huge:
        compare_huge(baseline, arguments.huge.absolute(), arguments.events or 100_000_000)
    else:
        compare_usual(baseline, arguments.events or 3_000_000)


if __name__ == "__main__":
    main()
