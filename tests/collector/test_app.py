import asyncio
import gzip

import httpx2
import pytest

from newstrail_collector import commits, intake, rate_limit, tracker_build
from newstrail_collector.collector_app import create_app
from newstrail_collector.stream import StreamUnavailable
from newstrail_core.records import encode_records
from newstrail_core.settings import Settings
from newstrail_core.settings.collector_settings import CollectorSettings
from tests.wire import READER_AGENT, batch, event

NOW = 1_798_761_600_000
DAY = 86_400_000

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


class MemoryStream:
    """Writes wait while the gate is shut."""

    def __init__(self):
        self.writes, self.gate, self.full = [], asyncio.Event(), False
        self.gate.set()

    @property
    def records(self):
        return [record for write in self.writes for record in write]

    async def write(self, records):
        await self.gate.wait()
        if self.full:
            raise StreamUnavailable("No space left on device")
        self.writes.append(records)


def collector(peer="127.0.0.1", **settings):
    stream = MemoryStream()
    app = create_app(
        stream, Settings(collector=CollectorSettings(**settings)), ["news.example"], clock=lambda: NOW / 1000
    )
    transport = httpx2.ASGITransport(app, client=(peer, 1))
    return httpx2.AsyncClient(
        transport=transport, base_url="http://test", headers={"User-Agent": READER_AGENT}
    ), stream


def post(client, body=None, **headers):
    content = batch(event(time=NOW)) if body is None else body
    return asyncio.create_task(client.post("/v1/events", content=content, headers=headers))


async def test_the_answer_waits_for_the_write_and_waiting_requests_share_the_next():
    client, stream = collector()
    stream.gate.clear()
    posts = [post(client)]
    await asyncio.sleep(0.05)
    posts += [post(client) for _ in range(20)]
    await asyncio.sleep(0.05)
    assert not any(task.done() for task in posts)
    stream.gate.set()
    assert {response.status_code for response in await asyncio.gather(*posts)} == {204}
    assert list(map(len, stream.writes)) == [1, 20]


async def test_bad_events_do_not_cost_the_rest():
    client, stream = collector()
    cut_emoji = event(time=NOW, article={"title": "Goal \ud83d \\ud83d ⚽🎉"})
    body = batch(event(time=NOW), 5, {"id": "x"}, event(time=NOW, id="BYTE"), cut_emoji).replace(
        b"BYTE", b"\xff"
    )
    response = await post(client, body)
    assert (response.status_code, response.headers["Access-Control-Allow-Origin"]) == (204, "*")
    assert [record.reason for record in stream.records] == [None, "invalid", "invalid", "invalid", None]
    assert stream.records[-1].article_title == "Goal \ufffd \\ud83d ⚽🎉"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"[]", 400),
        (b'{"events": 1}', 400),
        (b'{"events": [' + b"[" * 100_000 + b"]" * 100_000 + b"]}", 400),
        (b'{"events": [' + b"[" * 499 + b"]" * 499 + b"]}", 400),
        (batch(padding='"[' * 600), 204),
        (batch(*[{}] * 1001), 413),
        (batch(padding=" " * (1 << 20)), 413),
        (batch(), 204),
    ],
    ids=[
        "empty",
        "array",
        "no list",
        "nested",
        "just too deep",
        "brackets in text",
        "long",
        "large",
        "no events",
    ],
)
async def test_bodies_that_store_nothing(body, status):
    client, stream = collector()
    assert (await post(client, body)).status_code == status
    assert stream.writes == []


async def test_endless_and_stuck_uploads_are_cut_off(monkeypatch):
    async def chunks(pause):
        while True:
            yield b" " * 65536
            await asyncio.sleep(pause)

    client, _ = collector()
    assert (await post(client, chunks(0))).status_code == 413
    monkeypatch.setattr(intake, "UPLOAD_SECONDS", 0.05)
    assert (await post(client, chunks(60))).status_code == 408


@pytest.mark.parametrize("clock_error", [0, -400 * DAY, 3 * DAY])
async def test_a_wrong_clock_does_not_misplace_events(clock_error):
    client, stream = collector()
    sent_at = NOW + clock_error
    events = [event(time=sent_at - age) for age in (5000, 8 * DAY, -DAY)]
    await post(client, batch(*events, sent_at=sent_at))
    await post(client, batch(events[0], sent_at=sent_at + 60_000))
    on_time, old, future, resent = stream.records
    assert (on_time.time, old.reason, future.reason) == (NOW - 5000, "too_old", "future")
    assert resent.key == on_time.key


