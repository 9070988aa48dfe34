"""Reads the words and dates in a frame of articles."""

import pandas as pd

from newstrail_core.errors import UserError
from newstrail_core.markup import plain_text


def text_column(articles: pd.DataFrame, name: str) -> pd.Series:
    """The column as trimmed text, empty where it is missing."""
    return articles.reindex(columns=[name])[name].astype("str").fillna("").str.strip()


def words_column(articles: pd.DataFrame, name: str) -> pd.Series:
    """Like `text_column`, with any HTML reduced to its words."""
    texts = text_column(articles, name)
    marked = texts.str.contains("[<&]").to_numpy()
    if marked.any():
        texts[marked] = [plain_text(text) or "" for text in texts[marked]]
    return texts


def require_words(articles: pd.DataFrame) -> None:
    """Refuses a frame that has nothing to read."""
    if "title" not in articles and "text" not in articles:
        raise UserError("The articles have neither a `title` nor a `text` column: give them at least one.")


def full_texts(articles: pd.DataFrame) -> pd.Series:
    """Each article's headline, a line break and its text; either may be missing."""
    require_words(articles)
    return (words_column(articles, "title") + "\n" + words_column(articles, "text")).str.strip()


def publication_times(articles: pd.DataFrame) -> pd.Series:
    """Naive UTC, missing where there is none."""
    written = articles.reindex(columns=["published_at"])["published_at"]
    try:
        return pd.to_datetime(written, utc=True, format="ISO8601").dt.tz_localize(None).dt.as_unit("us")
    except ValueError:
        raise UserError("`published_at` must hold datetimes, or dates written like 2027-01-31.") from None
