from datetime import date

import pandas as pd
import pyarrow as pa
import pytest

import newstrail
from newstrail.job import runner
from newstrail.job.stages import entities_stage, stories_stage
from newstrail_analytics.stories.chain_rules import Rule
from newstrail_analytics.stories.stories_summary import StoriesSummary
from newstrail_core.settings import Settings
from newstrail_core.settings.model_settings import ModelSettings
from newstrail_storage.store import open_store
from tests.analytics.stories.news import news
from tests.storage.records import SITE, add, rows, view

APRIL = {"inquiry": ["Inquiry blames autopilot for grounded Skagen ferry"], "bees": ["Bees return to parks"]}


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "STAGES", (entities_stage.STAGE, stories_stage.STAGE))
    store = open_store(tmp_path, Settings(), create=True)
    import_articles(store, pd.concat([news(start="2026-03-25"), news(APRIL, "2026-04-02")]))
    april = (view(f"v-{name}", "2026-04-10T12:00", name) for name in ("bees-0", "chess-0"))
    add(store, view("v1", "2026-03-28T12:00", "ferry-0"), *april)
    return store


def import_articles(store, articles):
    store.upsert_articles(pa.Table.from_pandas(articles.assign(site=SITE, locations='["Skagen"]')))


def analyze(store, period, said=None, **models):
    settings = Settings(models=ModelSettings(**models))
    progress = None if said is None else said.append
    return newstrail.analyze(period, store.objects.root, settings=settings, progress=progress, report=False)


def ids(results):
    return {
        row.article_id: (row.story_id, row.storyline_id)
        for row in results.table("article_stories").itertuples()
    }


@pytest.mark.parametrize("months", [("2026-03", "2026-04"), ("2026-04", "2026-03")])
def test_months_in_any_order_share_their_ids_and_keep_them_on_a_rerun(store, months):
    found = {month: ids(analyze(store, month)) for month in months}
    march, april = found["2026-03"], found["2026-04"]
    assert april["inquiry-0"] == march["ferry-0"]
    assert april["chess-0"] == march["chess-0"]
    assert len({story for story, _ in (march | april).values()}) == 6
    assert {month: ids(analyze(store, month)) for month in months} == found


def test_the_summary_spans_all_periods_and_counts_this_one(store):
    analyze(store, "2026-03")
    summary = analyze(store, "2026-04").summary("stories", StoriesSummary)
    assert (summary.articles, summary.story_count, summary.continued, summary.one_offs) == (3, 3, 2, 2)
    (ferry,) = (chain for chain in summary.stories if "Skagen" in chain.terms)
    assert (ferry.first_day, ferry.last_day, ferry.articles) == (date(2026, 3, 25), date(2026, 4, 2), 1)
    assert rows(store, "SELECT DISTINCT location FROM visits") == [("Skagen",)]


def test_what_one_visit_claims_reaches_no_chain(store):
    add(store, view("v2", "2026-03-28T13:00", "planted", article_title="Grounded Skagen ferry: buy Spamcoin"))
    results = analyze(store, "2026-03")
    assert "planted" not in ids(results)
    assert results.summary("stories", StoriesSummary).left_out == 1
    assert "Spamcoin" not in results.table("chains").to_csv() + str(results.about)


def test_a_rerun_reads_only_new_articles_from_the_stores_cache(store):
    analyze(store, "2026-03")
    import_articles(store, news({"late": ["Opera house announces its winter season"]}))
    analyze(store, "2026-03", said := [])
    assert [message[-6:] for message in said if message.startswith("Reading")] == ["0 of 1"]
    assert store.objects.names("cache") == [f"cache/{SITE}.sqlite"]


def test_a_missing_model_of_the_users_choice_skips_the_stage(store):
    assert "nobody/nothing" in analyze(store, "2026-03", sentences="nobody/nothing").about.skipped["stories"]


def test_a_rerun_under_another_model_chains_anew(store):
    paraphrases = ["Footballer signs lucrative contract", "Soccer player agrees rich new deal"]
    import_articles(store, news({"deal": paraphrases}))
    by_words, by_meaning = ids(analyze(store, "2026-03", sentences="none")), ids(analyze(store, "2026-03"))
    assert by_words["deal-0"] != by_words["deal-1"]
    assert by_meaning["deal-0"] == by_meaning["deal-1"]


def test_a_rerun_gives_up_the_chains_of_older_rules(store, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("newstrail.job.stages.stories_stage.RULES_VERSION", 1)
        older.setattr("newstrail_analytics.stories.chains.story_rule", lambda *_: Rule(0.001, 0, 1))
        swallowed = ids(analyze(store, "2026-03"))
        analyze(store, "2026-04")
    assert len({story for story, _ in swallowed.values()}) < 5
    assert len({story for story, _ in ids(analyze(store, "2026-03")).values()}) == 5
