"""What the readers of articles yield."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from newstrail_importers.articles.article_fields import USUAL_NAMES, Article
from newstrail_importers.tables.column_matching import Columns
from newstrail_importers.tables.nested import objects_table


class Batch(NamedTuple):
    articles: pa.Table
    """With some of the columns in `USUAL_NAMES`."""
    cursor: str | None = None
    """Where the next import of this source can begin, once these are stored."""


def batch_of(articles: Sequence[Article], cursor: str | None = None) -> Batch:
    return Batch(objects_table(articles, Columns(USUAL_NAMES, others=False)), cursor)
