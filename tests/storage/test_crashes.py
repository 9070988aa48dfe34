"""Kills each writing operation at every step that it takes on disk, then runs it again."""

import itertools
import multiprocessing
import os
import re
import shutil
import signal

import pyarrow as pa
import pytest

from newstrail_core.settings import Retention, Settings
from newstrail_storage.store import open_store
from tests.storage.records import SITE, add, balanced_ledger, publish_labels, rows, spool, view

SETTINGS = Settings(retention=Retention(days=30))
OPERATIONS = {
    "compact": lambda store: store.warehouse.compact(),
    "import": lambda store: add(store, view(key=-1, event_id="x"), view(key=-2, event_id="y", channel="ai")),
    "articles": lambda store: store.upsert_articles(pa.table({"site": [SITE], "article_id": ["new"]})),
    "publish": lambda store: publish_labels(store, "2026-03", ["v1"]),
    "erase": lambda store: store.erase("r"),
    "expire": lambda store: store.expire(),
    "undo": lambda store: [store.undo_import(entry.id) for entry in store.catalog().imports],
}


def run_until_step(operation, folder, fatal_step):
    steps = itertools.count(1)

    def fatal(function):
        def call(*arguments, **options):
            # The many tables of the modelled days count only with their index, so that is the step to try.
            matters = not options and not re.search(
                r"/scratch/newstrail-|/days/.*parquet", str(arguments[-1])
            )
            if matters and next(steps) == fatal_step:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*arguments, **options)

        return call

    os.replace, os.unlink = fatal(os.replace), fatal(os.unlink)
    OPERATIONS[operation](open_store(folder, SETTINGS))


def contents(folder):
    store = open_store(folder, SETTINGS)
    balanced_ledger(store)
    assert store.check(repair=False) == []
    queries = ("event_id FROM events", "article_id FROM imported_articles", "visit_id FROM segment_labels")
    return [sorted(rows(store, f"SELECT {query}")) for query in queries]


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_killed_operation_did_all_or_nothing(store, tmp_path, operation):
    resent = view("v2", reader_id="r")
    add(store, view(), resent)
    spool(store, resent, view("v3"))
    publish_labels(store, "2026-03", ["v1", "v2"])
    before = contents(store.objects.root)
    finished = shutil.copytree(store.objects.root, tmp_path / "finished")
    OPERATIONS[operation](open_store(finished, SETTINGS))
    after = contents(finished)

    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["pandas", "newstrail_storage.store", __name__])
    for step in itertools.count(1):
        folder = shutil.copytree(store.objects.root, tmp_path / str(step))
        process = processes.Process(target=run_until_step, args=(operation, folder, step))
        process.start()
        process.join()
        if process.exitcode == 0:
            break
        assert process.exitcode == -signal.SIGKILL
        for found, *allowed in zip(contents(folder), before, after, strict=True):
            assert found in allowed
        OPERATIONS[operation](open_store(folder, SETTINGS))
        assert contents(folder) == after
    assert step > 2
