import shutil
from datetime import UTC, datetime, timedelta

import pytest

from newstrail_core.errors import UserError
from newstrail_core.settings import Retention, Settings
from newstrail_storage.backup import back_up
from newstrail_storage.objects import Folder
from newstrail_storage.store import open_store
from tests.storage.records import (
    add,
    balanced_ledger,
    event_ids,
    files_mentioning,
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
