"""What a URL's path says about its page: article, home, section or other, and in which section.

The rules follow habits that news sites share. A page's own article metadata overrides them.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from urllib.parse import unquote

from newstrail_core.settings.sites import PathRule
from newstrail_core.sign_in_paths import TOKEN_MARK, is_sign_in_path

MAX_DEPTH = 20
"""No site nests its pages so deep; crawlers that follow relative links do."""
_SLUG_WORD = r"[a-z\d]{1,15}+"
SURE_HEADLINE = rf"[a-z]{{1,15}}+(?:(?:-{_SLUG_WORD}){{4,40}}+|(?:-[a-z]{{1,15}}+){{1,3}}+-\d{{2,15}}+)"
"""Five words, or a few and a number. All such names are read alike, as `ANY_HEADLINE` is."""
ANY_HEADLINE = "any-headline-of-five-words"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LANGUAGE = re.compile(
    r"(ar|bg|cs|da|de|el|en|es|fa|fi|fr|he|hi|hr|hu|id|it|ja|ko|ku|nl|no|pl|pt|ro|ru|sk|sr|sv|th|tr|vi|zh)"
    r"([-_][a-z]{2,4})?|english|intl"
)
# Information technology and human resources are sections more often than they are editions.
_ALSO_A_DESK = _words("it hr")
_SURE_HEADLINE = re.compile(SURE_HEADLINE, re.ASCII)
_YEAR = re.compile(r"(19|20)\d\d(-\d\d?){0,2}|(19|20)\d\d[01]\d[0-3]\d")
_DAY_OR_MONTH = re.compile(
    r"\d\d?|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?"
)
_IDENTIFIER = re.compile(r"\d{4}|^\d+$|^(?!formula)[a-z]+[-_\d]\d+$|^(?=(\D*\d){2})[a-z\d]{8,}$")
_EXTENSION = re.compile(r"\.([a-z][a-z\d]{0,5})$")
_WORD = re.compile(r"[^\W_]+")

DOCUMENT_EXTENSIONS = _words(
    "html htm shtml xhtml ghtml phtml dhtml jhtml php php3 php5 asp aspx jsp jsf cfm cms ece stm bild amp"
    " do action cgi"
)
FILE_EXTENSIONS = _words(
    "css js mjs map json xml txt csv ics ico png jpg jpeg gif svg webp avif bmp tif tiff heic woff woff2 ttf"
    " otf eot mp3 mp4 m4a m4s m4v m3u8 mpd ts aac ogg ogv opus wav webm mov avi flv swf vtt srt pdf epub doc"
    " docx xls xlsx ppt pptx odt rtf zip gz tgz tar bz2 xz rar 7z exe dmg apk deb rpm jar iso bin wasm"
    " webmanifest rss atom rdf"
)
"""A name that ends in any other is a file too, unless it is a headline, such as one about booking.com."""
_DOMAIN_ENDINGS = _words("com org net info gov edu io ai co tv fm eu de fr uk nl ch at es it tr br")
_SERVICES = _words(
    "about account admin advertise api assets auth careers cart cdn checkout contact cookie cookies"
    " download downloads faq feed feeds files help images imprint login logout myaccount newsletters"
    " password preferences privacy register rss search settings signin signup sitemap static subscribe"
    " subscription subscriptions terms unsubscribe uploads user users wp abo abonnement datenschutz"
    " impressum kontakt suche recherche buscar contacto arama giris gizlilik hakkimizda iletisim kunye"
)
# News is written about these too, so a headline under one of them is an article.
_ALSO_SUBJECTS = _words("privacy careers cookies newsletters recherche datenschutz")
_ENDPOINTS = _words("feed rss search")
_SYSTEM_FOLDERS = _words("wp-admin wp-json wp-content wp-includes")
_COPIES = _words("embed preview trackback")
_NEWS = _words("news nachrichten noticias actualites haberleri")
_TAG_LISTS = _words(
    "tag tags topic topics hub author authors by profile contributors staff label keyword thema themen"
    " autor auteur sujet tema temas etiqueta etiket haberleri konu yazar yazarlar"
)
_SECTION_LISTS = _words("category categories section sections rubrique ressort kategorie categoria kategori")
_ARCHIVES = _words("archive archives archiv arsiv")
_PAGE_NUMBERS = _words("page seite pagina sayfa")
_ARTICLES = _words("a p article articles story stories post posts entry node artikel articulo noticia haber")
# Folders that hold single pieces, however short their names.
_PIECES = _ARTICLES | _words("essays guides presentations projects talks")
_TOO_GENERAL = _words("news blog blogs content live interactive nachrichten noticias haberler")
_NO_SUBJECTS = _ARTICLES | _SECTION_LISTS | _ARCHIVES
_CONNECTORS = _words("and und et y e ve")
# One of these in a name of two words makes it a desk (middle-east, premier-league) and no headline.
_DESK_WORDS = _words(
    "africa america americas arts asia australia basketball books business canada culture design east"
    " economy england environment estate europe fashion finance food football formula health ireland latin"
    " league life local media middle music national news north opinion pacific politics radio science"
    " scotland society south sport sports style tech technology travel tv uk union us west world york"
    " haberleri lig sanat"
)


def describe_path(segments: Sequence[str], language: str = "en") -> tuple[str, str | None]:
    """The page type and the section, from the decoded segments of a path on a site in this language."""
    names = [segment.lower() for segment in segments]
    if names and _SURE_HEADLINE.fullmatch(names[-1]):
        names[-1] = ANY_HEADLINE
    if names and _is_language(names, language):
        del names[0]
    if len(names) > 1 and names[-2] in _PAGE_NUMBERS and names[-1].isdigit():
        del names[-2:]
    if not names:
        return "home", None
    extension = _EXTENSION.search(names[-1])
    if extension:
        names[-1] = names[-1][: extension.start()]
    if (extension and _is_file(names[-1], extension[1])) or len(names) > MAX_DEPTH or _is_service(names):
        return "other", None
    return _describe_content(names, is_document=bool(extension))


def is_no_page_of_its_own(segments: Sequence[str]) -> bool:
    """A preview, an embedded copy of an article, a part of WordPress, or a link with a token."""
    is_copy = len(segments) > 1 and (
        segments[0] in _COPIES or (segments[-1] in _COPIES and _is_headline(segments[-2].lower()))
    )
    return is_copy or TOKEN_MARK in segments or not _SYSTEM_FOLDERS.isdisjoint(segments)


def rule_for(segments: Sequence[str], rules: Sequence[PathRule]) -> PathRule | None:
    """The first of the site's rules that matches, in any letter case."""
    names = [segment.lower() for segment in segments] if rules else []
    return next((rule for rule in rules if _matches(names, unquote(rule.match).lower())), None)


