"""Real commands, side by side, killed at random moments and on a full disk."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import httpx2
import pytest

from newstrail.serve import running_collector
from newstrail_core.settings import Retention, Settings
from newstrail_storage.store import open_store
from tests.storage.records import SITE, add, balanced_ledger, event_ids, files_mentioning, rows, spool, view

NOW = datetime.now(UTC)
BROWSER = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"}


def events(prefix, count, at=NOW, **fields):
    url = f"https://{SITE}/sports/the-derby-ends-level"
    common = dict(type="pageview", time=int(at.timestamp() * 1000), url=url, **fields)
    return [
        dict(id=f"{prefix}{number}", visit_id=f"{prefix}-visit{number // 2}", **common)
        for number in range(count)
    ]


def write_events(file, sent):
    file.write_text("".join(json.dumps(event) + "\n" for event in sent))
    return [event["id"] for event in sent]


def test_serve_import_analyze_and_erase_run_at_once(cli, tmp_path):
    march = datetime(2026, 3, 10, tzinfo=UTC)
    data = tmp_path / "newstrail-data"
    expected = write_events(tmp_path / "old.jsonl", events("old", 200, march))
    write_events(tmp_path / "secret.jsonl", events("secret", 10, march, reader_id="secret-reader"))
    expected += write_events(tmp_path / "more.jsonl", events("more", 2000, march))
    cli("import", "events", "old.jsonl", "secret.jsonl")
    commands = [
        ("analyze", "2026-03"),
        ("import", "events", "more.jsonl", "secret.jsonl"),
        ("import", "events", "more.jsonl"),
        ("erase", "--reader", "secret-reader"),
        ("backup", "backup"),
    ]
    with running_collector(data, hosts=[SITE], settings=Settings()) as url, ThreadPoolExecutor(5) as pool:
        running = [pool.submit(cli, *command) for command in commands]
        store = open_store(data, Settings())
        while not all(command.done() for command in running):
            batch = events(f"live{len(expected)}-", 5)
            for _ in range(2):
                httpx2.post(f"{url}/v1/events", json={"events": batch}, headers=BROWSER).raise_for_status()
            expected += [event["id"] for event in batch]
            live = sum(event_id.startswith("live") for event_id in expected)
            assert rows(store, "SELECT count(*) FROM events WHERE event_id LIKE 'live%'") == [(live,)]
            store.warehouse.compact()
            time.sleep(0.2)
    assert all(command.result() for command in running)
    assert event_ids(store) == sorted(expected)
    assert store.check(repair=False) == []
    assert not files_mentioning(data, "secret-")
    balanced_ledger(store)


def test_commands_killed_at_random_moments_leave_whole_results(cli, tmp_path):
    expected = write_events(tmp_path / "a.jsonl", events("a", 3000, datetime(2026, 3, 10, tzinfo=UTC)))
    store = open_store(tmp_path / "newstrail-data", Settings(), create=True)
    chance = random.Random(0)
    for command, table, whole in (
        (["import", "events", "a.jsonl"], "events", 3000),
        (["analyze", "2026-03"], "visit_segments", 1500),
    ):
        patience = 0.3
        while True:
            process = subprocess.Popen([sys.executable, "-m", "newstrail", *command], cwd=tmp_path)
            try:
                assert process.wait(patience) == 0
                break
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
            assert rows(store, f"SELECT count(*) FROM {table}")[0][0] in (0, whole)
            patience *= chance.uniform(1.2, 1.6)
        assert rows(store, f"SELECT count(*) FROM {table}") == [(whole,)]
    assert event_ids(store) == sorted(expected)
    assert store.objects.read("report.html").rstrip().endswith(b"</html>")
    assert not store.objects.names("scratch")


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", disk], check=True)


def test_a_full_disk_is_named_and_loses_nothing(cli, tmp_path, small_disk):
    march = datetime(2026, 3, 10, tzinfo=UTC)
    first = write_events(tmp_path / "a.jsonl", events("a", 100, march, reader_id="r"))
    second = write_events(tmp_path / "b.jsonl", events("b", 5000, march))
    data = ("--data", small_disk / "data")
    cli("import", "events", "a.jsonl", *data)
    room = os.statvfs(small_disk)
    (small_disk / "ballast").write_bytes(bytes(room.f_bavail * room.f_frsize))
    for command in (["import", "events", "b.jsonl"], ["analyze", "2026-03"]):
        assert "disk is full" in cli(*command, *data, code=2).stderr
    store = open_store(small_disk / "data", Settings())
    assert event_ids(store) == sorted(first)
    (small_disk / "ballast").unlink()
    cli("import", "events", "b.jsonl", *data)
    assert event_ids(store) == sorted(first + second)
    balanced_ledger(store)


@pytest.mark.parametrize("removal", ["expire", "undo", "erase"])
def test_data_can_be_removed_from_a_full_disk(tmp_path, small_disk, removal):
    store = open_store(small_disk / "data", Settings(retention=Retention(days=30)), create=True)
    days = [f"2026-03-{day:02}T12:00" for day in range(1, 13)]

    def bulk(**fields):
        return [
            view(f"{at}{fields}", at, name=os.urandom(4000).hex(), **fields) for at in days for _ in range(20)
        ]

    add(store, *bulk())
    unwanted, _ = add(store, *bulk(reader_id="r"))
    if removal == "expire":
        spool(store, *bulk())  # more than the reserve holds
    room = os.statvfs(small_disk)
    (small_disk / "ballast").write_bytes(bytes(room.f_bavail * room.f_frsize))
    store = open_store(small_disk / "data", store.settings)
    run = {
        "expire": store.expire,
        "undo": lambda: store.undo_import(unwanted),
        "erase": lambda: store.erase("r"),
    }
    assert run[removal]().rows["events"] == (720 if removal == "expire" else 240)
    assert shutil.disk_usage(small_disk).free > 500_000
    assert balanced_ledger(store).stored == (0 if removal == "expire" else 240)
