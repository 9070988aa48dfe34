"""How hard the simulated site is, beside two weeks of a real national news portal.

python -m benchmarks.realism [--visits 600000] [--seed 0]
"""

import argparse
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.metrics import mutual_info_score, roc_auc_score

from newstrail.demo.simulation import Simulation

FIRST_DAY = date(2026, 9, 7)
PORTAL = {
    "readers who come once": "0.43",
    "visits by the top 5% of readers": "0.23",
    "readers back the next week": "0.55",
    "AUC of RFV for that return": "0.71",
    "clicks on the top ten categories": "0.54",
    "the day's top category, least": "0.08",
    "the day's top category, most": "0.33",
    "categories that led a day": "6",
    "clicks on the top 100 articles": "0.39",
    "median age of a click, hours": "8",
    "90th percentile of age, hours": "25",
    "quietest day over busiest": "under 0.5",
    "bits that device and source tell of a category": "0.06",
    "next article in the last hour's top ten": "0.51",
    "the same with transitions": "0.57",
}


def portal(visits_per_month: int, seed: int, articles_per_month: int = 88_000) -> Simulation:
    """A site with the real portal's number of articles and categories."""
    return Simulation("2026-09", 1, visits_per_month, articles_per_month, seed, categories=200)


def measure(simulation: Simulation) -> dict[str, float]:
    """The figures of `PORTAL`, over two weeks."""
    events = pa.concat_tables(simulation.day(FIRST_DAY + timedelta(n)).events for n in range(14))
    columns = ["type", "reason", "time", "visit_id", "reader_id", "article_id", "device", "source"]
    clicks = events.select(columns).to_pandas().query("type == 'pageview' and reason.isna()")
    articles = simulation.articles.select(["article_id", "category", "published_at"]).to_pandas()
    clicks = clicks.astype({"article_id": str}).merge(articles).assign(day=lambda c: c["time"].dt.floor("D"))
    values = [*_loyalty(clicks), *_news_cycle(clicks), *_next_article(clicks)]
    return dict(zip(PORTAL, values, strict=True))


def _loyalty(clicks: pd.DataFrame) -> list[float]:
    known = clicks.dropna(subset="reader_id").astype({"reader_id": str})
    visits = known.groupby("reader_id")["visit_id"].nunique().sort_values(ascending=False)
    midway = pd.Timestamp(FIRST_DAY + timedelta(7))
    first = known[known["day"] < midway].groupby("reader_id")["day"].agg(["max", "nunique", "size"])
    back = first.index.isin(known["reader_id"][known["day"] >= midway])
    rfv = first["nunique"] * np.sqrt(first["size"]) / (midway - first["max"]).dt.days
    top = visits.head(len(visits) // 20).sum() / visits.sum()
    return [(visits == 1).mean(), top, back.mean(), roc_auc_score(back, rfv)]


def _news_cycle(clicks: pd.DataFrame) -> list[float]:
    daily = pd.crosstab(clicks["day"], clicks["category"], normalize="index")
    age = (clicks["time"] - clicks["published_at"]) / pd.Timedelta(hours=1)
    visits = clicks.groupby("day")["visit_id"].nunique()
    way_in = clicks.groupby(["device", "source"]).ngroup()
    category = pd.factorize(clicks["category"])[0]
    by_chance = mutual_info_score(np.random.default_rng(0).permutation(way_in), category)
    return [
        clicks["category"].value_counts(normalize=True).head(10).sum(),
        daily.max(axis=1).min(),
        daily.max(axis=1).max(),
        daily.idxmax(axis=1).nunique(),
        clicks["article_id"].value_counts(normalize=True).head(100).sum(),
        age.median(),
        age.quantile(0.9),
        visits.min() / visits.max(),
        (mutual_info_score(way_in, category) - by_chance) / np.log(2),
    ]


def _next_article(clicks: pd.DataFrame) -> list[float]:
    """Hit rates of ten recommendations, in every seventh hour, from the hour before."""
    clicks = clicks.assign(article=pd.factorize(clicks["article_id"])[0], hour=clicks["time"].dt.floor("h"))
    clicks["before"] = clicks.groupby("visit_id")["article"].shift()
    hours = [rows for _, rows in clicks.groupby("hour")]
    hits = []
    for past, now in zip(hours[::7], hours[1::7], strict=False):
        popular = past["article"].value_counts(normalize=True)
        moves = pd.crosstab(past["before"], past["article"]).reindex(columns=popular.index, fill_value=0)
        for current, following in now.groupby("before")["article"]:
            blend = 60 * popular + (moves.loc[current] if current in moves.index else 0)
            tops = (scores.drop(current, errors="ignore").nlargest(10).index for scores in (popular, blend))
            hits.append(np.column_stack([following.isin(top) for top in tops]))
    return np.vstack(hits).mean(axis=0).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visits", type=int, default=600_000, help="in a month")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Figure | Real portal | Simulated |\n|---|---|---|")
    for figure, value in measure(portal(options.visits, options.seed)).items():
        print(f"| {figure} | {PORTAL[figure]} | {value:.2f} |")


if __name__ == "__main__":
    main()
