"""The columns of articles, and the names that publishers have for them."""

import pyarrow as pa
import pyarrow.compute as pc

from newstrail_importers.sources import Naming

LISTS = ("tags", "persons", "organizations", "locations", "viewpoints", "voices")
USUAL_NAMES: dict[str, tuple[str, ...]] = {
    "article_id": ("id", "post_id", "content_id"),
    "url": ("canonical_url", "link", "permalink", "web_url"),
    "title": ("headline", "post_title", "web_title"),
    "text": ("body", "content", "article_body", "post_content", "html", "content_html", "content_text"),
    "category": ("section", "categories", "category.name", "section.name", "article_section"),
    "author": ("byline", "columnist", "authors", "author.name", "byline.name", "creator"),
    "published_at": (
        *("first_published_at", "first_publish_date", "published", "date_published", "publish_date"),
        *("published_date", "publication_date", "pub_date", "post_date", "date"),
    ),
    "access": (),
    "teaser": (),
    "site": (),
    "status": ("post_status",),
    **dict.fromkeys(LISTS, ()),
    "tags": ("keywords",),
}
"""The first that a table has is taken."""
EXPECTED = ("url", "title", "text", "category", "author", "published_at")
"""The user is told which of these a source leaves empty."""


def named_columns(table: pa.Table, naming: Naming) -> pa.Table:
    """Under our names. In one collection, an author may be a name here and an object with a name there."""
    renamed = naming.renamed(table)
    for place, (ours, theirs) in enumerate(naming.sources(table.column_names).items()):
        if (inner := f"{theirs}.name") in table.column_names:
            names = pc.coalesce(table[inner].cast(pa.string()), table[theirs].cast(pa.string()))
            renamed = renamed.set_column(place, ours, names)
    return renamed
