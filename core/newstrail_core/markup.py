"""Reduces the HTML that a CMS keeps to its words."""

import html
import re

_MARKUP = re.compile(r"</[a-z][\w:-]*>|<(br|p|hr)\s*/?>|<[a-z]\w*\s+[\w:-]+=|<!--", re.IGNORECASE)
"""What only HTML has, so that `a <b` and `<Video>` in plain text stay."""
_ENTITY = re.compile(r"&(#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]+);", re.IGNORECASE)
_UNREAD = ("script", "style", "figure", "figcaption", "iframe", "noscript", "svg", "form")
_BLOCKS = {"p", "div", "br", "hr", "li", "tr", "dt", "dd", "pre", "blockquote", "section", "aside"} | {
    f"h{level}" for level in range(1, 7)
}
_SEPARATORS = dict.fromkeys(_BLOCKS, "\n") | {"td": " ", "th": " "}


def without_entities(text: str) -> str:
    """Decodes entities that end in a semicolon, also where a page has escaped them again and again."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), re.sub("&(amp;)+", "&", text))


def plain_text(text: str) -> str | None:
    """The words, a paragraph a line, without captions or scripts. None if there are none."""
    if not _MARKUP.search(text):
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip() or None
    import lxml.etree

    parser = lxml.etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = lxml.etree.HTML(f"<div>{text}</div>".encode(), parser)
    lxml.etree.strip_elements(root, *_UNREAD, with_tail=False)
    words = []
    for event, element in lxml.etree.iterwalk(root, ("start", "end", "comment")):
        own = (element.text if event == "start" else element.tail) or ""
        words += [_SEPARATORS.get(element.tag, ""), own.replace("\n", " ")]
    lines = (" ".join(line.split()) for line in "".join(words).split("\n"))
    return "\n".join(filter(None, lines)) or None
