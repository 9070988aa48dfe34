import msgspec
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_mutual_info_score

from newstrail import analyze, import_articles
from newstrail.demo.newsroom import SITE
from newstrail.demo.simulation import Simulation
from newstrail.job import runner
from newstrail.job.stages import history_stage, segments_stage
from newstrail_analytics.segments.segments_summary import HistorySummary, SegmentsSummary
from newstrail_core.settings import Settings
from newstrail_storage.store import open_store
from tests.storage.records import add, rows, view


@pytest.fixture(scope="module", autouse=True)
def only_these_stages():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner, "STAGES", (segments_stage.STAGE, history_stage.STAGE))
        yield


def run(store, period, **options):
    return analyze(period, store.objects.root, settings=store.settings, report=False, **options)


@pytest.fixture(scope="module")
def year(tmp_path_factory, only_these_stages):
    """A simulated year, analysed from its middle outwards: the store, results by period, and the truth."""
    simulation = Simulation(first_month="2026-01", months=12, visits_per_month=1500, articles_per_month=60)
    store = open_store(tmp_path_factory.mktemp("year"), Settings(), create=True)
    days = list(simulation.days())
    events = pa.concat_tables(day.events for day in days)
    store.add_import(["simulated"], [events.append_column("origin", pa.repeat("tracker", len(events)))])
    articles = simulation.articles.select(
        ["article_id", "url", "title", "category", "author", "published_at"]
    )
    import_articles(articles.to_pandas(), data=store.objects.root, site=SITE, settings=store.settings)
    periods = [period.name for period in simulation.periods]
    for period in periods[6:] + periods[5::-1]:
        run(store, period)
    results = {results.period.name: results for results in store.results()}
    return store, results, pa.concat_tables(day.truth for day in days).to_pandas()


def test_reader_types_keep_their_ids_for_a_year_and_the_newcomer_is_new(year):
    store, results, truth = year
    history = results["2026-01"].summary("history", HistorySummary)
    assert [len(segment.appearances) for segment in history.segments] == [12] * 5 + [6]
    assert [(change.period, change.kind, change.after) for change in history.changes] == [
        ("2026-07", "new", [6])
    ]
    assert "ChatGPT" in history.segments[5].name
    ids = dict(rows(store, "SELECT visit_id, segment_id FROM visit_segments"))
    assert adjusted_mutual_info_score(truth["reader_type"], truth["visit_id"].map(ids)) > 0.9


def test_analysing_again_and_in_another_order_gives_the_same_history(year):
    store, results, _ = year
    history, segments = (
        results["2026-01"].about.stages["history"],
        results["2026-12"].about.stages["segments"],
    )
    assert run(store, "2026-12").about.stages == {"segments": segments, "history": history}


def test_cards_agree_with_sql_and_hold_no_id(year):
    store, results, truth = year
    summary = results["2026-03"].summary("segments", SegmentsSummary)
    sports = next(segment for segment in summary.segments if "Twitter" in segment.name)
    ((visits, depth, mobile),) = rows(
        store,
        f"""SELECT count(*), avg(depth), avg(CASE WHEN device = 'mobile' THEN 1.0 ELSE 0 END)
            FROM visits JOIN segment_labels USING (visit_id)
            WHERE period = '2026-03' AND label = {sports.label}""",
    )
    device = next(feature for feature in sports.profile if feature.column == "device").values[0]
    assert (sports.visits, device.value) == (visits, "mobile")
    assert (sports.engagement.depth, device.share) == pytest.approx((depth, mobile), abs=1e-4)
    assert sports.top_articles[0].visits >= sports.top_articles[-1].visits >= 10
    assert sum(segment.visits for segment in summary.segments) == summary.visits
    stored = msgspec.json.encode(results["2026-03"].about).decode()
    assert not any(f'"{visit}"' in stored for visit in truth["visit_id"][::20])


def test_drifting_interests_rise_above_the_noise(year):
    drift = year[1]["2026-01"].summary("history", HistorySummary).drift
    assert {(curve.population, curve.breakdown) for curve in drift.curves} == {
        (population, breakdown)
        for population in ("overall", "returning")
        for breakdown in ("all", "device", "city")
    }
    next_month, half_year = drift.curves[0].points[0], drift.curves[0].points[5]
    assert half_year.divergence > 3 * next_month.divergence > 3 * next_month.noise


def test_one_source_has_segments_and_a_history_of_its_own(year):
    results = run(year[0], "2026-03", source="twitter")
    assert "source" not in results.summary("segments", SegmentsSummary).columns
    assert results.summary("history", HistorySummary).periods == ["2026-03"]


def test_the_papers_method_goes_through_the_same_stages(year):
    summary = run(year[0], "2026-W10", method="paper").summary("segments", SegmentsSummary)
    assert summary.method == "paper"
    assert len({segment.name for segment in summary.segments}) == len(summary.segments) > 1
    assert sum(segment.visits for segment in summary.segments) == summary.visits


def test_small_months_have_one_segment_and_exact_return_rates(tmp_path):
    store = open_store(tmp_path, Settings(), create=True)
    for month, readers in (3, range(20)), (5, range(15, 25)):
        add(store, *(view(f"v{month}-{n}", f"2026-0{month}-10T12:00", reader_id=f"r{n}") for n in readers))
    add(store, *(view(f"anonymous{n}") for n in range(10)))
    summary = run(store, "2026-03").summary("segments", SegmentsSummary)
    assert (summary.structure.verdict, summary.map, summary.engagement.conversions) == ("too_few", [], None)
    history = run(store, "2026-05").summary("history", HistorySummary)
    assert [(segment.name, len(segment.appearances)) for segment in history.segments] == [("All readers", 2)]
    assert [(rate.gap, rate.share, rate.readers) for rate in history.drift.return_rates] == [(2, 0.25, 20)]
    assert history.drift.identified_share == 0.75


def test_a_single_visit_gets_a_label_and_no_breakdown(tmp_path):
    store = open_store(tmp_path, Settings(), create=True)
    add(store, view())
    (segment,) = run(store, "2026-03").summary("segments", SegmentsSummary).segments
    assert (segment.visits, segment.profile, segment.top_articles, segment.engagement.depth) == (
        1,
        [],
        [],
        None,
    )
