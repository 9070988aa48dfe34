"""Damaged, missing and outdated indexes, spool segments and lists of erased readers."""

from datetime import datetime

import pyarrow as pa
import pytest

from newstrail_core.errors import UserError
from newstrail_core.settings import Retention, Settings
from newstrail_storage.backup import back_up
from newstrail_storage.local.spool import list_segments
from newstrail_storage.objects import Folder
from newstrail_storage.store import find_store, open_store
from tests.storage.records import (
    SITE,
    add,
    balanced_ledger,
    bytes_in,
    event_ids,
    flip_bit,
    publish_labels,
    restore,
    rows,
    spool,
    view,
)


def fill(store, name):
    add(store, view(name, channel=name), view(reason="bot"))
    store.upsert_articles(pa.table({"site": [SITE], "article_id": [name]}))
    publish_labels(store, "2026-03", [name])


def contents(store):
    tables = ("events", "rejects", "imported_articles")
    return [sorted(rows(store, f"FROM {table}"), key=str) for table in tables]


@pytest.mark.parametrize("index", ["manifest.json", "catalog.json"])
@pytest.mark.parametrize("accident", ["yesterday's", "flipped", "gone"])
def test_a_wrong_index_costs_nothing(store, index, accident):
    file = store.objects.path(index)
    fill(store, "ai")
    yesterdays = file.read_bytes()
    fill(store, "search")
    before = contents(store), store.catalog().runs, store.warehouse.status().ledger
    if accident == "flipped":
        flip_bit(file, file.read_bytes().index(b".parquet") - 1)
    else:
        file.unlink() if accident == "gone" else file.write_bytes(yesterdays)
    files = bytes_in(store.objects)
    assert store.check(repair=False) == [index]
    assert bytes_in(store.objects) == files
    store.warehouse.compact()
    store.sweep(wait=True)
    store.check(repair=True)
    assert store.check(repair=False) == []
    assert (contents(store), store.catalog().runs, store.warehouse.status().ledger) == before


def test_without_any_index_nothing_is_deleted_and_a_repair_rebuilds_them_from_the_files(store):
    fill(store, "ai")
    fill(store, "search")
    before, imports, folder = contents(store), {entry.id for entry in store.catalog().imports}, store.objects
    folder.delete(["manifest.json", "catalog.json", *folder.names("indexes")])
    files = bytes_in(folder)
    for command in (
        lambda: open_store(folder.root, create=True),
        store.warehouse.compact,
        lambda: store.sweep(wait=True),
    ):
        with pytest.raises(UserError, match="check --repair"):
            command()
    assert bytes_in(folder) == files
    assert find_store(folder.root, Settings()).check(repair=True) == ["catalog.json", "manifest.json"]
    assert contents(store) == before
    assert {entry.id for entry in store.catalog().imports} == imports
    assert len(folder.names("set-aside")) == 2


@pytest.mark.parametrize("compacted", [False, True])
def test_a_damaged_spool_frame_is_counted_and_refused_until_it_is_restored(store, tmp_path, compacted):
    spool(store, view(), view())
    back_up(store.objects, backup := Folder(tmp_path / "backup"))
    [segment] = list_segments(store.objects.root)
    flip_bit(segment)
    if compacted:
        store.warehouse.compact()
    assert store.warehouse.status().ledger.lost == 2
    assert store.check(repair=False) == [f"spool/{segment.name}"]
    with pytest.raises(UserError, match="is damaged"):
        event_ids(store)
    with pytest.raises(UserError, match="holds 2 events"):
        back_up(store.objects, backup)
    assert restore(backup, store.objects).still_damaged == []
    ledger = balanced_ledger(store)
    assert (ledger.accepted, ledger.stored, ledger.lost) == (2, 2, 0)


def test_what_was_given_up_is_counted_and_named(store, caplog):
    add(store, view())
    spool(store, view(), view())
    flip_bit(list_segments(store.objects.root)[0])
    flip_bit(store.objects.path(store.objects.names("events")[0]))
    assert len(store.check(repair=True)) == 2
    assert store.check(repair=False) == []
    assert balanced_ledger(store).lost == 3
    store.require_whole(datetime(2026, 3, 1), datetime(2026, 4, 1))
    assert "2026-03-10 were given up" in caplog.text


def test_a_damaged_list_of_erased_readers_lets_nobody_back(store):
    record = view(reader_id="reader")
    store.erase("reader")
    [name] = store.objects.names("erased")
    flip_bit(store.objects.path(name), 0)
    with pytest.raises(UserError, match="is damaged"):
        add(store, record)
    assert store.check(repair=True) == [name]
    assert add(store, record)[1].erased == 1


def test_stray_files_disturb_nothing(store, tmp_path):
    add(store, view())
    spool(store, view())
    folders = ("spool", "erased", "indexes", "marks/undone", "marks/expired", "events")
    strays = [f"{folder}/{name}" for folder in folders for name in (".DS_Store", "notes.segment", "old.json")]
    for name in strays:
        store.objects.write(name, b"\0stray")
    store = open_store(store.objects.root)
    assert balanced_ledger(store).pending == 1
    store.erase("reader")
    back_up(store.objects, Folder(tmp_path / "backup"))
    assert store.check(repair=False) == []
    assert all(map(store.objects.read, strays))


def test_damage_stops_an_expiry_that_could_not_keep_the_totals(store):
    add(store, view())
    spool(store, view())
    flip_bit(list_segments(store.objects.root)[0])
    store.settings = Settings(retention=Retention(days=30))
    with pytest.raises(UserError, match="is damaged"):
        store.expire()
    store.check(repair=True)
    assert store.expire().rows["events"] == 1
    assert store.catalog().kept_totals


def test_an_expiry_that_was_killed_after_the_events_went_still_guards_the_results(store, monkeypatch):
    add(store, view(at="2026-03-10T12:00"))
    store.settings = Settings(retention=Retention(days=30))
    expire = store.warehouse.expire
    monkeypatch.setattr(store.warehouse, "expire", lambda *a, **options: (expire(*a, **options), 1 / 0))
    with pytest.raises(ZeroDivisionError):
        store.expire()
    with pytest.raises(UserError, match="have expired"):
        store.require_whole(datetime(2026, 3, 1), datetime(2026, 4, 1))
