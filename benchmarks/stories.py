"""From texts to story chains with nothing cached, against sentence-transformers and scikit-learn."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import NEWSTRAIL, PUBLIC_DATA, Cost, measure, print_table
from newstrail_analytics.content.model_files import find_model
from newstrail_analytics.stories.evaluation import score_chains
from newstrail_core.settings.model_settings import ENGLISH_SENTENCES

PUBLIC_FILES = {"energy-news.csv": "story", "hlgd-dev.csv": "storyline", "uci-headlines.csv": "story"}
BASELINE = Path(__file__).with_name("stories_baseline.py")


def synthetic_articles(count: int) -> pd.DataFrame:
    """A month of 400-word articles: mostly one-offs and short chains, and a few long ones.

    Four words in five follow Zipf's law over the model's English words; the rest are the chain's own.
    """
    tokenizer = json.loads(find_model(ENGLISH_SENTENCES, "sentences", print).tokenizer.read_bytes())
    words = np.array([word for word in tokenizer["model"]["vocab"] if word.isascii() and word.isalpha()])
    random = np.random.default_rng(0)
    chains = np.repeat(np.arange(count), random.zipf(2.3, count).clip(max=500))[:count]
    own_words = random.integers(1000, len(words), (count, 20))
    starts = random.uniform(0, 30, count)
    texts = []
    for chain in chains:
        common = (len(words) ** random.random(400)).astype(int)
        chosen = np.where(random.random(400) < 0.2, random.choice(own_words[chain], 400), common)
        texts.append(" ".join(words[chosen].tolist()))
    days = pd.to_timedelta(starts[chains] + random.exponential(1, count), unit="D").round("s")
    columns = {
        "article_id": np.arange(count),
        "title": [" ".join(words[random.choice(own_words[chain], 8, replace=False)]) for chain in chains],
        "text": texts,
        "published_at": pd.Timestamp("2027-01-01") + days,
        "gold": chains,
    }
    return pd.DataFrame(columns)


def run_newstrail(file: Path, level: str, out: Path) -> Cost:
    with tempfile.TemporaryDirectory() as cache:
        options = "--out", out, "--level", level, "--language", "en"
        return measure(*NEWSTRAIL, "stories", file, *options, env={"NEWSTRAIL_CACHE": cache})


def bcubed(file: Path, out: Path) -> float:
    return score_chains(pd.read_csv(file, usecols=["gold"])["gold"], pd.read_csv(out)["story_id"])["bcubed"]


def compare(files: dict[Path, str], python: str | None, out: Path) -> None:
    rows = []
    for file, level in files.items():
        ours = run_newstrail(file, level, out)
        row = [file.name, len(pd.read_csv(out)), ours.seconds, round(ours.peak_mb), bcubed(file, out)]
        if python:
            theirs = measure(python, BASELINE, file, out, env={"HF_HUB_OFFLINE": "1"})
            ratio = f"{theirs.seconds / ours.seconds:.1f}x"
            row += [theirs.seconds, round(theirs.peak_mb), bcubed(file, out), ratio]
        rows.append(row)
    header = ["File", "Articles", "Seconds", "Peak MB", "B-cubed"]
    print_table(header + ["Baseline seconds", "MB", "B-cubed", "Speed-up"] * bool(python), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline-python", help="a Python with sentence-transformers and pandas")
    parser.add_argument("--articles", type=int, default=1000, help="the size of the synthetic file")
    parser.add_argument("--large", action="store_true", help="also 100,000 articles, without the baseline")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        synthetic, out = Path(folder, "synthetic.csv"), Path(folder, "out.csv")
        synthetic_articles(options.articles).to_csv(synthetic, index=False)
        public = {PUBLIC_DATA / "stories" / name: level for name, level in PUBLIC_FILES.items()}
        files = {file: level for file, level in public.items() if file.exists()} | {synthetic: "story"}
        if options.baseline_python:  # downloads its model, which is not timed
            load = f"import sentence_transformers as s; s.SentenceTransformer({ENGLISH_SENTENCES!r})"
            measure(options.baseline_python, "-c", load)
        compare(files, options.baseline_python, out)
        if options.large:
            synthetic_articles(100_000).to_csv(synthetic, index=False)
            compare({synthetic: "story"}, None, out)


if __name__ == "__main__":
    main()
