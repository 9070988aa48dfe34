import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from newstrail_core.errors import UserError
from newstrail_core.records import encode_records
from newstrail_core.settings import Retention, Settings
from newstrail_storage.backup import back_up
from newstrail_storage.local.spool import SpoolWriter
from newstrail_storage.objects import Folder
from newstrail_storage.store import open_store
from tests.storage.records import (
    add,
    balanced_ledger,
    event_ids,
    files_mentioning,
    flip_bit,
    ids_of,
    publish_labels,
    restore,
    rows,
    spool,
    view,
)


@pytest.fixture
def secret(store):
    """A reader's records in the stored events, the rejects, the spool and the results, beside another's."""
    before_consent = view("secret-visit")
    stored = [
        before_consent,
        view("secret-visit", reader_id="secret-reader"),
        view("secret-visit", reason="bot"),
    ]
    pending = [view("secret-later", reader_id="secret-reader")]
    add(store, *stored, view("other", reader_id="someone", event_id="kept"))
    spool(store, *pending)
    publish_labels(store, "2026-03", ["secret-visit", "other"])
    return stored + pending


def test_erasure_leaves_no_trace_of_the_whole_visits(store, secret):
    assert store.erase("secret-reader", dry_run=True).rows == {"events": 3, "rejects": 1, "segment_labels": 1}
    assert len(event_ids(store)) == 4
    assert store.erase("secret-reader").rows == {"events": 3, "rejects": 1, "segment_labels": 1}
    assert not files_mentioning(store.objects.root, "secret")
    assert event_ids(store) == ["kept"]
    assert rows(store, "SELECT visit_id FROM visit_segments") == [("other",)]
    assert balanced_ledger(store).erased == 4


def test_erased_visits_do_not_return_by_import_resend_or_a_running_analysis(store, secret):
    store.erase("secret-reader")
    add(store, *secret)
    spool(store, *secret)
    publish_labels(store, "2026-03", ["secret-visit", "other"])
    assert event_ids(store) == ["kept"]
    store.warehouse.compact()
    assert not files_mentioning(store.objects.root, "secret")


@pytest.mark.parametrize("by_hand", [False, True])
def test_erased_visits_do_not_return_from_a_backup(store, secret, tmp_path, by_hand):
    backup = Folder(tmp_path / "backup")
    back_up(store.objects, backup)
    store.erase("secret-reader")
    if by_hand:
        shutil.copytree(backup.root, store.objects.root, dirs_exist_ok=True)
        store.warehouse.compact()
        store.sweep(wait=True)
    else:
        restore(backup, store.objects, Settings())
    assert event_ids(open_store(store.objects.root)) == ["kept"]
    assert not files_mentioning(store.objects.root, "secret")
    back_up(store.objects, backup)
    assert not files_mentioning(backup.root, "secret")


def test_retention_expires_ids_and_keeps_the_summaries(store, secret):
    recent = view(at=(datetime.now(UTC).replace(tzinfo=None) - timedelta(days=29)).isoformat())
    add(store, recent)
    assert store.expire().rows == {}
    store.settings = Settings(retention=Retention(days=30))
    expected = {"events": 4, "rejects": 1, "segment_labels": 2}
    assert store.expire(dry_run=True).rows == expected
    assert store.expire().rows == expected
    assert event_ids(store) == ids_of(recent)
    assert not files_mentioning(store.objects.root, "secret")
    assert [results.about.method for results in store.results()] == ["default"]
    assert balanced_ledger(store).expired == 5


def test_a_backup_never_overwrites_another_folder(store, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "catalog.json").write_text("{}")
    with pytest.raises(UserError, match="new or empty"):
        back_up(store.objects, Folder(tmp_path / "other"))


def test_the_other_reader_of_a_shared_visit_keeps_everything(store):
    turns = [None, "first", None, "second", None]
    shared = [view("shared", f"2026-03-10T12:0{n}", reader_id=reader) for n, reader in enumerate(turns)]
    add(store, *shared)
    assert store.erase("first").rows["events"] == 2
    add(store, *shared)
    assert event_ids(store) == ids_of(*shared[2:])
    assert store.erase("second").rows["events"] == 3


def test_a_visit_id_that_many_readers_share_takes_only_the_one(store):
    def sessions():
        return [view(str(session), reader_id=f"r{user}") for user in range(50) for session in (1, 2, 3)]

    add(store, *sessions())
    assert store.erase("r7").rows["events"] == 3
    assert add(store, *sessions())[1].stored == 147


def test_a_later_visit_loses_its_first_view_too(store):
    store.erase("secret-reader")
    for reader in (None, "secret-reader", None):
        spool(store, view("secret-later", reader_id=reader))
        store.warehouse.compact()
    assert not files_mentioning(store.objects.root, "secret")
    assert balanced_ledger(store).erased == 3


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_file_that_was_damaged_during_the_erasure_brings_nobody_back(store, secret, tmp_path, by_hand):
    back_up(store.objects, backup := Folder(tmp_path / "backup"))
    [name] = store.objects.names("events")
    flip_bit(store.objects.path(name))
    assert store.erase("secret-reader").unsearched == [name]
    if by_hand:
        shutil.copyfile(backup.path(name), store.objects.path(name))
    else:
        restore(backup, store.objects)
    assert event_ids(open_store(store.objects.root)) == ["kept"]
    assert not files_mentioning(store.objects.root, "secret")


def test_a_backup_forgets_the_reader_in_its_scratch_files_and_modelled_days(store, secret, tmp_path):
    back_up(store.objects, backup := Folder(tmp_path / "backup"))
    rows(open_store(backup.root), "FROM visits")
    backup.write("scratch/newstrail-killed/copy", b"secret-reader")
    store.erase("secret-reader")
    back_up(store.objects, backup)
    assert not files_mentioning(backup.root, "secret")


def test_an_erasure_beside_a_collector_counts_what_it_removed(store):
    writer, done = SpoolWriter(store.objects.root), threading.Event()
    writer.append(encode_records([view("visit"), view("visit", reader_id="reader")]))

    def collect_and_compact():
        time.sleep(0.3)
        writer.close()
        while not done.wait(0.01):
            open_store(store.objects.root).warehouse.compact()

    with ThreadPoolExecutor() as pool:
        collector = pool.submit(collect_and_compact)
        try:
            assert store.erase("reader").rows["events"] == 2
        finally:
            done.set()
    collector.result()
