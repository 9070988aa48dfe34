"""One collector worker with durability on, against a FastAPI and pydantic endpoint that stores nothing.

Needs `wrk`. Both servers run on uvloop and httptools with no access log, and get the same requests.
"""

import argparse
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx2
import psutil

from benchmarks.measure import NEWSTRAIL, measure, print_table
from newstrail_storage.local.spool import list_segments

CONNECTIONS = 256
SCRIPT = Path(__file__).with_name("events.lua")
BASELINE = (
    *(sys.executable, "-m", "uvicorn", "benchmarks.plain_endpoint:app"),
    *("--no-access-log", "--no-proxy-headers", "--log-level", "error"),
)


class Traffic(NamedTuple):
    name: str
    batch_length: int
    articles: int
    has_click_ids: bool


# No cache of whole URLs helps with these. In the long tail, nearly every view is of another article.
TRAFFIC = (
    Traffic("Each link has its own fbclid", 1, 2000, True),
    Traffic("Long tail of 200,000 articles", 1, 200_000, False),
    Traffic("Each link has its own fbclid", 10, 2000, True),
)


class Load(NamedTuple):
    requests: int
    seconds: float
    p99_ms: float
    cpu_microseconds: float
    """For each request, in the server's busiest process."""

    @property
    def rate(self) -> float:
        return self.requests / self.seconds


@contextmanager
def server(*command: object) -> Iterator[tuple[str, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with psutil.Popen([*map(str, command), "--port", str(port)], stderr=subprocess.DEVNULL) as process:
        try:
            while not answers(url):
                assert process.poll() is None, f"{command} has stopped"
                time.sleep(0.05)
            yield url, process
        finally:
            process.terminate()


def answers(url: str) -> bool:
    with suppress(httpx2.TransportError):
        return bool(httpx2.get(f"{url}/health", trust_env=False))
    return False


def cpu_seconds(process: psutil.Process) -> dict[int, float]:
    return {each.pid: sum(each.cpu_times()[:2]) for each in (process, *process.children())}


def drive(url: str, process: psutil.Process, traffic: Traffic, seconds: int) -> Load:
    before = cpu_seconds(process)
    options = ("-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "20s", "-s", SCRIPT)
    report = measure("wrk", *options, f"{url}/v1/events", "--", *traffic[1:]).output
    requests, microseconds, p99, errors = map(float, report.splitlines()[-1].split())
    assert not errors, report
    cpu = max(used - before.get(pid, 0) for pid, used in cpu_seconds(process).items())
    return Load(int(requests), microseconds / 1e6, p99 / 1000, cpu / requests * 1e6)


def compare(traffic: Traffic, seconds: int) -> list[object]:
    with server(*BASELINE) as (url, process):
        baseline = drive(url, process, traffic, seconds)
    with tempfile.TemporaryDirectory(dir=".") as data:  # /tmp may be memory, where syncing is free
        with server(*NEWSTRAIL, "serve", "--data", data, "--site", "news.example") as (url, process):
            started = time.perf_counter()
            load = drive(url, process, traffic, seconds)
            while list_segments(Path(data)):
                time.sleep(0.05)
            seconds_to_parquet = time.perf_counter() - started
            memory = sum(each.memory_info().rss for each in (process, *process.children()))
        stored = int(
            measure(*NEWSTRAIL, "sql", "SELECT count(*) FROM events", "--data", data).output.split()[1]
        )
    assert stored >= load.requests * traffic.batch_length
    return [
        *traffic[:2],
        *(f"{baseline.rate:,.0f}", f"{load.rate:,.0f}", f"{load.rate / baseline.rate:.1f}x"),
        *(f"{baseline.cpu_microseconds:.0f}", f"{load.cpu_microseconds:.0f}"),
        *(f"{baseline.p99_ms:.0f}", f"{load.p99_ms:.0f}"),
        *(f"{stored / seconds_to_parquet:,.0f}", f"{memory / 1e6:.0f}"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seconds", type=int, default=20, help="of load on each server, for each kind of traffic"
    )
    seconds = parser.parse_args().seconds
    header = (
        *("Traffic", "Events a request", "Baseline requests/s", "Newstrail requests/s", "Ratio"),
        *("Baseline CPU µs a request", "Newstrail CPU µs a request"),
        *("Baseline p99 ms", "Newstrail p99 ms", "Events/s into Parquet", "MB afterwards, all processes"),
    )
    print_table(header, [compare(traffic, seconds) for traffic in TRAFFIC])


if __name__ == "__main__":
    main()
