"""Saved HTML pages, through Trafilatura, with the clean-up that the story-chain thesis did by eye."""

import re
from pathlib import Path

import trafilatura

from newstrail_importers.articles.article_batch import Article, Skip
from newstrail_importers.articles.page_metadata import declared_article, names_a_page, time_of_day
from newstrail_importers.tables.input_files import BLOCK_BYTES, open_bytes

MIN_CHARACTERS = 200
MAX_CHARACTERS = 100_000
"""The limits that the thesis set on an article's text."""
SHORT = 1500
"""A wall's or a teaser's text is shorter than this; an article that only mentions one seldom is."""

_ROBOT_CHECK = re.compile(
    r"not a robot|are you a (robot|human)|(verify|confirm|prove) (that )?you('re| are) (a )?human"
    r"|(complete|solve) (the|this) (re)?captcha|checking your browser|unusual (traffic|activity) from your"
    r"|enable javascript and cookies|kein roboter|pas un robot|no eres un robot|robot olmad",
    re.IGNORECASE,
)
_GONE = re.compile(
    r"^\W*(error )?(40[34]|410)\W*($|[|–-] |error|not found|forbidden)|^access denied"
    r"|(page|article) not found|seite nicht gefunden|page introuvable|página no encontrada|sayfa bulunamad"
    r"|(page|article|story) .{0,30}(no longer (available|exists)|has been removed|can ?not be found)",
    re.IGNORECASE,
)
_PAYWALL = re.compile(
    r"(subscribe|sign in|log in|register)\b.{0,40}\bto (continue|keep) reading|already a subscriber"
    r"|subscribe\b.{0,20}\bto (read|unlock)|to (continue|keep) reading\b.{0,40}\b(subscri|sign in|log in)"
    r"|(article|story|content) is .{0,30}(for|to) (our |paid |paying )?(subscribers|members)"
    r"|weiterlesen mit|nur für abonnenten|réservée? aux abonnés|(solo|exclusivo) para suscriptores"
    r"|abonelere özel|okumak için .{0,20}abone",
    re.IGNORECASE,
)
_MORE = re.compile(
    r"\W*(related|recommended|(read|see) (more|also|next)|more (on|from|stories)|most (read|popular)"
    r"|also read|you (may|might) also|lesen sie auch|mehr zum thema|[àa] lire aussi|te puede interesar"
    r"|[iİ]lgili haberler)\b",
    re.IGNORECASE,
)
_WALL_TEXT = "//body//*[{}]//text()".format(
    " or ".join(
        f"contains(concat(@class, @id), '{word}')" for word in ("wall", "Wall", "premium", "subscriber")
    )
)
_SENTENCE_END = re.compile(r"[.:;。…।۔][\"'”’»)\]]*$")


def read_saved_page(file: Path) -> Article | Skip:
    """A page that does not say its URL takes the file's name for its id."""
    with open_bytes(file) as stream:
        content = stream.read(BLOCK_BYTES)
    article = read_page(content) if len(content) < BLOCK_BYTES else "too long"
    if isinstance(article, str) or article["url"]:
        return article
    return article | {"article_id": file.name.partition(".htm")[0]}


def read_page(content: bytes) -> Article | Skip:
    """The article, or why the page has none. What the page declares overrides what is extracted."""
    tree = trafilatura.load_html(content)
    if tree is None:
        return "without article text"
    declared = declared_article(tree)
    locked = declared.get("access") == "locked"
    walls = " ".join(tree.xpath(_WALL_TEXT))
    found = trafilatura.bare_extraction(
        tree,
        with_metadata=True,
        include_comments=False,
        date_extraction_params={"original_date": True, "extensive_search": False},
    )
    if found is None or isinstance(found, dict):
        return "without article text"
    lines = [line for line in map(str.strip, (found.text or "").splitlines()) if line and line != found.title]
    body = _without_recommendations([line for line in lines if len(line) > 300 or not _PAYWALL.search(line)])
    text = "\n".join(body)
    teaser = len(text) < SHORT and bool(
        _PAYWALL.search(f"{found.text} {walls}") or (locked and len(text) < SHORT // 2)
    )
    if flaw := _flaw(found.title or "", text, teaser=teaser):
        return flaw
    extracted = {
        "url": found.url if names_a_page(found.url) else None,
        "title": found.title,
        "text": text,
        "category": found.categories,
        "author": found.author,
        "published_at": found.date and time_of_day(tree, found.date),
        "tags": [tag for tags in found.tags or () for tag in tags.split(",")],
    }
    return extracted | declared | ({"teaser": True, "access": "locked"} if teaser else {"teaser": False})


def _flaw(title: str, text: str, *, teaser: bool) -> Skip | None:
    if len(text) < SHORT and _ROBOT_CHECK.search(f"{title}\n{text}"):
        return "robot checks"
    if len(text) < SHORT and (_GONE.search(title) or _GONE.search(text)):
        return "error pages"
    if len(text) >= MAX_CHARACTERS:
        return "too long"
    lines = text.splitlines()
    if len(lines) >= 5 and sum(len(line) for line in lines if _is_headline(line)) > 0.8 * len(text):
        return "lists of headlines"
    return "without article text" if len(text) < MIN_CHARACTERS and not teaser else None


def _is_headline(line: str) -> bool:
    return len(line) < 160 and not _SENTENCE_END.search(line)


def _without_recommendations(lines: list[str]) -> list[str]:
    """Cuts the closing run of headlines, where a heading announces it or it is three long."""
    start = len(lines)
    while start and (
        _is_headline(lines[start - 1]) or (len(lines[start - 1]) < 60 and _MORE.match(lines[start - 1]))
    ):
        start -= 1
    heading = next((place for place in range(start, len(lines)) if _MORE.match(lines[place])), None)
    if start == 0:
        return lines
    if heading is not None:
        return lines[:heading]
    titles = [
        line for line in lines[start:] if len(line.split()) >= 4 and not line.endswith(("!", "?", "”", '"'))
    ]
    return lines[:start] if len(titles) >= 3 else lines
