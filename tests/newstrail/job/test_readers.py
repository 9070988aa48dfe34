import shutil
from datetime import date, timedelta

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import newstrail
from newstrail_analytics.readers.content_summaries import JourneysSummary, ScorecardsSummary
from newstrail_analytics.readers.readers_summary import AudiencesSummary, LoyaltySummary
from newstrail_core.errors import UserError
from newstrail_storage.store import open_store
from tests.newstrail.job.planted_readers import (
    INTERESTS,
    analyze_readers,
    assert_counted_alike,
    planted_site,
    store_with,
)
from tests.storage.records import add, files_mentioning, view


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readers")
    planted_site(folder)
    analyze_readers("2026-03", folder)
    return folder


@pytest.fixture(scope="module")
def april(site):
    return analyze_readers("2026-04", site)


@pytest.fixture(scope="module")
def views(site):
    return newstrail.sql("SELECT reader_id, visit_id, day, step, article_id, source FROM page_views", site)


def test_tiers_moves_and_cohorts_equal_a_plain_count(april, views):
    loyalty = april.summary("loyalty", LoyaltySummary)
    assert len(loyalty.cohorts) == 11 and all(tier.reading.readers and tier.before for tier in loyalty.tiers)
    days = views.groupby("reader_id")["day"].agg(set)
    assert_counted_alike(loyalty, april.table("reader_periods"), days, pd.Period("2026-04"))


def test_a_readers_row_holds_the_period_and_a_score_over_90_days(april, views):
    table = april.table("reader_periods").set_index("reader_id").sort_index()
    own = views[views["day"].between(date(2026, 4, 1), date(2026, 4, 30))].groupby("reader_id")
    counted = own.agg(days=("day", "nunique"), visits=("visit_id", "nunique"), page_views=("day", "size"))
    assert table.loc[table["visits"] > 0, counted.columns].to_dict() == counted.to_dict()
    ago = views.assign(ago=[(date(2026, 4, 30) - day).days for day in views["day"]]).query("0 <= ago < 90")
    past = ago.groupby("reader_id")["ago"]
    score = past.nunique() * past.size() ** 0.5 / (1 + past.min())
    assert table["loyalty_score"].to_numpy() == pytest.approx(score[table.index].to_numpy(), abs=1e-4)


def test_new_readers_return_by_their_first_source(april, views):
    days = views.groupby(["source", "reader_id"])["day"].agg(set)
    days = days[days.map(min).between(date(2026, 1, 31), date(2026, 4, 16))]
    back = days.map(lambda own: any(0 < (day - min(own)).days <= 14 for day in own)).groupby("source")
    found = april.summary("loyalty", LoyaltySummary).first_sources
    assert {s.source: (s.readers, s.returned) for s in found} == {k: (len(v), v.sum()) for k, v in back}


def test_audiences_are_the_planted_interests_and_keep_their_definition(april):
    found = april.summary("audiences", AudiencesSummary)
    assert (found.fitted_on, found.redrawn) == ("2026-03", False)
    table = april.table("reader_periods").query("audience != 'too_few_reads'")
    planted = table["reader_id"].str.rstrip("0123456789")
    assert (table["audience"] == planted).mean() > 0.9
    assert {a.leanings[0].category for a in found.audiences if a.name in INTERESTS} == set(INTERESTS)


def test_nothing_after_the_period_counts(site, april, tmp_path):
    folder = shutil.copytree(site, tmp_path / "data")
    before = open_store(folder).results()[0].table("reader_periods")
    later = [view(f"late{n}", f"2026-04-01T00:{n:02}", "culture-80", reader_id="sport0") for n in range(50)]
    add(open_store(folder), *later)
    after = analyze_readers("2026-03", folder).table("reader_periods")
    first, second = (
        t.drop(columns="analyzed_at").set_index("reader_id").sort_index() for t in (before, after)
    )
    pd.testing.assert_frame_equal(first, second)


def test_nobody_is_new_or_lapsing_because_the_data_begins_or_ends(site, april, tmp_path):
    folder = shutil.copytree(site, tmp_path / "data")
    january = analyze_readers("2026-01", folder).table("reader_periods")
    assert set(january.query("loyalty == 'new'")["first_visit_day"]) <= {date(2026, 1, 31)}
    add(
        open_store(folder),
        view("stray", "2026-05-29T10:00", reader_id="sport0"),
        view("a", "2026-05-30T10:00"),
    )
    may = analyze_readers("2026-05", folder).summary("loyalty", LoyaltySummary)
    assert may.rules.as_of == date(2026, 5, 5)
    assert may.tier("loyal").reading.readers >= 0.7 * may.tier("loyal").before


def test_a_week_takes_the_earlier_audiences_and_yields_to_its_month_in_stats(site, april, tmp_path):
    folder = shutil.copytree(site, tmp_path / "data")
    week = analyze_readers("2026-W15", folder)
    assert week.summary("audiences", AudiencesSummary).fitted_on == "2026-03"
    assert week.summary("loyalty", LoyaltySummary).rules.recent_from == date(2026, 3, 14)
    assert list(
        newstrail.sql("SELECT period FROM reader_calendar WHERE day = '2026-04-08'", folder)["period"]
    ) == ["2026-04"]
    assert set(newstrail.readers(folder)["period"]) == {"2026-04"}
    assert "reader_periods" not in analyze_readers("2026-04", folder, source="twitter").table_names


