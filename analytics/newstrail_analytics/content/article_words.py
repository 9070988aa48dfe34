"""Reads the words and dates in a frame of articles."""

import pandas as pd

from newstrail_core.errors import UserError


def text_column(articles: pd.DataFrame, name: str) -> pd.Series:
    """The column as trimmed text, empty where it is missing."""
    return articles.reindex(columns=[name])[name].astype("str").fillna("").str.strip()


def require_words(articles: pd.DataFrame) -> None:
    if "title" not in articles and "text" not in articles:
        raise UserError("The articles have neither a `title` nor a `text` column: give them at least one.")


def full_texts(articles: pd.DataFrame) -> pd.Series:
    """Each article's headline, a line break and its text; either may be missing."""
    require_words(articles)
    return (text_column(articles, "title") + "\n" + text_column(articles, "text")).str.strip()


def publication_times(articles: pd.DataFrame) -> pd.Series:
    """Naive UTC, missing where there is none."""
    written = articles.reindex(columns=["published_at"])["published_at"]
    try:
        return pd.to_datetime(written, utc=True, format="ISO8601").dt.tz_localize(None).dt.as_unit("us")
    except ValueError:
        raise UserError("`published_at` must hold datetimes, or dates written like 2027-01-31.") from None
