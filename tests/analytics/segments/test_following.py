import numpy as np
import pandas as pd

from newstrail_analytics.segments.refit_decision import new_fit_is_clearly_better
from newstrail_analytics.segments.segment_fitting import fit_segments


def fortnight(seed, linked="source"):
    """Fresh articles draw a share that swings with the news; the device goes with `linked` every day."""
    rng = np.random.default_rng(seed)
    day = rng.integers(14, size=3000)
    fresh, mobile = rng.random(3000) < rng.uniform(0.2, 0.8, 14)[day], rng.random(3000) < 0.5

    def following(cause):
        return np.where(cause ^ (rng.random(3000) < 0.1), "yes", "no")

    visits = pd.DataFrame(
        {
            "day": pd.Timestamp("2026-03-02") + pd.to_timedelta(day, "D"),
            "article_age_hours": np.where(fresh, 2, 40),
            "city": following(fresh),
            "device": np.where(mobile, "mobile", "desktop"),
            "source": following(mobile),
        }
    )
    if linked != "source":
        kind = rng.random(3000) < 0.5
        visits = visits.assign(source=following(kind), status=following(kind), campaign=following(kind))
    return visits.assign(weekday=visits["day"].dt.day_name())


def test_followed_segments_are_not_cut_where_the_news_swings_the_share():
    def cut_columns(**options):
        model = fit_segments(fortnight(0), n_segments=4, **options)
        return {trait.column for description in model.descriptions for trait in description.rule}

    assert "article_age_hours" in cut_columns()
    assert cut_columns(followed=True).isdisjoint({"article_age_hours", "city", "weekday"})


def test_a_definition_yields_only_when_the_audience_has_changed():
    def habits(*arguments):
        return fortnight(*arguments).drop(columns=["article_age_hours", "city"])

    kept = fit_segments(habits(0), followed=True)
    assert not new_fit_is_clearly_better(kept, habits(1), seed=0)
    assert new_fit_is_clearly_better(kept, habits(1, "status"), seed=0)
    assert not new_fit_is_clearly_better(kept, habits(1, "status").query("day < '2026-03-05'"), seed=0)
