"""The explorer on an `s3://` prefix."""

from tests.storage.records import add, view
from tests.web.dashboard.test_explorer import DAY, client_of, tables

SITE = "explored.example"


def test_browsing_does_not_wake_redshift_again(aws, store, monkeypatch):
    records = [view(f"explored-{n}", site=SITE, device="mobile" if n else "desktop") for n in range(3)]
    import_id, _ = add(store, *records)
    try:
        with client_of(store) as client, monkeypatch.context() as patch:
            assert tables(client, f"/?site={SITE}&{DAY}&show=city")["totals"][0]["value"] == 3
            patch.setattr(store.days, "open", None)
            for query in ("sites", "status", "extract", "events_by_day"):
                patch.setattr(store.warehouse, query, None)
            assert tables(client, f"/?site={SITE}&{DAY}&where=device=mobile")["totals"][0]["value"] == 2
            for page in ("articles?", "article?id=a1&", "readers?", "api/stats?metric=readers&"):
                assert client.get(f"/{page}site={SITE}&{DAY}").status_code == 200
    finally:
        store.undo_import(import_id)
