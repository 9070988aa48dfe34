"""Several imports, or an import and the collector, can bring the same event."""

import pytest
from msgspec.structs import replace

from newstrail_storage.local.change import Change
from tests.storage.records import add, balanced_ledger, event_ids, ids_of, records_table, rows, spool, view

HOUR = 3_600_000


def test_an_undo_leaves_what_another_import_or_the_collector_also_brought(store):
    own, imported, tracked, other = view(), view(), view(), view()
    first, _ = add(store, own, imported, tracked)
    second, _ = add(store, imported, other)
    spool(store, tracked)
    assert store.undo_import(first, dry_run=True).rows["events"] == 1
    store.warehouse.compact()
    assert store.undo_import(first).rows["events"] == 1
    assert event_ids(store) == ids_of(imported, tracked, other)
    assert store.undo_import(second).rows["events"] == 2
    assert event_ids(store) == ids_of(tracked)
    assert balanced_ledger(store).undone == 3
    assert not store.objects.names("spares")


def test_an_import_that_adds_nothing_still_holds_its_own_version(store):
    wrong = view()
    first, _ = add(store, wrong)
    assert add(store, replace(wrong, time=wrong.time + HOUR))[1].stored == 0
    store.undo_import(first)
    assert rows(store, "SELECT hour(started_at) FROM visits") == [(13,)]


def test_a_repeat_is_the_same_import(store):
    records = [view(), view()]
    first, _ = add(store, *records)
    assert add(store, *reversed(records))[0] == first
    store.undo_import(first)
    assert event_ids(store) == []
    assert add(store, *records)[1].stored == 2


def test_a_replacement_is_all_or_nothing(store, monkeypatch):
    wrong = view()
    first, _ = add(store, wrong)

    def correct():
        table = records_table([replace(wrong, time=wrong.time + HOUR)])
        return store.add_import(["log"], [table], details={"zone": "Europe/Lisbon"}, replaces=[first])

    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(Change, "merge_small_parts", lambda change: 1 / 0)
        correct()
    assert rows(store, "SELECT hour(time) FROM events") == [(12,)]
    assert [entry.finished for entry in store.catalog().imports] == [True, False]
    assert correct()[1].stored == 1
    assert rows(store, "SELECT hour(time) FROM events") == [(13,)]
    assert [(entry.details, entry.finished) for entry in store.catalog().imports] == [
        ({"zone": "Europe/Lisbon"}, True)
    ]
    balanced_ledger(store)


def test_an_undo_beside_a_damaged_file_leaves_no_count_negative(store):
    both = [view("v1"), view("v2")]
    add(store, *both)
    [damaged] = store.objects.names("events")
    add(store, *both, view("v4", "2026-03-25T12:00"))
    other, _ = add(store, view("v3", "2026-03-20T12:00"))
    store.objects.path(damaged).write_bytes(b"damaged")
    store.undo_import(other)
    ledger = store.warehouse.status().ledger
    assert ledger.undone >= 0
    assert (ledger.undone + ledger.duplicate, ledger.unexplained) == (1, 0)
