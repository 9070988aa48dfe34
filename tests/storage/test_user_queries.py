import pyarrow as pa
import pytest

from newstrail_core.errors import UserError
from newstrail_storage.views import ARTICLE_FEATURES
from tests.storage.days.random_traffic import table
from tests.storage.records import SITE, add, rows, view


@pytest.fixture
def store(store):
    add(store, view(article_category="Sport"), view(type="engagement"))
    return store


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT count(*) AS visits FROM events e, visits v", 2),
        ("WITH events AS (FROM main.Visits) SELECT count(*) FROM events", 1),
        ("SELECT count(*) /* FROM nowhere */ FROM \"articles\" WHERE title IS DISTINCT FROM 'visits'", 1),
        ("SELECT v.LEAD_CATEGORY FROM visits v", "Sport"),
        ("SELECT COLUMNS('_category') FROM visits", "Sport"),
        ("SELECT to_json(v) LIKE '%Sport%' FROM visits AS v", True),
        ("SELECT count(*) FROM visits NATURAL JOIN (SELECT 'x' AS device)", 0),
        ("SELECT count(*) FROM query_table('visits')", 1),
        ("SELECT count(*) FROM information_schema.tables WHERE table_name = 'visits'", 1),
    ],
)
def test_a_query_finds_its_tables_and_columns(store, sql, expected):
    assert rows(store, sql) == [(expected,)]


def test_every_table_is_shown_and_a_misspelled_one_is_corrected(store):
    assert {"events", "visits", "page_views", "article_stories"} <= {
        name for (name,) in rows(store, "SHOW TABLES")
    }
    with pytest.raises(UserError, match='Did you mean "visits"'):
        rows(store, "FROM vists")


def test_the_columns_that_need_articles_are_listed(store):
    [whole], [lean] = table(store, "FROM visits"), table(store, "FROM visit_facts")
    assert whole.keys() - lean.keys() == ARTICLE_FEATURES


def test_an_import_that_calls_a_page_an_article_corrects_depth_and_lead_without_a_rebuild(store):
    add(store, view(at="2026-03-10T11:59", article=None, page=f"{SITE}/special"))
    store.days.refresh({})
    store.upsert_articles(pa.table(dict(site=[SITE], article_id=["cms-1"], page=[f"{SITE}/special"])))
    assert store.days.refresh({}) == 0
    assert rows(store, "SELECT depth, lead_article_id FROM visits") == [(2, "cms-1")]
