"""The file that WordPress writes under Tools > Export (WXR), which Squarespace writes too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from newstrail_core.errors import UserError
from newstrail_importers.articles.article_batch import Article, Skip
from newstrail_importers.articles.wordpress_posts import chosen_categories, is_article_type, utc_or_local
from newstrail_importers.tables.input_files import line_blocks

_CONTENT = "{http://purl.org/rss/1.0/modules/content/}encoded"
_ESCAPED_BY_HAND = re.compile(rb"<(title|link)>[^<]+")
_STRAY_AMPERSAND = re.compile(rb"&(?!(amp|lt|gt|quot|apos|#\w+);)")
_CONTROL_CHARACTERS = bytes(set(range(32)) - set(b"\t\r\n"))
_CAPTION_OR_EMBED = re.compile(r"\[(caption|embed)\b[^\[]*\[/\1\]")
_SHORTCODE = re.compile(r"\[(/[a-z][\w-]*|[a-z][\w-]* +[\w-]+=[^\[\]]*|gallery|[a-z]+_\w+)\]")
"""Only what an editor's own brackets, as in [sic], never look like."""


def read_export(file: Path) -> Iterator[Article | Skip]:
    """An item at a time, since an export holds every comment and attachment of a site."""
    channel = _Channel()
    for element in _elements(file):
        name = etree.QName(element).localname
        if name == "item":
            yield channel.article(element)
            element.clear()
        elif name == "author":
            channel.authors[_text(element, "author_login")] = _text(element, "author_display_name")
        elif name == "category" and (term_id := _text(element, "term_id")):
            channel.categories[term_id] = _text(element, "cat_name")


def _elements(file: Path) -> Iterator[etree._Element]:
    """Exports are often no valid XML, for the control characters and ampersands that editors paste in."""
    tags = ("item", "{*}author", "{*}category")
    parser = etree.XMLPullParser(tag=tags, resolve_entities=False, huge_tree=True)
    try:
        for number, block in enumerate(line_blocks(file)):
            block = _ESCAPED_BY_HAND.sub(lambda found: _STRAY_AMPERSAND.sub(b"&amp;", found[0]), block)
            parser.feed((block if number else block.lstrip()).translate(None, _CONTROL_CHARACTERS))
            yield from (element for _, element in parser.read_events())
        parser.close()
    except etree.XMLSyntaxError as error:
        raise UserError(f"{file} is damaged or cut short ({error.msg}): export it again.") from None


@dataclass
class _Channel:
    """The names that an export lists before its items."""

    authors: dict[str, str] = field(default_factory=dict)
    """By login."""
    categories: dict[str, str] = field(default_factory=dict)
    """By term id."""

    def article(self, item: etree._Element) -> Article | Skip:
        def terms(domain: str) -> list[str]:
            return [term.text for term in item.iterfind(f"category[@domain='{domain}']") if term.text]

        post_type = _text(item, "post_type") or "post"
        if post_type == "page" or not (is_article_type(post_type) or terms("category")):
            return "not articles"
        if _text(item, "status") not in ("publish", ""):
            return "not published"
        meta = {_text(pair, "meta_key"): _text(pair, "meta_value") for pair in item.iterfind("{*}postmeta")}
        primary = self.categories.get(meta.get("_yoast_wpseo_primary_category", ""))
        logins = terms("author") or [_text(item, "creator")]
        is_protected = bool(_text(item, "post_password"))
        return {
            "article_id": _text(item, "post_id"),
            "url": item.findtext("link"),
            "title": item.findtext("title"),
            "text": None
            if is_protected
            else _rendered(item.findtext(_CONTENT) or _text(item, "description")),
            "category": primary if primary in terms("category") else chosen_categories(terms("category")),
            "author": [self.authors.get(login) or login for login in logins if login],
            "published_at": utc_or_local(
                _text(item, "post_date_gmt"), _text(item, "post_date") or _text(item, "pubDate")
            ),
            "access": "locked" if is_protected else None,
            "tags": terms("post_tag"),
        }


def _text(parent: etree._Element, name: str) -> str:
    """In any namespace, since WordPress's holds the version of the format."""
    return (parent.findtext(f"{{*}}{name}") or "").strip()


def _rendered(content: str) -> str:
    """An export holds what was typed: shortcodes, and empty lines between paragraphs."""
    return re.sub(r"\n\s*\n", "<p>", _SHORTCODE.sub("", _CAPTION_OR_EMBED.sub("", content)))
