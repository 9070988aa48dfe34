import pyarrow as pa
import pytest

from newstrail_core.settings import Settings
from newstrail_storage.backup import back_up
from newstrail_storage.objects import Folder
from newstrail_storage.store import open_store
from tests.storage.records import (
    SITE,
    add,
    balanced_ledger,
    event_ids,
    publish_labels,
    restore,
    rows,
    spool,
    view,
)


@pytest.fixture
def backup(store, tmp_path):
    add(store, view(), view(reason="bot"))
    spool(store, view())
    store.upsert_articles(pa.table({"site": [SITE], "article_id": ["a1"], "text": ["Words"]}))
    publish_labels(store, "2026-03", ["v1"])
    folder = Folder(tmp_path / "backup")
    back_up(store.objects, folder)
    return folder


def contents(store):
    tables = ("events", "rejects", "articles", "visit_segments")
    return [sorted(rows(store, f"FROM {table}"), key=str) for table in tables]


def test_a_backup_opens_as_it_is_and_restores_into_a_new_folder(store, backup, tmp_path):
    assert contents(open_store(backup.root)) == contents(store)
    for _ in range(2):
        restore(backup, Folder(tmp_path / "new"), Settings())
        assert contents(open_store(tmp_path / "new")) == contents(store)


@pytest.mark.parametrize(
    "pattern", ["manifest.json", "catalog.json", "events/channel=direct/*/*", "articles/*"]
)
def test_a_restore_mends_damage_and_keeps_newer_events(store, backup, pattern):
    add(store, view(channel="search"))
    before = contents(store)
    for file in store.objects.root.glob(pattern):
        file.write_bytes(b"damaged")
    restore(backup, store.objects, Settings())
    assert contents(store) == before
    assert store.check(repair=False) == []
    assert balanced_ledger(store).lost == 0
    assert len(event_ids(store)) == 3
