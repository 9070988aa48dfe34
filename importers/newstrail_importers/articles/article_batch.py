"""What the readers of articles yield."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

import pyarrow as pa

from newstrail_importers.articles.article_columns import USUAL_NAMES
from newstrail_importers.tables.column_matching import Columns
from newstrail_importers.tables.nested import objects_table

BATCH_ARTICLES = 2000
"""Some 20 MB of HTML."""

Article = dict[str, Any]
"""Some of the fields in `USUAL_NAMES`, as the source writes them."""
Skip = Literal[
    "not published",
    "not articles",
    "robot checks",
    "error pages",
    "lists of headlines",
    "too long",
    "without article text",
]
"""Why an entry of a source gives no article."""


@dataclass(frozen=True)
class Batch:
    """Some articles of one source."""

    kind: str
    """The source's format, as the user is told it."""
    articles: pa.Table
    """With some of the columns in `USUAL_NAMES`."""
    skipped: Counter[str] = field(default_factory=Counter)
    cursor: str | None = None
    """Where the next import of this source can begin, once these are stored."""
    is_table: bool = False
    """Whether the user made it, and so can mend a value that cannot be read."""


def batch_of(kind: str, entries: Iterable[Article | Skip], cursor: str | None = None) -> Batch:
    """An empty text or list is a missing value."""
    articles, skipped = [], Counter[str]()
    for entry in entries:
        if isinstance(entry, str):
            skipped[entry] += 1
        else:
            articles.append({name: value for name, value in entry.items() if value not in (None, "", [])})
    return Batch(kind, objects_table(articles, Columns(USUAL_NAMES, others=False)), skipped, cursor)


def batches_of(kind: str, entries: Iterator[Article | Skip]) -> Iterator[Batch]:
    """For a source that is too large to hold at once."""
    while some := list(islice(entries, BATCH_ARTICLES)):
        yield batch_of(kind, some)
