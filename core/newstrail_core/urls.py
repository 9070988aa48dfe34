"""Cleans URLs and referrers, and gives all spellings of a page one name."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from newstrail_core.field_cleaners import CACHED, tidy
from newstrail_core.paths import ANY_HEADLINE, SURE_HEADLINE, describe_path, is_no_page_of_its_own, rule_for
from newstrail_core.personal_data import IP_HOST, clean_path, is_personal_host
from newstrail_core.settings import Site
from newstrail_core.sign_in_paths import has_sign_in_step, is_sign_in_path
from newstrail_core.url_parameters import known_names, read_parameters, split_query
from newstrail_core.wire import Campaign

MAX_PATH = 2048

_HOST = re.compile(r"[\w.:-]{1,253}")
_ORIGIN_AND_PATH = re.compile(r"([^/?#]*//[^/?#]*)?([^?#]*)")
_EDITION = re.compile(r"^(www\d?|m|mobile|amp)\.(?=.*\.)")
_SESSION = re.compile(r";[^/;=]*=[^/]*")  # ;jsessionid=…
_STRAY_QUERY = re.compile(r"(&|%3[Ff])\w+(=|%3[Dd]).*")
_AMP_SUFFIX = re.compile(r"[._]amp(?=(\.html?)?$)")
_INDEX_FILE = re.compile(r"index|(index|default)\.(s?html?|php|aspx?)")
_headline_in_folder = re.compile(rf"(.{{1,1000}}/)({SURE_HEADLINE})(/?)", re.ASCII).fullmatch


class Page(Struct, frozen=True, gc=False):
    """What a URL says of its page."""

    url: str
    """Without credentials, fragment or query, but for campaign tags and parameters that name the page."""
    page: str
    page_type: str
    section: str | None
    settled: bool = False
    """The page's metadata cannot make it an article: it is a preview or an embed, or a path rule says so."""
    campaign: Campaign | None = None


class _Origin(NamedTuple):
    scheme: str
    host: str
    text: str


def host_of(url: str) -> str | None:
    """The lower-case ASCII host, or None if the URL has none."""
    origin = _split(url)[0]
    return origin.host if origin else None


def is_within(host: str, site_host: str) -> bool:
    """A site is its host and that host's subdomains; `localhost` is also the loopback addresses."""
    if site_host == "localhost" and host in ("127.0.0.1", "::1"):
        return True
    return host == site_host or host.endswith(f".{site_host}")


def describe_url(url: str, site: Site) -> Page:
    """Raises `ValueError` for anything but an absolute http(s) URL."""
    return describe_address(*split_query(url, known_names(site.article_id_parameters)), site)


def describe_address(address: str, known_query: str, site: Site) -> Page:
    """The same, for the two parts that `split_query` gives."""
    # Most of a site's URLs are a headline in one of a few folders, and the folder says all about them.
    found = None if site.paths else _headline_in_folder(address)
    if found and (folder := _describe_folder(found[1], site)):
        url, page = f"{folder.url}{found[2]}{found[3]}", folder.page + found[2]
        described = Page(url, page, folder.page_type, folder.section, folder.settled)
    else:
        described = _describe_place(address, site)
    return _with_query(described, known_query, site) if known_query else described


def clean_referrer(referrer: str | None, site_host: str | None = None) -> str | None:
    """Scheme, host and path; None for anything that is no URL, such as a log's `-`."""
    if not referrer:
        return None
    referrer = tidy(referrer)
    has_scheme = "://" in referrer[:32]
    origin, path = _split(referrer if has_scheme else f"http://{referrer}")
    if not origin or (not has_scheme and ("." not in origin.host or "@" in referrer.partition("/")[0])):
        return None
    if is_personal_host(origin.host, site_host):
        return f"{origin.scheme}://{IP_HOST}/"
    return origin.text + _stored_path(path)


def _split(url: str) -> tuple[_Origin | None, str]:
    parts = _ORIGIN_AND_PATH.match(url.strip())
    return (_read_origin(parts[1]), parts[2]) if parts and parts[1] else (None, "")


@lru_cache(CACHED)
def _read_origin(text: str) -> _Origin | None:
    try:
        parts = urlsplit(text)
        host = (parts.hostname or "").rstrip(".")
        parts.port  # noqa: B018  raises if it is no number
        if not _HOST.fullmatch(host):
            return None
        stored = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"
        return _Origin(parts.scheme, host if host.isascii() else host.encode("idna").decode(), stored)
    except ValueError:
        return None


def _stored_path(path: str) -> str:
    """Also drops what behaves like a query: session ids, and parameters after a stray `&`."""
    path = re.sub("[\t\r\n]", "", path[:MAX_PATH])  # as browsers do
    return clean_path(_SESSION.sub("", _STRAY_QUERY.sub("", path)))


@lru_cache(CACHED)
def _describe_folder(folder: str, site: Site) -> Page | None:
    """Any headline in the folder, with the headline cut off; None if more than the folder matters."""
    if folder.count("/") < 3 or has_sign_in_step(folder) or re.search("[;&]|%3[Ff]", folder):
        return None
    page = _describe_place(folder + ANY_HEADLINE, site)
    url, name = page.url.removesuffix(ANY_HEADLINE), page.page.removesuffix(ANY_HEADLINE)
    return Page(url, name, page.page_type, page.section, page.settled) if url != page.url else None


def _describe_place(address: str, site: Site) -> Page:
    origin, sent = _split(address)
    if not origin or origin.scheme not in ("http", "https"):
        raise ValueError("not an http(s) URL")
    if is_personal_host(origin.host, site.host) and not is_within(origin.host, site.host):
        return Page(f"{origin.scheme}://{IP_HOST}/", f"{IP_HOST}/", "other", None, settled=True)
    path = _stored_path(sent) or "/"
    segments = [segment for segment in unquote(path).split("/") if segment and segment != "amp"]
    if segments and _INDEX_FILE.fullmatch(segments[-1]):
        segments.pop()
    elif segments:
        segments[-1] = _AMP_SUFFIX.sub("", segments[-1])
    settled = is_no_page_of_its_own(segments)
    page_type, section = ("other", None) if settled else describe_path(segments, site.language)
    if rule := rule_for(segments, site.paths):
        page_type, section = rule.page_type or page_type, rule.section or section
        settled = page_type != "article" and (settled or rule.page_type is not None)
    name = f"{_EDITION.sub('', origin.host)}/{'/'.join(segments)}"
    return Page(origin.text + path, name, page_type, section, settled)


def _with_query(page: Page, known_query: str, site: Site) -> Page:
    signs_in = page.page_type != "article" and is_sign_in_path(page.page)
    names = () if signs_in else site.article_id_parameters
    at_home = page.page[-1] == "/" or page.page_type == "home"
    in_url, in_page, page_type, campaign = read_parameters(known_query, names, at_home=at_home)
    if page_type is None or page.page_type == "other" or (page.settled and page_type != "other"):
        return Page(
            page.url + in_url, page.page + in_page, page.page_type, page.section, page.settled, campaign
        )
    section = None if page_type == "other" else page.section
    settled = page_type == "other" and "page_id" not in in_page
    return Page(page.url + in_url, page.page + in_page, page_type, section, settled, campaign)
