"""The query layer against pandas on the raw events."""

import random
from datetime import UTC, date, datetime, timedelta

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import newstrail
from newstrail_core.errors import UserError
from newstrail_core.settings import Retention, Settings, Site
from newstrail_storage.stats.stats_terms import METRICS
from newstrail_storage.store import open_store
from tests.storage.records import SITE, add, files_mentioning, publish_labels, rows, spool, view

ZONE = "America/Sao_Paulo"
ARTICLES = {"a1": ("Sport", "Kim; Lee"), "a2": ("Sport", "Lee"), "a3": ("O'Town", None)}
OF_VISITS = ["day", "hour", "source", "device", "city", "campaign"]
OF_PAGES = ["article", "category", "author"]
OF_VIEWS = ["next_article", "next_category"]


def random_visit(chance, number):
    at = datetime(2026, 3, 9) + timedelta(minutes=chance.randrange(4 * 24 * 60))
    traits = dict(
        source=chance.choice(["google", "twitter", None]),
        device=chance.choice(["mobile", "desktop"]),
        city=chance.choice(["Recife", "Natal"]),
        campaign_name=chance.choice([None, "spring"]),
        reader_id=chance.choice([None, f"r{chance.randrange(30)}"]),
    )
    for step in range(chance.randint(1, 4)):
        shared = (
            dict(visit=f"v{number}", article=chance.choice([None, *ARTICLES]), view_id=f"{number}-{step}")
            | traits
        )
        at += timedelta(minutes=25)
        yield view(at=at.isoformat(), **shared)
        later = (at + timedelta(minutes=1)).isoformat()
        yield view(at=later, type="engagement", engaged_ms=chance.randrange(9000), **shared)
        if shared["article"] and chance.random() < 0.3:
            yield view(at=later, type="goal", name=chance.choice(["subscribe", "paywall"]), **shared)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    store = open_store(tmp_path_factory.mktemp("stats"), Settings(sites=(Site(SITE, ZONE),)), create=True)
    chance = random.Random(3)
    records = [record for number in range(300) for record in random_visit(chance, number)]
    chance.shuffle(records)
    add(store, *records[50:])
    spool(store, *records[:50])
    categories, authors = zip(*ARTICLES.values(), strict=True)
    store.upsert_articles(
        pa.table(dict(site=[SITE] * 3, article_id=list(ARTICLES), category=categories, author=authors))
    )
    return store.objects.root


@pytest.fixture(scope="module")
def views(folder):
    """A row for each page view, with everything that can be asked of it."""
    events = newstrail.sql("FROM events ORDER BY time", folder)
    began = events.groupby("visit_id")["time"].transform("min").dt.tz_localize("UTC").dt.tz_convert(ZONE)
    events = events.assign(day=began.dt.date, hour=began.dt.hour, campaign=events["campaign_name"])
    goals = events[events["type"] == "goal"]
    stops = goals[goals["name"] == "paywall"].drop_duplicates(["visit_id", "page"])
    views = events[events["type"] == "pageview"].fillna({"source": "UNK", "campaign": "UNK"})
    following = views.groupby("visit_id")["page"].shift(-1)
    next_article = views.groupby("visit_id")["article_id"].shift(-1).where(following != views["page"])
    categories = {name: category for name, (category, _) in ARTICLES.items()}
    first_of_page = ~views.duplicated(["visit_id", "page"])
    stopped = pd.MultiIndex.from_frame(views[["visit_id", "page"]]).isin(
        pd.MultiIndex.from_frame(stops[["visit_id", "page"]])
    )
    return views.assign(
        engaged=views["view_id"].map(events.groupby("view_id")["engaged_ms"].sum()) / 1000,
        read_on=following.notna() & (following != views["page"]),
        converted=views["view_id"].isin(
            goals[goals["name"] == "subscribe"].drop_duplicates("visit_id")["view_id"]
        ),
        stopped=first_of_page & stopped,
        article=views["article_id"],
        category=views["article_id"].map(categories),
        next_article=next_article.fillna("UNK"),
        next_category=next_article.map(categories).fillna("UNK"),
        author=views["article_id"].map(
            {name: (by or "UNK").split("; ") for name, (_, by) in ARTICLES.items()}
        ),
    )


def plain_metrics(views):
    return dict(
        visits=views["visit_id"].nunique(),
        page_views=len(views),
        readers=views["reader_id"].nunique(),
        engaged_seconds=pytest.approx(views["engaged"].sum()),
        read_on=views["read_on"].sum(),
        conversions=views["converted"].sum(),
        paywall_stops=views["stopped"].sum(),
        seconds_per_view=pytest.approx(views["engaged"].mean(), nan_ok=True),
        read_on_rate=pytest.approx(views["read_on"].mean(), nan_ok=True),
    )


