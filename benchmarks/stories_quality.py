"""Scores the default story chains on public labelled news, and on harder cases made from it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.measure import PUBLIC_DATA, print_table
from newstrail_analytics.stories.chains import find_stories
from newstrail_analytics.stories.evaluation import score_chains
from newstrail_analytics.stories.thesis import Thesis
from newstrail_core.settings.model_settings import ModelSettings

Case = tuple[str, str, pd.DataFrame]
"""A name, the level that its labels are at, and its articles."""


def load(name: str) -> pd.DataFrame:
    articles = pd.read_csv(PUBLIC_DATA / "stories" / f"{name}.csv", dtype=str)
    return articles.assign(published_at=pd.to_datetime(articles["published_at"], format="ISO8601"))


def cases() -> Iterator[Case]:
    headlines, energy, hlgd = load("uci-headlines"), load("energy-news"), load("hlgd-dev")
    random = np.random.default_rng(0)
    story = pd.factorize(headlines["gold"])[0]
    rank = pd.Series(random.random(len(story))).groupby(story).rank()

    def spread(days: int) -> pd.DataFrame:
        offsets = random.uniform(0, days, story.max() + 1)[story] + random.exponential(1.5, len(story))
        return headlines.assign(published_at=pd.Timestamp("2020-01-01") + pd.to_timedelta(offsets, "D"))

    def uneven(articles: pd.DataFrame) -> pd.DataFrame:
        lengths = random.choice([200, 600, 10_000], len(articles))
        texts = [text[:length] for text, length in zip(articles["text"], lengths, strict=True)]
        return articles[["article_id", "gold"]].assign(text=texts)

    sizes = random.choice([1, 2, 4, 25], story.max() + 1, p=[0.55, 0.2, 0.15, 0.1])[story]
    front_page = load("front-page")
    yield "Front page", "story", front_page
    yield "Front page, headlines alone", "story", front_page.drop(columns="text")
    yield "Front page, the labelled weeks alone", "story", front_page.dropna(subset="gold")
    yield "UCI headlines", "story", headlines
    yield "UCI without dates", "story", headlines.drop(columns="published_at")
    yield "UCI, 8 a story, over three years", "story", spread(1100)[rank <= 8]
    yield "UCI, mostly one-offs, over a month", "story", spread(30)[rank <= sizes]
    yield "Energy news", "story", energy
    yield "Energy, headlines alone", "story", energy.drop(columns="text")
    yield "Energy, undated texts of uneven length", "story", uneven(energy)
    yield "Energy, six stories", "story", energy[energy["gold"].isin(energy["gold"].unique()[:6])]
    yield "HLGD", "storyline", hlgd
    yield "HLGD, texts of uneven length", "storyline", uneven(hlgd)


def main() -> None:
    rows = []
    for name, level, articles in cases():
        default, words = (
            find_stories(articles, models=ModelSettings(sentences=model)).articles[f"{level}_id"]
            for model in (None, "none")
        )
        measure = "bcubed" if level == "story" else "v_measure"
        found = default, words, Thesis(articles).labels("sbert-ahc")
        gold, labelled = articles["gold"].dropna(), articles["gold"].notna().to_numpy()
        scores = (f"{score_chains(gold, np.asarray(labels)[labelled])[measure]:.3f}" for labels in found)
        rows.append([name, len(articles), gold.nunique(), measure, *scores])
    print_table(["Case", "Articles", "Chains", "Measure", "Default", "Words alone", "sbert-ahc"], rows)


if __name__ == "__main__":
    main()
