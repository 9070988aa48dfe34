"""Measures the bytes and CPU that an event costs at each step on AWS, for `aws_cost`."""

import asyncio
import gzip
import json
import os
import random
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from urllib.parse import urlsplit

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.collector import server
from newstrail.demo.delivery import as_sent
from newstrail.demo.newsroom import SITE
from newstrail.demo.simulation import Simulation
from newstrail_collector.batches import read_batch
from newstrail_core.admission import Admission, Client
from newstrail_core.packing import pack, unpack
from newstrail_core.records import Record, encode_records
from newstrail_core.referrals import Referrals
from newstrail_core.settings import Settings
from newstrail_core.split import split
from newstrail_storage.redshift.redshift_loading import loadable
from tests.storage.records import records_table

EVENTS_PER_REQUEST = 10
REQUESTS_PER_WRITE = 25
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0"
_BEANSTALK = (
    "import sys, newstrail_collector.beanstalk as collector; collector.main('127.0.0.1', sys.argv[-1])"
)

T = TypeVar("T")


@dataclass(frozen=True)
class Usage:
    """For one event. CPU is in seconds of process time."""

    requests: Sequence[list[Record]]
    events_per_visit: float
    body_bytes: float
    archive_bytes: float
    column_bytes: float
    collector_cpu: float
    lambda_cpu: float

    def kinesis_bytes(self, requests_per_pack: int) -> float:
        return sum(map(len, _packs(self.requests, requests_per_pack))) / sum(map(len, self.requests))


def measure_usage(visits: int) -> Usage:
    events = _wire_events(visits)
    sent_at = max(event["time"] for event in events)
    batches = [events[i : i + EVENTS_PER_REQUEST] for i in range(0, len(events), EVENTS_PER_REQUEST)]
    random.Random(0).shuffle(batches)
    bodies = [json.dumps({"sent_at": sent_at, "events": b}, separators=(",", ":")).encode() for b in batches]
    admission, client = Admission(Settings(), [SITE]), Client("mobile", "TR", "Istanbul")
    requests = [read_batch(body, admission, client, sent_at + i) for i, body in enumerate(bodies)]
    packs = _packs(requests, REQUESTS_PER_WRITE)
    archive, split_cpu = _with_cpu(lambda: _split(packs))
    _, stage_cpu = _with_cpu(lambda: [gzip.compress(loadable(unpack(packed)), 1) for packed in archive])
    columns = pa.BufferOutputStream()
    pq.write_table(
        records_table([r for packed in archive for r in unpack(packed)]), columns, compression="zstd"
    )
    count = len(events)
    return Usage(
        requests,
        events_per_visit=count / len({event.get("visit_id") for event in events}),
        body_bytes=sum(map(len, bodies)) / count,
        archive_bytes=sum(map(len, archive)) / count,
        column_bytes=columns.tell() / count,
        collector_cpu=_collector_cpu(bodies) / count,
        lambda_cpu=(split_cpu + stage_cpu) / count,
    )


def _wire_events(visits: int) -> list[dict[str, Any]]:
    """A simulated day by visit, with the random ids and the article fields that `clicks.js` sends."""
    simulation = Simulation("2026-09", months=1, visits_per_month=30 * visits, articles_per_month=3000)
    fields = simulation.articles.select(
        ["article_id", "title", "category", "author", "access", "published_at"]
    )
    articles = {row.pop("article_id"): row for row in fields.to_pylist()}
    chance = random.Random(0)
    random_id = cache(lambda _: "".join(chance.choices("0123456789abcdefghijklmnopqrstuvwxyz", k=13)))
    table = as_sent(simulation.day(date(2026, 9, 15))).drop_columns(["user_agent", "country", "city"])
    events = []
    for row in table.sort_by([("visit_id", "ascending"), ("time", "ascending")]).to_pylist():
        event = {name: random_id(v) if name.endswith("id") else v for name, v in row.items() if v is not None}
        if event.pop("article_id", None):
            article = articles[row["article_id"]]
            event["article"] = article | {
                "id": row["article_id"],
                "published_at": f"{article['published_at']}Z",
            }
        events.append(event | ({"items": json.loads(row["items"])} if row["items"] else {}))
    return events


def _packs(requests: Sequence[list[Record]], requests_per_pack: int) -> list[bytes]:
    groups = (requests[i : i + requests_per_pack] for i in range(0, len(requests), requests_per_pack))
    return [packed for group in groups for packed in pack(b"".join(map(encode_records, group)))]


def _split(packs: list[bytes]) -> list[bytes]:
    routes = split([record for packed in packs for record in unpack(packed)], Referrals(Settings().referrals))
    return [packed for records in routes.values() for packed in pack(encode_records(records))]


def _with_cpu(work: Callable[[], T]) -> tuple[T, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def _collector_cpu(bodies: list[bytes]) -> float:
    """Of all the processes of the Beanstalk entry point: HTTP, admission, packing and boto3."""
    with _accepting_kinesis() as endpoint, TemporaryDirectory() as folder:
        (settings := Path(folder, "newstrail.toml")).write_text(f'[[sites]]\nhost = "{SITE}"')
        variables = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_DEFAULT_REGION": "us-east-1",
            **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "unused"),
            **dict.fromkeys(("NEWSTRAIL_STREAM", "NEWSTRAIL_TRANSIT_BUCKET"), "unused"),
            "NEWSTRAIL_SETTINGS": settings,
        }
        command = (
            "env",
            *(f"{name}={value}" for name, value in variables.items()),
            sys.executable,
            "-c",
            _BEANSTALK,
        )
        with server(*command) as (url, process):
            asyncio.run(_post(url, bodies[:500]))  # until every worker has started
            before = _cpu_seconds(process)
            asyncio.run(_post(url, bodies))
            return _cpu_seconds(process) - before


async def _post(url: str, bodies: list[bytes]) -> None:
    """Holds about as many requests open for each worker as a write gathers at 1,000 a second."""
    waiting = iter(bodies)
    head = (
        f"POST /v1/events HTTP/1.1\r\nHost: x\r\nUser-Agent: {BROWSER}\r\nContent-Length: %d\r\n\r\n".encode()
    )

    async def connection() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        for body in waiting:
            writer.write(head % len(body) + body)
            assert b" 204 " in await reader.readuntil(b"\r\n\r\n")
        writer.close()

    # Half of them wait for the write under way.
    await asyncio.gather(*(connection() for _ in range(2 * REQUESTS_PER_WRITE * (os.cpu_count() or 1))))


def _cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children(recursive=True)))


@contextmanager
def _accepting_kinesis() -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            records = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["Records"]
            answer = json.dumps({"Records": [{"SequenceNumber": "1"}] * len(records)}).encode()
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as kinesis:
        threading.Thread(target=kinesis.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{kinesis.server_port}"
        kinesis.shutdown()
