import pyarrow as pa
import pytest

from newstrail.job.stages import diversity_stage
from newstrail_analytics.diversity.diversity_summary import DiversitySummary
from tests.newstrail.job.impressions import at, run_stages, shown
from tests.storage.records import SITE, view

ARTICLES = pa.table(
    {
        "site": [SITE] * 4,
        "article_id": ["s1", "s2", "p1", "p2"],
        "category": ["Sport", "Sport", "Politics", "Politics"],
        "title": ["A wonderful win", "A terrible defeat", "The council meets", "The vote is on Monday"],
        "voices": ['["majority"]'] * 3 + ['["minority"]'],
    }
)


def trial(readers):
    """Everyone reads sport, is shown a list, and only then reads politics."""
    records = []
    for n in range(readers):
        records += shown(f"s{n}", 1, ["s2"], article="s1", variant="sport")
        records += shown(f"p{n}", 1, ["p2"], article="s1", variant="politics")
        records += [view(f"s{n}", at(2), "p1"), view(f"p{n}", at(2), "p1")]
    return records


def test_lists_are_compared_with_earlier_reading_and_the_pool(tmp_path, monkeypatch):
    summary = run_stages(tmp_path, monkeypatch, trial(5), ARTICLES).summary("diversity", DiversitySummary)
    politics, sport = ({m.name: m for m in profile.measures} for profile in summary.profiles)
    assert sport["calibration_topic"].estimate.value == 0
    assert politics["calibration_topic"].estimate.value == pytest.approx(0.99428, abs=1e-5)
    assert sport["activation"].in_lists > sport["activation"].in_pool > politics["activation"].in_lists
    assert (politics["alternative_voices"].in_lists, politics["alternative_voices"].in_pool) == (1, 0.25)
    assert "No article has text" in sport["calibration_complexity"].missing
    assert "viewpoints" in sport["representation_equal"].missing


def test_a_busy_widget_is_scored_on_a_sample_of_readers(tmp_path, monkeypatch):
    monkeypatch.setattr(diversity_stage, "SAMPLE_IMPRESSIONS", 110)
    summary = run_stages(tmp_path, monkeypatch, trial(200), ARTICLES).summary("diversity", DiversitySummary)
    assert "1 in 4" in summary.notes[0]
    assert 30 < summary.profiles[0].measures[0].estimate.readers < 70
