import random
from collections import Counter

import httpx2
import pytest

from newstrail_collector.floods import FloodGuard
from newstrail_collector.senders import Senders
from newstrail_core.records import Record
from newstrail_core.settings.collector_settings import CollectorSettings
from tests.wire import READER_AGENT, batch, event

NOW = 1_798_761_600
HOUR = 3600


class Traffic:
    def __init__(self):
        self.guard, self.random, self.begun = FloodGuard(), random.Random(1), 0

    def post(self, visit_ids, address=b"one", agent=b"Chrome", at=0, site="news.example", **fields):
        fields |= {"key": 0, "origin": "tracker", "received_at": 0, "site": site}
        records = [Record(visit_id=visit_id, **fields) for visit_id in visit_ids]
        return [record.reason for record in self.guard.screen(records, address, agent, NOW + at)]

    def admitted(self, visits, seconds, agent=lambda: b"Chrome", address=lambda: b"one", start=0, **more):
        """How many count of these new visits, which come at random moments."""
        reasons = []
        for moment in sorted(self.random.uniform(0, seconds) for _ in range(visits)):
            self.begun += 1
            reasons += self.post([str(self.begun)], address(), agent(), start + moment, **more)
        return reasons.count(None)

    def anything(self):
        return self.random.randbytes(8)

    def phone(self):
        """Phones no longer name their model, so two agents make up most of a crowd."""
        return self.random.choices([b"Android", b"iPhone", self.anything()], [45, 30, 25])[0]


@pytest.fixture
def traffic():
    return Traffic()


@pytest.mark.parametrize(("seconds", "most"), [(5, 205), (HOUR, 210), (6 * HOUR, 215), (24 * HOUR, 230)])
def test_a_flood_is_shut_out_however_it_is_paced(traffic, seconds, most):
    assert traffic.admitted(10_000, seconds) <= most


@pytest.mark.parametrize(("seconds", "most"), [(5, 520), (6 * HOUR, 1200)])
def test_a_new_agent_for_each_visit_does_not_open_the_gate(traffic, seconds, most):
    assert traffic.admitted(10_000, seconds, traffic.anything) <= most


def test_nothing_counts_of_a_flood_in_large_batches(traffic):
    for start in range(0, 10_000, 1000):
        assert set(traffic.post(map(str, range(start, start + 1000)))) == {"flood"}


def test_a_thank_you_page_that_reloads_without_storage_is_soon_shut_out(traffic):
    assert traffic.admitted(10_000, 14 * HOUR, type="goal", name="subscription") == 20
    assert traffic.admitted(150, 60, address=lambda: b"office", type="goal", name="paywall") == 150
    assert traffic.admitted(100, 60, traffic.anything, lambda: b"carrier", type="goal", name="join") == 100


def test_offices_count_in_full_day_after_day(traffic):
    for day in range(3):
        assert traffic.admitted(2000, 9 * HOUR, traffic.phone, start=day * 24 * HOUR) == 2000
    assert traffic.admitted(400, 9 * HOUR, address=lambda: b"all browsers alike") == 400


def test_a_carrier_counts_in_full_after_a_push_alert(traffic):
    assert traffic.admitted(900, 60, traffic.phone) == 900


def test_a_large_site_has_larger_gateways_but_lends_nothing_to_a_small_one(traffic):
    assert traffic.admitted(50_000, 600, traffic.phone, traffic.anything) == 50_000
    assert traffic.admitted(1800, 60, traffic.phone, start=600) == 1800
    assert traffic.admitted(1800, 60, start=600, site="small.example") <= 205


def test_a_flood_spares_its_neighbours_and_is_forgiven(traffic):
    assert traffic.post(["earlier"]) == [None]
    traffic.admitted(10_000, 5)
    assert traffic.post(["earlier", "new"], at=5) == [None, "flood"]
    assert traffic.admitted(300, HOUR, traffic.phone, start=5) == 300
    assert traffic.post(["new", "next morning"], at=12 * HOUR) == ["flood", None]


@pytest.mark.parametrize(
    ("peer", "forwarded", "screened"),
    [
        ("203.0.113.9", None, True),
        ("203.0.113.9", b"198.51.100.7", True),
        ("127.0.0.1", b"10.1.2.3", True),
        ("127.0.0.1", None, False),
        ("10.0.0.5", None, False),
        ("10.0.0.5", b"198.51.100.7", False),
    ],
)
def test_the_publishers_own_machines_are_not_screened(peer, forwarded, screened):
    senders = Senders(CollectorSettings(own_servers=("198.51.100.0/24",)))
    sender = senders.identify(peer, [(b"x-forwarded-for", forwarded)] if forwarded else [])
    assert bool(sender.flood_key) == screened


def test_workers_share_the_limit_and_the_ledger_keeps_the_flood(serve, sql, tmp_path):
    server = serve("--site", "news.example", "--workers", 2)
    headers = {"User-Agent": READER_AGENT, "X-Forwarded-For": "203.0.113.9", "Connection": "close"}
    answers = Counter()
    with httpx2.Client(base_url=server.url, headers=headers) as client:
        for request in range(40):
            body = batch(*(event(visit_id=f"{request}-{number}") for number in range(48)))
            answers[client.post("/v1/events", content=body).status_code] += 1
    server.stop()
    assert answers == {204: 40}
    assert sql("SELECT COUNT(*) FROM events") == [["192"]]
    assert sql("SELECT reason, COUNT(*) FROM rejects GROUP BY 1") == [["flood", "1728"]]
    files = [file for file in (tmp_path / "data").rglob("*") if file.is_file()]
    assert not any(b"203.0.113" in file.read_bytes() for file in files)