def _matches(names: list[str], pattern: str) -> bool:
    reached = {0}  # how many segments the parts so far can stand for
    for part in filter(None, pattern.split("/")):
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {
                place + 1 for place in reached if place < len(names) and fnmatchcase(names[place], part)
            }
    return len(names) in reached


def _is_language(names: list[str], language: str) -> bool:
    is_desk = (
        names[0] in _ALSO_A_DESK and not language.startswith(names[0]) and len(_without_dates(names)) <= 2
    )
    return bool(_LANGUAGE.fullmatch(names[0])) and not is_desk


def _is_file(stem: str, extension: str) -> bool:
    if extension in FILE_EXTENSIONS or extension in DOCUMENT_EXTENSIONS:
        return extension in FILE_EXTENSIONS
    return len(_words_of(stem)) < (3 if extension in _DOMAIN_ENDINGS else 6)


def _describe_content(names: list[str], *, is_document: bool) -> tuple[str, str | None]:
    *folders, last = names
    undated = _without_dates(names)
    follows_date = len(undated) < len(names)
    for position, name in enumerate(names):
        rest = names[position + 1 :]
        if name in _TAG_LISTS and len(rest) <= 1:
            return "section", _section(_without_dates(names[:position]))
        if name in _SECTION_LISTS and (len(rest) <= 1 or not (_is_headline(last) or follows_date)):
            return "section", _section(_without_dates(rest))
    if last.isdigit() and folders and folders[-1] in _ARTICLES:  # an id, even if it looks like a year
        return "article", _section(folders)
    if undated[-1:] != [last]:
        return "section", _section(undated)
    if _is_headline(last) or (
        folders and (follows_date or is_document or _is_short_headline(folders[-1], last))
    ):
        return "article", _section(undated[:-1])
    if len(folders) > 1 and _is_headline(folders[-1]):  # a part of an article, such as its comments
        return "other", _section(undated[:-2])
    return "section", _section(undated)


def _is_service(names: list[str]) -> bool:
    words = _words_of(names[0].replace("terms-of-", "terms-"))
    if names[-1] in _ENDPOINTS or is_sign_in_path(f"/{'/'.join(names)}"):
        return True
    if not 0 < len(words) <= 2 or words[0] not in _SERVICES:
        return False
    may_be_subject = words[0] in _ALSO_SUBJECTS or (len(words) == 2 and words[1] not in ("us", "center"))
    return not (may_be_subject and len(_words_of(names[-1])) >= 4)


def _words_of(name: str) -> list[str]:
    return [word for word in _WORD.findall(name) if word not in _CONNECTORS]


def _is_headline(name: str) -> bool:
    # Thai, Chinese and Japanese put no dash between words.
    unspaced = len(name) >= 8 and max(name) >= "\u0e00"
    return len(_subject_words(name)) >= 3 or unspaced or bool(_IDENTIFIER.search(name))


def _subject_words(name: str) -> list[str]:
    """None for a name like city-hall-news, which is a desk's."""
    words = _words_of(name)
    return [] if 0 < len(words) <= 3 and words[-1] in _NEWS else words


def _is_short_headline(folder: str, name: str) -> bool:
    words = _subject_words(name)
    return folder in _PIECES or (len(words) == 2 and _DESK_WORDS.isdisjoint(words))


def _without_dates(names: Sequence[str]) -> list[str]:
    kept, date_parts_left = [], 0
    for name in names:
        if _YEAR.fullmatch(name):
            date_parts_left = 2
        elif date_parts_left and _DAY_OR_MONTH.fullmatch(name):
            date_parts_left -= 1
        else:
            date_parts_left = 0
            kept.append(name)
    return kept


def _section(folders: Sequence[str]) -> str | None:
    """The first folder that names a subject: `politics` in /news/politics/, but `news` if that is all."""
    named = [
        name
        for name in folders
        if len(name) > 1 and not _is_headline(name) and name not in _NO_SUBJECTS and name[0] != "["
    ]
    return next((name for name in named if name not in _TOO_GENERAL), named[0] if named else None)
