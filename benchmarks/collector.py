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


class Load(NamedTuple):
    requests: int
    seconds: float
    p99_ms: float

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


def drive(url: str, batch_length: int, seconds: int) -> Load:
    options = ("-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "20s", "-s", SCRIPT)
    report = measure("wrk", *options, f"{url}/v1/events", "--", batch_length).output
    requests, microseconds, p99, errors = map(float, report.splitlines()[-1].split())
    assert not errors, report
    return Load(int(requests), microseconds / 1e6, p99 / 1000)


def compare(batch_length: int, seconds: int) -> list[object]:
    with server(*BASELINE) as (url, _):
        baseline = drive(url, batch_length, seconds)
    with tempfile.TemporaryDirectory(dir=".") as data:  # /tmp may be memory, where syncing is free
        with server(*NEWSTRAIL, "serve", "--data", data, "--site", "news.example") as (url, process):
            started = time.perf_counter()
            load = drive(url, batch_length, seconds)
            while list_segments(Path(data)):
                time.sleep(0.05)
            seconds_to_parquet = time.perf_counter() - started
            memory = sum(each.memory_info().rss for each in (process, *process.children()))
        stored = int(
            measure(*NEWSTRAIL, "sql", "SELECT count(*) FROM events", "--data", data).output.split()[1]
        )
    assert stored >= load.requests * batch_length
    return [
        batch_length,
        *(f"{baseline.rate:,.0f}", f"{load.rate:,.0f}", f"{load.rate / baseline.rate:.1f}x"),
        *(f"{baseline.p99_ms:.0f}", f"{load.p99_ms:.0f}"),
        *(f"{stored / seconds_to_parquet:,.0f}", f"{memory / 1e6:.0f}"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seconds", type=int, default=20, help="of load on each server, for each batch length"
    )
    seconds = parser.parse_args().seconds
    header = (
        *("Events a request", "Baseline requests/s", "Newstrail requests/s", "Ratio"),
        *("Baseline p99 ms", "Newstrail p99 ms", "Events/s into Parquet", "MB afterwards, all processes"),
    )
    print_table(header, [compare(batch_length, seconds) for batch_length in (1, 10)])


if __name__ == "__main__":
    main()
