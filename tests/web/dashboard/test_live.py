from datetime import datetime

from newstrail_storage.store import open_store
from newstrail_web.dashboard.live import read_live
from tests.storage.records import SITE, add, spool, view

NOW = datetime(2026, 3, 10, 0, 10)


def test_the_last_half_hour_is_counted_across_midnight_and_the_spool(tmp_path):
    store = open_store(tmp_path, create=True)
    add(
        store,
        view("stale", "2026-03-09T23:39"),
        view("earlier", "2026-03-09T23:45", source="google", article_title="Dam bursts"),
        view("elsewhere", "2026-03-10T00:09", site="other.example"),
    )
    spool(
        store,
        view("reading", "2026-03-10T00:01", source="google"),
        view("reading", "2026-03-10T00:08", source="google", type="engagement"),
        view("browsing", "2026-03-10T00:09:30", article=None, source=None),
        view("crawler", "2026-03-10T00:09", reason="unknown_site", site=None, detail="typo.example"),
    )
    live = read_live(store, SITE, NOW)
    assert (live.active, live.visits, live.quiet_seconds, live.waiting) == (2, 3, 30, False)
    assert {29 - place for place, views in enumerate(live.views_by_minute) if views} == {0, 9, 25}
    assert live.articles == [("Dam bursts", 2)]
    assert live.sources == [("google", 2), ("UNK", 1)]
    assert live.reject_details == {"unknown_site": ["typo.example"]}
