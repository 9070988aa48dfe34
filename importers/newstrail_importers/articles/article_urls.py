"""Finds the site and the page of each imported article."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import parse_qsl

from msgspec.structs import replace

from newstrail_core.errors import UserError
from newstrail_core.settings import Settings, Site, site_name
from newstrail_core.urls import describe_url, host_of, is_within

_ID_NAME = re.compile(r"(?!utm_).*(id|idx|no|nr|num|seq|article|story|news)")
_SCRIPT = re.compile(r"[a-z_]*(\.[a-z]+)?", re.IGNORECASE)
"""The end of a path that has neither a slug nor a number, and so cannot name an article."""


class ArticleSites:
    """Knows the sites, and the query parameters that name their articles. It learns both from the URLs."""

    def __init__(self, settings: Settings, named: str | None, known: Iterable[str]) -> None:
        self._settings = settings
        self._named = settings.site(named).host if named else None
        self._known = sorted(known)
        self._sites: dict[str, Site] = {}
        self.learned_parameters: dict[str, list[str]] = defaultdict(list)
        """For each site, those that its `article_id_parameters` lack."""

    def learn(self, rows: Sequence[Mapping[str, str]]) -> None:
        """Of hosts that belong to no known site, the shortest stand for their subdomains."""
        origins = {"/".join(row["url"].split("/", 3)[:3]) for row in rows if "url" in row}
        for host in sorted(map(site_name, filter(None, map(host_of, origins))), key=len):
            if not any(is_within(host, site) for site in self._known):
                self._known.append(host)
        on_page = defaultdict(list)
        for row in rows:
            if "?" in row.get("url", ""):
                site = self.site(row)
                on_page[site.host, address(row["url"], site)[1]].append(row)
        for (host, page), found in on_page.items():
            if page and "?" not in page and (name := _id_parameter(page, found)):
                self._add_parameter(host, name)

    def site(self, row: Mapping[str, str]) -> Site:
        """The one that the user named, or else the row's, its URL's or the only one there is."""
        host = self._named or self._own_host(row)
        if host not in self._sites:
            self._sites[host] = self._settings.site(host)
        return self._sites[host]

    def _own_host(self, row: Mapping[str, str]) -> str:
        if "." in row.get("site", ""):
            return site_name(row["site"])
        host = host_of(row.get("url", ""))
        if owners := [site for site in self._known if host and is_within(host, site)]:
            return max(owners, key=len)
        if len(self._known) != 1:
            raise UserError("An article has no URL that shows its site: name the site with --site.")
        return self._known[0]

    def _add_parameter(self, host: str, name: str) -> None:
        site = self._sites[host]
        if name not in map(str.lower, site.article_id_parameters):
            self._sites[host] = replace(site, article_id_parameters=(*site.article_id_parameters, name))
            self.learned_parameters[host].append(name)


def address(url: str | None, site: Site) -> tuple[str | None, str | None]:
    """The cleaned URL, and the page by which events find the article."""
    if url and "://" not in url.partition("?")[0]:
        has_host = is_within(url.removeprefix("//").partition("/")[0].lower(), site.host)
        url = f"https://{url.lstrip('/')}" if has_host else f"https://{site.host}/{url.lstrip('/')}"
    try:
        described = describe_url(url or "", site)
    except ValueError:
        return None, None
    return described.url, described.page


def _id_parameter(page: str, rows: Sequence[Mapping[str, str]]) -> str | None:
    """The parameter that names the articles whose URLs have only this page in common, if one does."""
    queries = [
        {name.lower(): value for name, value in parse_qsl(row["url"].partition("?")[2].partition("#")[0])}
        for row in rows
    ]
    titles = {row.get("title", row["url"]) for row in rows}
    is_script = _SCRIPT.fullmatch(page.rpartition("/")[2])
    for name in sorted(queries[0], key=lambda name: not _ID_NAME.fullmatch(name)):
        values = {query.get(name, "") for query in queries}
        tells_apart = len(values) >= len(titles) > 1 and (is_script or "title" in rows[0])
        looks_like_id = is_script and _ID_NAME.fullmatch(name) and all(map(str.isdigit, values))
        if (tells_apart or (looks_like_id and len(titles) == 1)) and not name.startswith("utm_"):
            return name
    return None
