"""What may be concluded from a scorecard's sums, which are often few."""

import numpy as np
import pandas as pd

FEWEST_ARTICLES = 5
"""Fewer are left unranked."""
PRIOR_ARTICLES = 5
"""Demand is taken with this many ordinary articles, which draws a small sample towards the site's."""
CLEAR_DEMAND = 1.3
"""A smaller difference is no reason to change what is commissioned."""
PRIOR_RETURNS = 10
FEWEST_NEW_READERS = 30
CLEAR_LIFT = 1.15
STANDARD_ERRORS = 3
"""There are many cards, so the usual two would too often be luck."""


def judge_scorecards(sums: pd.DataFrame) -> pd.DataFrame:
    """Adds `demand`, `supply`, `return_lift` and `return_verdict` to the rows of `scorecard_sums.sql`."""
    demand, supply = _supply(sums)
    lift, verdict = _return(sums)
    judged = sums.assign(demand=demand, supply=supply, return_lift=lift, return_verdict=verdict)
    return judged.drop(columns=["mean_demand", "demand_spread"])


def _supply(sums: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """A verdict needs the new articles and the shares of all reading to agree."""
    articles, mean = sums["articles"], sums["mean_demand"]
    demand = ((articles * mean + PRIOR_ARTICLES) / (articles + PRIOR_ARTICLES)).where(
        articles >= FEWEST_ARTICLES
    )
    # Views have a long tail, so a few articles without a hit seem too sure by their own spread.
    own, freedom = sums["demand_spread"].fillna(0) ** 2, (articles - 1).clip(lower=0)
    variance = own.clip(lower=((own * freedom).sum() + PRIOR_ARTICLES) / (freedom.sum() + PRIOR_ARTICLES))
    sure = (mean - 1).abs() > STANDARD_ERRORS * np.sqrt(variance / articles)
    ratio = sums["reading_share"] / sums["output_share"]
    under = sure & (demand >= CLEAR_DEMAND) & (ratio >= CLEAR_DEMAND)
    over = sure & (demand <= 1 / CLEAR_DEMAND) & (ratio <= 1 / CLEAR_DEMAND)
    return demand, _either(under, "under", over, "over")


def _return(sums: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    readers, returned, expected = (
        sums[column].astype(float) for column in ("new_readers", "returned", "expected_returns")
    )
    lift = ((returned + PRIOR_RETURNS) / (expected + PRIOR_RETURNS)).where(readers >= FEWEST_NEW_READERS)
    # The rate that it is compared with is a sample too, and the surer the more new readers the others have.
    others = (readers.groupby(sums["level"]).transform("sum") - readers).clip(lower=FEWEST_NEW_READERS)
    variance = (expected * (1 - expected / readers)).clip(lower=1) * (1 + readers / others)
    sure = (returned - expected).abs() > STANDARD_ERRORS * np.sqrt(variance)
    return lift, _either(sure & (lift >= CLEAR_LIFT), "more", sure & (lift <= 1 / CLEAR_LIFT), "less")


def _either(high: pd.Series, high_code: str, low: pd.Series, low_code: str) -> pd.Series:
    return pd.Series(pd.NA, high.index, dtype="string").mask(high, high_code).mask(low, low_code)
