import numpy as np
import pandas as pd

from newstrail_analytics.readers.scorecard_verdicts import judge_scorecards


def judged(views, new_readers=None, returned=None):
    """`views` holds each card's articles' views. Everyone's new readers return three times in ten."""
    usual = np.concatenate(views).mean()
    sums = pd.DataFrame({"level": "author", "articles": [len(own) for own in views]})
    sums = sums.assign(
        mean_demand=[np.mean(own) / usual for own in views],
        demand_spread=[pd.Series(own).std() / usual for own in views],
        output_share=sums["articles"] / sums["articles"].sum(),
        reading_share=[sum(own) / usual / sums["articles"].sum() for own in views],
        new_readers=new_readers,
        returned=returned,
    )
    return judge_scorecards(sums.assign(expected_returns=0.3 * sums["new_readers"].astype(float)))


def test_authors_who_differ_by_chance_get_next_to_no_verdicts():
    rng = np.random.default_rng(0)
    views = [np.minimum(rng.lognormal(5, 1.5, size), 3000) for size in rng.integers(1, 80, 1000)]
    readers = rng.integers(5, 400, 1000)
    cards = judged(views, readers, rng.binomial(readers, 0.3))
    assert cards["supply"].notna().mean() < 0.01 and cards["return_verdict"].notna().mean() < 0.01


def test_small_samples_are_shrunk_or_unranked_and_clear_ones_are_named():
    views = [[100] * 400, [300] * 40, [20] * 40, [900] * 2, [5, 5, 5, 5, 2000]]
    cards = judged(views, [5000, 400, 400, 10, 30], [1500, 200, 60, 10, 13])
    assert list(cards["supply"].fillna("")) == ["", "under", "over", "", ""]
    assert list(cards["return_verdict"].fillna("")) == ["", "more", "less", "", ""]
    assert cards.loc[3, ["demand", "return_lift"]].isna().all()
    assert 1 < cards.loc[4, "return_lift"] < 13 / 9
