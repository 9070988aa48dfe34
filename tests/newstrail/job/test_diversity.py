import pyarrow as pa
import pytest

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
    summary = run_stages(tmp_path, monkeypatch, trial(12), ARTICLES).summary("diversity", DiversitySummary)
    politics, sport = ({m.name: m for m in profile.measures} for profile in summary.profiles)
    assert sport["calibration_topic"].estimate.value == 0
    assert politics["calibration_topic"].estimate.value == pytest.approx(0.99428, abs=1e-5)
    assert sport["activation"].in_lists > sport["activation"].in_pool > politics["activation"].in_lists
    assert (politics["alternative_voices"].in_lists, politics["alternative_voices"].in_pool) == (1, 0.25)
    assert "No article has text" in str(sport["calibration_complexity"].missing)
    assert "viewpoints" in str(sport["representation_equal"].missing)
