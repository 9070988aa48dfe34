"""Gives chains their lasting ids, titles, spans and key terms."""

from itertools import count

import numpy as np
import pandas as pd
import xxhash
from scipy import sparse

from newstrail_analytics.stories.article_groups import best_per_row, membership, paired_dots, strongest
from newstrail_analytics.stories.corpus import Corpus
from newstrail_analytics.stories.stories_summary import Level

KEY_TERMS = 6
"""As many as fit on a line below a title."""
OPENING_CHARACTERS = 100
"""The length of a long headline."""
ID_PREFIXES = {"story": "s", "storyline": "l"}


def name_chains(
    level: Level, articles: pd.DataFrame, labels: np.ndarray, corpus: Corpus
) -> tuple[np.ndarray, pd.DataFrame]:
    """Each article's chain id, and a row for each chain, largest first."""
    ids = _chain_ids(labels, articles["article_id"], articles[f"{level}_id"], ID_PREFIXES[level])
    words = corpus.words.unit_rows()
    centres = membership(labels) @ words
    centres.sort_indices()
    typical = paired_dots(words, centres, labels) / np.bincount(labels)[labels]
    times = articles["published_at"].groupby(labels)
    columns = {
        "level": level,
        "id": ids,
        "title": _titles(articles, labels, typical),
        "terms": _key_terms(centres, corpus.words.spellings),
        "first_published": times.min(),
        "last_published": times.max(),
        "articles": np.bincount(labels),
    }
    return ids[labels], pd.DataFrame(columns).sort_values(["articles", "id"], ascending=[False, True])


def _chain_ids(labels: np.ndarray, article_ids: pd.Series, known: pd.Series, prefix: str) -> np.ndarray:
    """An id for each label: the `known` one of any of its articles, or else one made from its first."""
    ids = np.array(known.groupby(labels).first(), dtype=object)
    taken = set(known.dropna())
    for label, founder in enumerate(article_ids.groupby(labels).first().tolist()):
        if pd.isna(ids[label]):
            hashes = (xxhash.xxh3_64_hexdigest(founder.encode(), seed) for seed in count())
            ids[label] = next(new for digest in hashes if (new := f"{prefix}-{digest[:12]}") not in taken)
            taken.add(ids[label])
    return ids


def _titles(articles: pd.DataFrame, labels: np.ndarray, typical: np.ndarray) -> list[str]:
    """The most typical article's headline, the earliest on a tie; an opening if there is no headline."""
    headed = (articles["title"] != "").to_numpy()
    chosen = articles.iloc[best_per_row(labels, typical.round(4) + headed)]
    pairs = zip(chosen["title"].tolist(), chosen["text"].tolist(), strict=True)
    return [title or _opening(text) for title, text in pairs]


def _opening(text: str) -> str:
    line = text.partition("\n")[0].strip()
    return line if len(line) <= OPENING_CHARACTERS else line[:OPENING_CHARACTERS].rsplit(" ", 1)[0] + "…"


def _key_terms(centres: sparse.csr_array, spellings: np.ndarray) -> list[str]:
    top = strongest(centres, KEY_TERMS)
    return [", ".join(terms) for terms in np.split(spellings[top.indices], top.indptr[1:-1])]