def test_journeys_equal_a_plain_count(april, views):
    own = views[views["day"].between(date(2026, 4, 1), date(2026, 4, 30))]
    pairs = own.pivot(index="visit_id", columns="step", values="article_id")
    from_sport = pairs[pairs[1].str.startswith("sport") & (pairs[1] != pairs[2])]
    journeys = april.summary("journeys", JourneysSummary)
    sport = next(j for j in journeys.journeys if (j.level, j.title) == ("category", "sport"))
    assert (sport.views, sport.read_on) == (own["article_id"].str.startswith("sport").sum(), len(from_sport))
    assert (sport.onward[0].title, sport.onward[0].views) == ("advice", (from_sport[2] == "guide").sum())
    path = next(path for path in journeys.paths if path.categories == ["sport", "advice"])
    assert path.share == pytest.approx(sport.onward[0].views / len(pairs))


def test_scorecards_name_what_is_over_supplied_and_evergreen(april):
    found = april.summary("scorecards", ScorecardsSummary)
    cards = {card.title: card for card in found.cards if card.level == "category"}
    assert (cards["weather"].output_share, cards["weather"].supply) == (pytest.approx(4 / 7), "over")
    assert cards["sport"].supply == "under" and cards["advice"].demand is None
    assert sum(card.reading_share for card in cards.values()) == pytest.approx(1)
    assert cards["sport"].by_audience["sport"] > 0.5 > 0.15 > cards["sport"].by_audience["culture"]
    assert cards["sport"].new_readers.readers >= 30 and cards["sport"].new_readers.verdict is None
    assert [(old.title, old.days_read) for old in found.evergreens] == [("guide", 30)]


def test_stats_take_a_readers_values_from_the_period_or_the_latest_before(site, april, views):
    tiers = april.table("reader_periods").set_index("reader_id")["loyalty"]
    own = views[views["day"] >= date(2026, 4, 1)]
    found = newstrail.stats("2026-04-01", "2026-05-31", site, by="loyalty", metrics="page_views")
    assert dict(found.to_numpy()) == own["reader_id"].map(tiers).fillna("UNK").value_counts().to_dict()
    assert list(newstrail.stats("2026-02-01", "2026-02-28", site, by="audience")["audience"]) == ["UNK"]


def test_a_list_holds_the_readers_that_were_asked_for(site, april, cli, tmp_path):
    where = ("--where", "loyalty=Lapsing", "--where", "audience=sport")
    cli("readers", *where, "--out", tmp_path / "list.csv", "--data", site)
    wanted = april.table("reader_periods").query("loyalty == 'lapsing' and audience == 'sport'")
    assert sorted(pd.read_csv(tmp_path / "list.csv")["reader_id"]) == sorted(wanted["reader_id"]) != []
    assert "new" not in set(newstrail.readers(site, where="loyalty!=new", period="2026-03")["loyalty"])
    for mistake, cause in (("loyalty=lapsed", "choose 'new'"), ("device=mobile", "not a filter on readers")):
        with pytest.raises(UserError, match=cause):
            newstrail.readers(site, where=mistake)


def test_access_and_erasure_reach_a_readers_rows(site, april, tmp_path):
    folder = shutil.copytree(site, tmp_path / "data")
    reader = newstrail.readers(folder).query("reader_id.str.len() > 10")["reader_id"].iloc[0]
    assert [row["period"] for row in newstrail.export_reader(reader, folder)["reader_periods"]][
        -1
    ] == "2026-04"
    newstrail.erase(reader, folder)
    assert reader not in set(newstrail.readers(folder)["reader_id"])
    assert not files_mentioning(folder, reader)


def test_without_ids_only_the_stages_about_readers_are_skipped(tmp_path):
    store_with(tmp_path, [view(f"v{n}", article=f"a{step}") for n in range(40) for step in (1, 2)])
    results = analyze_readers("2026-03", tmp_path)
    assert results.about.skipped_notes["loyalty"].code == "no_reader_ids"
    assert results.summary("journeys", JourneysSummary).read_on == 40
    with pytest.raises(UserError, match="No visit has a reader id"):
        newstrail.readers(tmp_path)


def test_a_real_year_equals_a_plain_count_and_foretells_return(public_data, tmp_path):
    file = public_data("readers/deskdrop-events.csv.gz")
    newstrail.import_events([file], data=tmp_path, site="deskdrop.example")
    days = newstrail.sql("SELECT reader_id, day FROM visits", tmp_path).groupby("reader_id")["day"].agg(set)
    month = pd.Period("2016-09")
    results = analyze_readers(str(month), tmp_path)
    table = results.table("reader_periods")
    assert_counted_alike(results.summary("loyalty", LoyaltySummary), table, days, month)
    last = month.end_time.date()
    came = days[table["reader_id"]].map(lambda own: any(last < day <= last + timedelta(31) for day in own))
    assert roc_auc_score(came, table["loyalty_score"]) > 0.72
