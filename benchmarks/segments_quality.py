"""Scores ways to segment: do two samples give the same segments, and do those describe unseen visits?"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, PowerTransformer

from benchmarks.realism import portal

Method = Callable[[pd.DataFrame], Callable[[pd.DataFrame], np.ndarray]]
"""Fits on visits, and returns what labels others."""

LARGEST_PART = 5000
WEEKDAYS = np.array(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"])


@dataclass(frozen=True)
class Score:
    segments: float
    agreement: float
    bits: float


def score(method: Method, visits: pd.DataFrame, shuffle: int) -> Score:
    """Fits on each of two disjoint thirds, and judges both fits on the last."""
    size = min(LARGEST_PART, len(visits) // 3)
    visits = visits.sample(frac=1, random_state=shuffle).head(3 * size).reset_index(drop=True)
    binned = visits.apply(lambda column: _eighths(column) if column.dtype.kind in "if" else column)
    unseen = visits.index[2 * size :]
    labellings, bits = [], []
    for fitted in visits.index[:size], visits.index[size : 2 * size]:
        labels = pd.Series(method(visits.loc[fitted])(visits))
        labellings.append(labels)
        with_segments, without = (_bits(binned, groups[fitted], unseen) for groups in (labels, labels * 0))
        bits.append(with_segments - without)
    agreement = adjusted_mutual_info_score(*(labels[unseen] for labels in labellings))
    return Score(float(np.mean([labels.nunique() for labels in labellings])), agreement, float(np.mean(bits)))


def k_means(segments: int) -> Method:
    """On one-hot categories, and numbers made normal and scaled to weigh about as much."""

    def fit(visits: pd.DataFrame) -> Callable[[pd.DataFrame], np.ndarray]:
        numeric = visits.select_dtypes("number").columns
        vectors = make_column_transformer(
            (make_pipeline(PowerTransformer(), FunctionTransformer(lambda values: values / 2)), numeric),
            remainder=OneHotEncoder(handle_unknown="ignore"),
        )
        return make_pipeline(vectors, KMeans(segments, n_init=10, random_state=0)).fit(visits).predict

    return fit


def portal_visits(count: int, seed: int) -> pd.DataFrame:
    """Visits to articles of the simulated site, set up as a national portal."""
    simulation = portal(2 * count, seed, articles_per_month=6000)
    visits = simulation.visits(simulation.periods[0]).query("depth > 0").sample(count, random_state=seed)
    return visits.drop(columns=["visit_id", "reader_id", "day", "channel", "reader_type"])


def news_visits(count: int, seed: int) -> pd.DataFrame:
    """Weak structure and no reader types: columns are linked only by office hours and by the articles."""
    rng = np.random.default_rng(seed)
    days, categories, articles, regions, referrers = 16, 300, 2500, 27, 7
    rhythm = 1.2 - np.cos((np.arange(24) - 3) * np.pi / 12)

    def moments(first_day: int, size: int) -> np.ndarray:
        hours = rng.choice(24, size, p=rhythm / rhythm.sum())
        return rng.integers(first_day, days, size) * 24 + hours + rng.random(size)

    def pick(log_odds: np.ndarray) -> np.ndarray:
        return (log_odds + rng.gumbel(size=log_odds.shape)).argmax(1)

    category = pick(np.tile(-np.log(np.arange(1, categories + 1)), (articles, 1)))
    published, appeal = moments(-6, articles), rng.normal(0, 1.5, articles)
    lifetime = np.exp(rng.normal(1.9, 0.5, categories)[category] + rng.normal(0, 0.4, articles))
    time = moments(0, count)
    hour, weekday = time.astype(int) % 24, time.astype(int) // 24 % 7
    at_work = (weekday < 5) & (hour >= 8) & (hour < 18)
    device = pick(np.column_stack([np.zeros(count), 1.1 * at_work - 1.1, np.full(count, -2.8)]))
    taste = appeal + rng.normal(0, 0.4, (3, categories))[:, category]

    def read(rows: np.ndarray) -> np.ndarray:
        age = (time[rows, None] - published).clip(0)
        freshness = np.logaddexp(-age / lifetime, -4.6 - age / 200)
        return pick(np.where(age > 0, freshness + taste[device[rows]], -np.inf))

    article = np.concatenate([read(rows) for rows in np.array_split(np.arange(count), count // 1000 + 1)])
    shared = rng.normal(0, 0.6, (3, referrers))[device] + rng.normal(0, 0.5, (articles, referrers))[article]
    referrer = pick(shared - 0.55 * np.arange(referrers))
    home = rng.integers(0, 3 * regions, categories)[category[article]]  # a third of categories are local
    region = pick(2.5 * (home[:, None] == np.arange(regions)) - 1.1 * np.log(np.arange(1, regions + 1)))
    return pd.DataFrame(
        {
            "hour": hour,
            "weekday": WEEKDAYS[weekday],
            "depth": rng.geometric(0.6 - 0.08 * (device == 1)),
            "article_age_hours": (time - published[article]).round(1),
            "device": np.array(["mobile", "desktop", "tablet"])[device],
            "region": [f"Region {number}" for number in region],
            "referrer": [f"Referrer {number}" for number in referrer],
            "category": [f"Category {number}" for number in category[article]],
        }
    )


def _eighths(numbers: pd.Series) -> pd.Series:
    return np.ceil(numbers.rank(pct=True, method="min") * 8)


def _bits(binned: pd.DataFrame, groups: pd.Series, unseen: pd.Index) -> float:
    """Mean log-likelihood of the unseen visits, as a mixture of the groups with independent columns."""
    total = np.log2(groups.value_counts(normalize=True).sort_index().to_numpy())[:, None]
    for _, values in binned.items():
        counts = (
            pd.crosstab(groups, values[groups.index]).reindex(columns=values.unique(), fill_value=0) + 0.1
        )
        total = total + np.log2(counts.div(counts.sum(axis=1), axis=0)[values[unseen]].to_numpy())
    return float(np.logaddexp2.reduce(total, axis=0).mean())