async def test_a_failing_stream_gives_503_and_recovers():
    client, stream = collector()
    stream.full = True
    response = await post(client)
    assert (response.status_code, response.headers["Retry-After"]) == (503, "10")
    assert (await client.get("/health")).status_code == 503
    stream.full = False
    assert (await post(client)).status_code == 204
    assert (await client.get("/health")).status_code == 200


async def test_memory_stays_bounded_while_storage_stalls():
    client, stream = collector()
    stream.gate.clear()
    posts = [post(client, batch(event(time=NOW), padding=" " * 1_000_000)) for _ in range(40)]
    await asyncio.wait(posts[-1:])
    stream.gate.set()
    statuses = [response.status_code for response in await asyncio.gather(*posts)]
    assert statuses.count(204) == len(stream.records) == commits.MAX_WAITING_BYTES // 1_000_000 + 1
    assert set(statuses) == {204, 503}


async def test_nobody_waits_for_ever_on_a_stalled_write(monkeypatch):
    monkeypatch.setattr(commits, "STALL_SECONDS", 0.05)
    client, stream = collector()
    stream.gate.clear()
    assert [(await post(client)).status_code for _ in range(2)] == [503, 503]
    assert (await client.get("/health")).status_code == 503
    stream.gate.set()
    await asyncio.sleep(0.01)
    assert (await post(client)).status_code == 204


async def test_the_rate_limit_is_for_each_client_and_spares_loopback():
    async def statuses(**headers):
        body = batch(*(event(time=NOW) for _ in range(5)))
        return [(await post(client, body, **headers)).status_code for _ in range(3)]

    client, _ = collector(events_per_second=1)
    assert await statuses(**{"X-Forwarded-For": "203.0.113.1"}) == [204, 204, 429]
    assert await statuses(**{"X-Forwarded-For": "127.0.0.1, 203.0.113.2"}) == [204, 204, 429]
    assert await statuses() == [204, 204, 204]


def test_the_rate_limit_forgets(monkeypatch):
    limit = rate_limit.RateLimit(1)
    assert limit.allows(b"a")
    limit.charge(b"a", 10)
    assert not limit.allows(b"a")
    monkeypatch.setattr(rate_limit.time, "monotonic", lambda: float("inf"))
    assert limit.allows(b"a")


async def test_nothing_private_reaches_the_stream():
    client, stream = collector("203.0.113.7")
    private = event(time=NOW, url="https://news.example/?t=secret", referrer="http://a.example/?q=secret")
    await post(client, batch(private | {"reader_id": "secret"}, private | {"type": 1}), **{"Sec-GPC": "1"})
    await post(client, batch(private), **{"User-Agent": "curl/8.5.0"})
    assert [record.reason for record in stream.records] == [None, "invalid", "bot"]
    assert not any(word in encode_records(stream.records) for word in (b"secret", b"203.0", b"Mozilla"))


async def test_the_tracker_is_small_and_cacheable():
    client, _ = collector()
    async with client.stream("GET", "/clicks.js") as response:
        served = b"".join([chunk async for chunk in response.aiter_raw()])
    assert len(served) < 4500
    assert "max-age" in response.headers["Cache-Control"]
    plain = await client.get("/clicks.js", headers={"Accept-Encoding": "identity"})
    assert plain.content == gzip.decompress(served)
    assert (
        await client.get("/clicks.js", headers={"If-None-Match": plain.headers["ETag"]})
    ).status_code == 304


def test_the_tracker_is_built_from_the_present_source():
    assert tracker_build.BUILT.read_text().startswith(tracker_build.first_line()), "Run make tracker."


async def test_the_public_port_shows_nothing_else():
    client, _ = collector()
    assert (await client.get("/health")).json() == {"status": "ok"}
    assert (await client.get("/v1/events")).status_code == 405
    assert {(await client.get(path)).status_code for path in ("/metrics", "/docs", "/openapi.json")} == {404}