FILTERS = ["device=mobile", "source=google", "source=twitter", "source!=UNK", "category=O'Town", "author=Kim"]


@settings(max_examples=40)
@given(
    days=st.lists(st.dates(date(2026, 3, 8), date(2026, 3, 13)), min_size=2, max_size=2).map(sorted),
    by=st.lists(st.sampled_from(OF_VISITS + OF_PAGES + OF_VIEWS), max_size=2, unique=True),
    metrics=st.lists(st.sampled_from(list(METRICS)), min_size=1, max_size=3, unique=True),
    where=st.lists(st.sampled_from(FILTERS), max_size=2, unique=True),
)
def test_every_answer_equals_pandas(folder, views, days, by, metrics, where):
    wanted = {}
    for name, value in (text.split("=") for text in where):
        wanted.setdefault(name, set()).add(value)
    kept = views[views["day"].between(*days)]
    if set(OF_PAGES) & {*by, *wanted}:
        kept = kept.dropna(subset="article")
    if "author" in by:
        kept = kept.explode("author")
    for name, values in wanted.items():
        matches = kept[name.rstrip("!")].map(lambda cell, values=values: bool(values & set(pd.Series(cell))))
        kept = kept[matches.astype(bool) != name.endswith("!")]
    groups = kept.groupby(by) if by else [((), kept)]
    expected = {key: [plain_metrics(rows)[name] for name in metrics] for key, rows in groups}
    found = newstrail.stats(*days, folder, by=by, metrics=metrics, where=where)
    assert list(found) == [*by, *metrics]
    assert {row[: len(by)]: list(row[len(by) :]) for row in found.itertuples(index=False)} == expected


def test_the_command_prints_csv_in_time_order_and_then_largest_first(cli, folder, views):
    lines = cli(
        "stats", "--from", "2026-03-01", "--to", "today", "--by", "device", "--by", "day", "--data", folder
    )
    counts = views.groupby(["device", "day"])["visit_id"].agg(["nunique", "size"]).reset_index()
    ordered = counts.sort_values(["day", "nunique", "device"], ascending=[True, False, True])
    assert lines.stdout == "device,day,visits,page_views\n" + ordered.to_csv(index=False, header=False)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (dict(by="devcie"), "choose device"),
        (dict(metrics="hits; DROP TABLE events"), "is not a metric"),
        (dict(where="mobile"), "write it as device=mobile"),
        (dict(first_day="10/03/2026"), "is not a day"),
        (dict(first_day="2026-04-01"), "is after the last"),
        (dict(site="typo.example"), "typo.example"),
    ],
)
def test_a_mistake_is_named(folder, mistake, message):
    with pytest.raises(UserError, match=message):
        newstrail.stats(**dict(first_day="2026-03-09", last_day="2026-03-10", data=folder) | mistake)


def test_a_range_with_no_visits_says_so(folder):
    found = newstrail.stats("0001-01-01", "2020-01-01", folder)
    assert found.to_dict("records") == [dict(visits=0, page_views=0)]
    assert "no visits" in found.attrs["notes"][0]


def test_visits_without_a_segment_are_unknown(store):
    add(store, view("v1"), view("v2"))
    publish_labels(store, "2026-03", ["v1"])
    assert newstrail.stats("2026-03-10", "2026-03-10", store.objects.root, by=["segment", "story"]).to_dict(
        "list"
    ) == dict(segment=["UNK"], story=["UNK"], visits=[2], page_views=[2])


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo", "America/Los_Angeles"])
def test_totals_outlive_retention(tmp_path, zone):
    store = open_store(tmp_path, Settings(sites=(Site(SITE, zone),)), create=True)
    midnight = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    starts = [midnight - timedelta(hours=6 * step, minutes=5) for step in range(28)]
    add(
        store,
        *(
            view(f"visit-{step}", (start + timedelta(minutes=later)).isoformat(), article_category="Sport")
            for step, start in enumerate(starts)
            for later in (0, 10)
        ),
    )

    def ask(**question):
        return newstrail.stats("2020-01-01", "2100-01-01", tmp_path, **question).to_dict("records")

    before = ask(by="day"), ask(by="category", metrics="page_views")
    for days in (5, 5, 4, 2):
        store.settings = Settings(sites=store.settings.sites, retention=Retention(days=days))
        store.expire()
        assert (ask(by="day"), ask(by="category", metrics="page_views")) == before
    store.sweep(wait=True)
    assert rows(store, "SELECT count(*) FROM events")[0][0] < 20
    assert not files_mentioning(tmp_path, "visit-20")
    with pytest.raises(UserError, match="have expired"):
        ask(metrics="readers")
