import pytest

from newstrail_analytics.readers.content_summaries import AttributionSummary
from tests.newstrail.job.planted_readers import analyze_readers, store_with
from tests.storage.records import view

ARTICLES = ("stale", "first", "free", "locked", "after")


def subscriber(number):
    """Reads `stale` too long before, and `after` once subscribed."""
    who, visit = {"reader_id": f"r{number}"}, f"won{number}"
    return [
        view(f"stale{number}", "2026-02-08T11:59", "stale", **who),
        view(f"first{number}", "2026-02-08T12:30", "first", **who),
        view(visit, "2026-03-10T12:00", "free", **who),
        view(visit, "2026-03-10T12:01", "locked", **who),
        view(visit, "2026-03-10T12:02", "locked", type="goal", name="paywall", **who),
        view(visit, "2026-03-10T12:03", "locked", **who),
        view(visit, "2026-03-10T12:04", None, type="goal", name="subscribe", **who),
        view(visit, "2026-03-10T12:05", "after", **who),
    ]


@pytest.fixture(scope="module")
def march(tmp_path_factory):
    others = [
        *(view(f"stopped{n}", article="locked") for n in range(36)),
        *(view(f"stopped{n}", "2026-03-10T12:01", "locked", type="goal", name="paywall") for n in range(36)),
        view("stranger", article="free"),
        view("stranger", "2026-03-10T12:01", None, type="goal", name="my private goal"),
        view("direct", article=None, type="goal", name="subscribe"),
    ]
    folder = tmp_path_factory.mktemp("attribution")
    records = [record for number in range(12) for record in subscriber(number)] + others
    store_with(folder, records, article_id=ARTICLES, title=ARTICLES, category=[name[0] for name in ARTICLES])
    return analyze_readers("2026-03", folder)


def test_only_what_came_within_30_days_before_is_credited(march):
    credit = march.table("article_credit").query("goal == 'subscribe'").fillna({"article_id": "none"})
    assert credit.set_index("article_id")[["last_article", "first_touch", "equal_shares"]].T.to_dict(
        "list"
    ) == {
        "first": [0, 12, 4],
        "free": [0, 0, 4],
        "locked": [12, 0, 4],
        "none": [1, 1, 1],
    }


def test_each_way_adds_up_to_the_conversions(march):
    goals = march.summary("attribution", AttributionSummary).goals
    assert [(goal.goal, goal.conversions) for goal in goals] == [(None, 14), ("subscribe", 13)]
    for goal in goals:
        for rows in (goal.articles, goal.categories):
            for way in ("last_article", "first_touch", "equal_shares"):
                assert sum(getattr(row, way) for row in rows) + goal.without_article == goal.conversions


def test_an_article_has_its_stops_and_conversions_per_stop(march):
    walls = march.table("article_paywalls")[["article_id", "paywall_stops", "conversions_per_stop"]]
    assert walls.to_numpy().tolist() == [["locked", 48, 0.25]]
    top = march.summary("attribution", AttributionSummary).goals[0].articles[0]
    assert (top.title, top.paywall_stops, top.stops_converted, top.by_many) == ("locked", 48, 12, True)


def test_paths_end_in_a_goal_that_many_reached(march):
    [path] = march.summary("attribution", AttributionSummary).paths
    assert (path.categories, path.goal, path.share) == (["f", "l"], "subscribe", pytest.approx(12 / 14))
    assert b"private" not in b"".join(map(bytes, march.about.stages.values()))
