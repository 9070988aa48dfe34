import json

import pandas as pd
import pytest

import newstrail
from benchmarks.backtest import WEEK, build

PLUG_IN = """
from newstrail import Recommender

class Oldest(Recommender):
    def recommend(self, moment, count):
        return moment.articles.published.argsort()
"""


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    data = tmp_path_factory.mktemp("backtest") / "data"
    build(data, views=30_000, history_days=2, articles_per_month=3000)
    return data


def test_the_command_scores_the_built_ins_and_a_plug_in(cli, simulated, tmp_path):
    (tmp_path / "mine.py").write_text(PLUG_IN)
    options = ["--recommender", "mine.py", "--chart", "dial.svg", "--moments", 1500, "--data", simulated]
    done = cli("backtest", WEEK.name, "--json", *options)
    scores = {each["recommender"]: each for each in json.loads(done.stdout)}
    assert list(scores) == ["popular", "latest", "transitions", "personal", "revisiting", "Oldest"]
    assert scores["revisiting"]["intervals"]["mrr_gain"][0] > 0
    assert scores["Oldest"]["hit_rate"] < 0.05
    assert scores["popular"]["fragmentation"] < scores["personal"]["fragmentation"]
    assert scores["personal"]["diversity"][0]["estimate"]["value"] > 0
    assert "an experiment to decide" in done.stderr
    assert "What common ground costs" in (tmp_path / "dial.svg").read_text()


def test_mistakes_name_their_fix(cli, simulated, tmp_path):
    (tmp_path / "empty.py").touch()
    assert "subclass" in cli("backtest", WEEK.name, "--recommender", "empty.py", code=2).stderr
    with pytest.raises(newstrail.UserError, match="nothing to foretell"):
        newstrail.backtest("2020-01", simulated)
    with pytest.raises(newstrail.UserError, match="choose from popular"):
        newstrail.backtest(WEEK.name, simulated, rerank="best")


def test_history_counts_and_a_later_category_does_not(tmp_path):
    """On Sunday `a` and `b` are both news. From Tuesday most visits call `b` sport, and `c` appears."""
    visits = [("03", "a", "news"), ("03", "b", "news"), ("04", "a", "news"), ("04", "b", "news")]
    visits += [(day, article, "sport") for day in ("05", "06", "07") for article in "bc"]
    events = pd.DataFrame(visits, columns=["visit_id", "article_id", "article_category"])
    events["time"] = [f"2021-01-{day}T10:{minute:02}:00Z" for minute, (day, _, _) in enumerate(visits)]
    events.to_csv(tmp_path / "events.csv", index=False)
    newstrail.import_events(tmp_path / "events.csv", data=tmp_path / "data", site="news.example")

    class Spy(newstrail.Recommender):
        told = []

        def recommend(self, moment, count):
            self.told.append(dict(zip(moment.articles.id, moment.articles.category, strict=True)))
            return []

    result = newstrail.backtest("2021-W01", tmp_path / "data", recommenders={"spy": Spy()})
    assert Spy.told[:3] == [{"a": 0}, {"a": 0, "b": 0}, {"a": 0, "b": 0}]
    assert Spy.told[3] == {"a": 0, "b": 0, "c": 1}
    assert [each.moments for each in result.scores] == [4] * 6
    assert (result.scores[-1].hit_rate, result.scores[-1].fragmentation) == (0, None)


def test_on_a_real_site_the_best_built_in_beats_popular(public_data, tmp_path):
    events = pd.read_csv(public_data("readers/deskdrop-events.csv.gz"))
    events[events["time"].between("2016-07", "2016-09")].to_csv(tmp_path / "events.csv", index=False)
    newstrail.import_events(tmp_path / "events.csv", data=tmp_path / "data", site="desk.example")
    popular, *others = newstrail.backtest("2016-08", tmp_path / "data").scores
    assert max(each.mrr for each in others) >= 1.25 * popular.mrr
