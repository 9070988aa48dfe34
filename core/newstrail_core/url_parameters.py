"""The few parameters of a URL's query that matter: campaign tags, click ids, and those that name the page."""

import re
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode

from newstrail_core.field_cleaners import CACHED, clean_tag, tidy
from newstrail_core.records import MAX_LABEL
from newstrail_core.referral_table import CLICK_IDS
from newstrail_core.sign_in_paths import is_sign_in_step
from newstrail_core.wire import Campaign

# Google's, Matomo's in its four spellings, and Piano's. The first that a URL has counts.
_PREFIXES = ("utm", "mtm", "pk", "matomo", "piwik", "at")
_TAGS = [[f"{prefix}_{tag}" for prefix in _PREFIXES] for tag in ("source", "medium", "campaign")]
# Piano's older `xtor` begins with a code for the medium, as in EPR-12-[weekly].
_XTOR_MEDIUMS = {"epr": "email", "erec": "email", "es": "email", "sec": "cpc", "ad": "display", "rss": "rss"}
# WordPress serves its lists, static pages and search from the home page's path.
_AT_HOME = dict.fromkeys(("cat", "category_name", "tag", "author", "author_name", "m"), "section")
_AT_HOME |= dict.fromkeys(("s", "page_id", "attachment_id"), "other")
_NOT_THE_PAGE = ("preview", "preview_id", "embed")
_ACTIONS = ("action", "task", "do")
_TAG_NAMES = frozenset({"xtor"}.union(*_TAGS))
_VALUED = (*_TAG_NAMES, *_AT_HOME, *_NOT_THE_PAGE, *_ACTIONS)
_VALUELESS = frozenset({*CLICK_IDS, "s"})
_ID = re.compile(r"[\w.:-]{1,64}")


class Parameters(NamedTuple):
    """What a query says. The two texts are queries again, with their question mark."""

    in_url: str
    in_page: str
    page_type: str | None
    campaign: Campaign | None


@lru_cache
def known_names(article_id_parameters: tuple[str, ...]) -> frozenset[str]:
    """The names that `split_query` keeps for sites with these article-id parameters."""
    return frozenset({*_VALUED, *CLICK_IDS, *(name.lower() for name in article_id_parameters)})


def split_query(url: str, names: Container[str]) -> tuple[str, str]:
    """The URL up to its query, and the parameters with these names. Campaign tags may follow a `#` too.

    What differs from link to link, such as a click id's value, is left out, so that caches work.
    """
    url, _, fragment = tidy(url).partition("#")
    address, _, query = url.partition("?")
    known = query and _known_part(query, names)
    return address, f"{_known_part(fragment, _TAG_NAMES)}&{known}" if "=" in fragment else known


def _known_part(query: str, names: Container[str]) -> str:
    kept = []
    for pair in query.split("&"):
        name, _, value = pair.partition("=")
        name = name.lower().removeprefix("amp;")
        if value and name in names:
            kept.append(f"{name}=1" if name in _VALUELESS else f"{name}={value}")
    return "&".join(kept)


@lru_cache(CACHED)
def read_parameters(known: str, article_id_parameters: tuple[str, ...], *, at_home: bool) -> Parameters:
    """Reads the parameters that `split_query` kept."""
    query = dict(parse_qsl(known))
    naming, page_type = _naming(query, article_id_parameters, at_home=at_home)
    clean = {name: tag[:MAX_LABEL] for name in query if (tag := clean_tag(query[name]))}
    chosen = [next((name for name in names if name in clean), "") for names in _TAGS]
    tags = {name: clean[name] for name in chosen if name}
    source, medium, name = map(tags.get, chosen)
    medium = medium or _XTOR_MEDIUMS.get(query.get("xtor", "").partition("-")[0].lower())
    click_id = next((name for name in CLICK_IDS if name in query), None)
    campaign = Campaign(source, medium, name, click_id) if tags or medium or click_id else None
    return Parameters(_query_string(naming | tags), _query_string(naming), page_type, campaign)


def _naming(
    query: dict[str, str], article_id_parameters: tuple[str, ...], *, at_home: bool
) -> tuple[dict[str, str], str | None]:
    """The parameters that are part of the page's name, and the type of page that they show."""
    if any(is_sign_in_step(query.get(name, "").rpartition(".")[2]) for name in _ACTIONS):
        return {}, "other"
    ids = {name: value for name, value in query.items() if _ID.fullmatch(value) and clean_tag(value)}
    article = {name: ids[name] for name in map(str.lower, article_id_parameters) if name in ids}
    if not at_home and len(article.get("p", "")) in (1, 2, 3):
        del article["p"]  # a page number; WordPress's post ids come on the home page's path
    for name in _NOT_THE_PAGE:
        if query.get(name, "0").lower() not in ("0", "false"):
            return article | {name.removesuffix("_id"): "true"}, "other"
    if at_home and not article and (first := next((name for name in _AT_HOME if name in query), None)):
        return {first: "" if first == "s" else ids.get(first, "")}, _AT_HOME[first]
    return article, "article" if article else None


def _query_string(parameters: dict[str, str]) -> str:
    return f"?{urlencode(parameters, quote_via=quote)}" if parameters else ""
