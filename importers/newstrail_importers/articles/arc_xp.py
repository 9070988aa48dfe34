"""Stories in ANS, the format of Arc XP."""

from collections.abc import Iterator
from typing import Any

from newstrail_importers.articles.article_batch import Article, Skip
from newstrail_importers.articles.json_fields import field, keyword, objects, text, texts

MAX_NESTING = 20
"""Of lists and quotes within each other. Editors use two or three levels."""
_ENTITY_COLUMNS = {"person": "persons", "organization": "organizations", "location": "locations"}


def is_ans(record: dict[str, Any]) -> bool:
    """By its headlines, or by its type and version where it has none."""
    return isinstance(record.get("headlines"), dict) or (
        record.get("type") == "story" and "version" in record
    )


def ans_article(story: dict[str, Any]) -> Article | Skip:
    """Videos and galleries have pages of their own, and count as articles too."""
    if keyword(story, "type") not in ("story", "video", "gallery", ""):
        return "not articles"
    if field(story, "revision", "published") is False:
        return "not published"
    website = _website(story)
    entities = objects(story, "taxonomy", "named_entities")
    return {
        "article_id": story.get("_id"),
        "url": text(story, "website_url") or text(story, "canonical_url") or text(website, "website_url"),
        "title": text(story, "headlines", "basic"),
        "text": "".join(_paragraphs(objects(story, "content_elements")))
        or text(story, "description", "basic"),
        "category": _section(story, website),
        "author": [
            name
            for credit in objects(story, "credits", "by")
            if (name := text(credit, "name") or text(credit, "byline"))
        ],
        # `publish_date` moves with every correction, and editors move `display_date`.
        "published_at": text(story, "first_publish_date")
        or text(story, "display_date")
        or text(story, "publish_date"),
        "access": text(story, "content_restrictions", "content_code"),
        "tags": texts(objects(story, "taxonomy", "tags"), "text"),
    } | {
        column: texts([entity for entity in entities if entity.get("type") == kind], "name")
        for kind, column in _ENTITY_COLUMNS.items()
    }


def _website(story: dict[str, Any]) -> Any:
    """Its entry for the website that was asked for, or else for its canonical or only one."""
    websites = story.get("websites")
    if isinstance(websites, dict) and len(websites) == 1:
        return next(iter(websites.values()))
    return field(websites, text(story, "website") or text(story, "canonical_website") or "")


def _section(story: dict[str, Any], website: Any) -> str | None:
    """Sections were called sites before ANS 0.6. One that is only referred to has its path for an id."""
    taxonomy = story.get("taxonomy")
    sections = [
        *objects(website, "website_section"),
        *objects(taxonomy, "primary_section"),
        *objects(taxonomy, "primary_site"),
    ] or [*objects(taxonomy, "sections"), *objects(taxonomy, "sites")]
    paths = [path.strip("/") for section in sections if (path := text(section, "referent", "id"))]
    return next(iter(texts(sections, "name") + paths), None)


def _paragraphs(elements: list[dict[str, Any]], depth: int = 0) -> Iterator[str]:
    """The prose, as HTML, without images, embeds or links to other stories."""
    for element in elements:
        kind = element.get("type")
        if kind in ("text", "header", "blockquote") and (content := text(element, "content")):
            yield f"<p>{content}</p>"
        elif kind in ("list", "quote", "element_group") and depth < MAX_NESTING:
            yield from _paragraphs(
                objects(element, "items") + objects(element, "content_elements"), depth + 1
            )
