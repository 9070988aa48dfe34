"""Articles as the chain finder sees them: meaning, words and time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from newstrail_analytics.content.article_words import (
    full_texts,
    publication_times,
    require_words,
    text_column,
    words_column,
)
from newstrail_analytics.content.sentences import SentenceModel
from newstrail_analytics.content.words import WordWeights, weigh_words
from newstrail_analytics.stories.article_groups import Groups
from newstrail_core.errors import UserError

READ_CHARACTERS = 3000
"""Of a text. Its end is background and boilerplate, and a long text should cost no more than a usual one."""
TITLE_CHARACTERS = 300
"""Three times a long headline: more is a text in the wrong column."""


def excerpts(articles: pd.DataFrame) -> pd.DataFrame:
    """The columns that chains rest on, tidied, for each row of `articles`."""
    require_words(articles)
    ids = text_column(articles, "article_id")
    if (ids == "").any():
        raise UserError(f"Row {(ids == '').argmax() + 1} of the articles has no `article_id`: give it one.")
    columns = {
        "article_id": ids,
        "title": words_column(articles, "title").str[:TITLE_CHARACTERS].str.strip(),
        "text": words_column(articles, "text").str[:READ_CHARACTERS].str.strip(),
        "published_at": publication_times(articles),
    }
    return pd.DataFrame({name: column.array for name, column in columns.items()})


@dataclass(frozen=True)
class Corpus:
    """A row for each article, in each of the three."""

    meaning: np.ndarray
    """Unit rows, or no columns where there is no sentence model."""
    words: WordWeights
    days: np.ndarray

    @classmethod
    def read(cls, articles: pd.DataFrame, model: SentenceModel | None) -> Self:
        """`articles` are `excerpts`. A headline's words count twice."""
        texts = full_texts(articles)
        words = weigh_words((articles["title"] + "\n" + texts).tolist())
        meaning = model.embed(texts.tolist()) if model else np.empty((len(texts), 0), np.float32)
        meaning[np.diff(words.tf_idf.indptr) == 0] = 0  # having nothing to say is no likeness
        days = (articles["published_at"] - articles["published_at"].min()) / pd.Timedelta(days=1)
        return cls(meaning, words, days.to_numpy(float))

    def groups(self, meaning_share: float, background_quantile: float) -> Groups:
        """A group for each article. Their dot products blend the cosines of meaning and of words."""
        meaning = self.meaning * np.float32(meaning_share**0.5)
        words = self.words.unit_rows() * np.float32((1 - meaning_share) ** 0.5)
        return Groups.of_articles(meaning, words, self.days, background_quantile)
