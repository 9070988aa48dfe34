"""Small, awkward sets of events, and what a plain reading of them says."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import strategies as st

from tests.storage.records import view

ZONES = ("UTC", "Europe/Berlin", "Asia/Kathmandu", "America/Los_Angeles", "Pacific/Kiritimati")
START = datetime(2026, 3, 27)
"""Europe's clocks change two days later."""


@st.composite
def event(draw):
    """Few visit ids over six days, so that most visits cross midnights and gain late events."""
    at = START + timedelta(days=draw(st.integers(0, 5)), minutes=draw(st.integers(0, 95)) * 15 - 1)
    kind = draw(st.sampled_from(["pageview", "pageview", "pageview", "engagement", "goal"]))
    number = draw(st.integers(0, 11))
    return view(
        f"v{number}",
        at.isoformat(),
        draw(st.sampled_from([None, "a1", "a2", "a3"])),
        type=kind,
        reader_id=f"r{number % 3}" if number % 2 else None,
        source=draw(st.sampled_from(["google", "twitter", None])),
        device=draw(st.sampled_from(["mobile", "desktop"])),
        engaged_ms=draw(st.integers(0, 9000)) if kind == "engagement" else None,
        name=draw(st.sampled_from(["subscribe", "register", "paywall"])) if kind == "goal" else None,
    )


def events(most=8):
    return st.lists(event(), min_size=1, max_size=most)


def plain_visits(stored, zone):
    """From rows of `events` as dictionaries."""
    by_visit = defaultdict(list)
    for row in sorted(stored, key=lambda row: (row["time"], row["key"])):
        by_visit[row["visit_id"]].append(row)
    visits = []
    for visit_id, own in sorted(by_visit.items()):
        began = own[0]["time"].replace(tzinfo=UTC).astimezone(ZoneInfo(zone))
        views = [row for row in own if row["type"] == "pageview"]
        goals = [row for row in own if row["type"] == "goal"]
        articles = [row["article_id"] for row in views if row["article_id"]]
        visits.append(
            dict(
                visit_id=visit_id,
                day=began.date(),
                hour=began.hour,
                source=own[0]["source"] or "UNK",
                device=own[0]["device"],
                reader_id=own[0]["reader_id"],
                page_views=len(views),
                depth=len(set(articles)),
                lead_article_id=next(iter(articles), None),
                conversions=len({row["name"] for row in goals} - {"paywall"}),
                paywall_stops=len({row["page"] for row in goals if row["name"] == "paywall"}),
            )
        )
    return visits


def table(store, sql):
    with store.query(sql) as answer:
        return answer.read_all().to_pylist()
