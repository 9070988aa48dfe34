"""Runs the Fragmentation and diversity stages over made-up impressions."""

import json
from datetime import datetime, timedelta

from newstrail.job import analyze, runner
from newstrail.job.stages import diversity_stage, fragmentation_stage
from newstrail_core.settings import Settings, Site
from newstrail_storage.store import open_store
from tests.storage.records import SITE, add, view

START = datetime(2026, 3, 10)


def at(minutes):
    return (START + timedelta(minutes=minutes)).isoformat()


def shown(visit, minutes, items, widget="more", **fields):
    """A page view and its impression, by a reader of its own."""
    common = {"visit": visit, "at": at(minutes), "reader_id": f"reader-{visit}", **fields}
    return [view(**common), view(type="impression", widget=widget, items=json.dumps(list(items)), **common)]


def run_stages(folder, monkeypatch, records, articles=None, time_zone="UTC"):
    monkeypatch.setattr(runner, "STAGES", (fragmentation_stage.STAGE, diversity_stage.STAGE))
    settings = Settings(sites=(Site(SITE, time_zone),))
    store = open_store(folder, settings, create=True)
    add(store, *records)
    if articles:
        store.upsert_articles(articles)
    return analyze("2026-03", folder, settings=settings, report=False)
