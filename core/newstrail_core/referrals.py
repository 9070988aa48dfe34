"""Gives a visit its channel and source, from its referrer and campaign."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import get_args

from newstrail_core import referral_table as table
from newstrail_core.field_cleaners import CACHED
from newstrail_core.records import Channel
from newstrail_core.settings import site_name
from newstrail_core.settings.referral_settings import ReferralSettings
from newstrail_core.urls import clean_referrer, host_of, is_within
from newstrail_core.wire import Campaign

Referral = tuple[str, str | None]
"""Channel and source."""

# The end of a host that is no one's name: .de, .com, .co.uk, .com.tr
_SUFFIX = re.compile(r"(\.(com?|org|net|ne|or|ac|gov|edu)(?=\.[a-z]{2}$))?\.[a-z]+$")
# A cached AMP page of www.a-b.example is served from www-a--b-example.cdn.ampproject.org.
_AMP_CACHE = re.compile(r"(?:0-)?([^.]+?)(?:-0)?\.(?:cdn\.ampproject\.org|(?:www\.)?bing-amp\.com)")


class Referrals:
    """The referral table with the publisher's additions."""

    def __init__(self, settings: ReferralSettings) -> None:
        self._hosts: dict[str, Referral] = {}
        self._own_hosts: dict[str, Referral] = {}
        self._names: dict[str, Referral] = {}
        for channel, sources in table.SOURCES.items():
            for name, hosts in sources.items():
                self._names[name] = channel, name
                self._hosts.update(dict.fromkeys(hosts.split(), (channel, name)))
        self._hosts.update(dict.fromkeys(table.NO_SOURCES.split(), ("direct", None)))
        self._names.update({short: self._names[name] for short, name in table.SOURCE_NICKNAMES.items()})
        for name, source in settings.sources.items():
            referral = self._names[_plain(name)] = source.channel, name.lower()
            self._own_hosts.update({site_name(host): referral for host in source.hosts})
        self._mediums = {medium.lower(): channel for medium, channel in settings.mediums.items()}
        self.classify = lru_cache(CACHED)(self._classify)

    def _classify(
        self, site_host: str, referrer: str | None, campaign: Campaign | None, app: str | None = None
    ) -> Referral:
        """In order: a paid click id, the site's own link, tags, the referrer, the app, other click ids."""
        by_referrer = self._by_referrer(site_host, clean_referrer(referrer, site_host))
        if app and by_referrer[0] == "direct":
            by_referrer = self._names.get(app, by_referrer)
        if campaign is None:
            return by_referrer
        by_click = table.CLICK_IDS.get(campaign.click_id or "")
        if by_click and by_click[0] == "paid":
            return by_click
        if by_click and by_referrer[0] == "direct":
            by_referrer = by_click
        return by_referrer if by_referrer[0] == "internal" else self._by_tags(campaign, by_referrer)

    def named(self, site_host: str, channel: str | None, source: str | None, derived: Referral) -> Referral:
        """From the channel or source that a table gives, in its own spelling. `derived` fills the gaps."""
        name, tag = (
            "" if text in table.NOT_GIVEN else text
            for text in ((given or "").strip("() ").lower() for given in (channel, source))
        )
        by_source = derived
        if tag == "direct" or (name == "direct" and not tag):
            by_source = "direct", None
        elif "." in tag and (url := clean_referrer(tag, site_host)):
            by_source = self._by_referrer(site_host, url)
        elif tag:
            by_source = self._by_tags(Campaign(tag), ("direct", None))
        known = name if name in get_args(Channel) else self._mediums.get(name)
        known = known or _habit(table.MEDIUMS, [name]) or _habit(table.CHANNEL_NAMES, [name])
        return known or by_source[0], by_source[1]

    def _by_tags(self, campaign: Campaign, by_referrer: Referral) -> Referral:
        medium, tag = (campaign.medium or "").strip().lower(), (campaign.source or "").strip().lower()
        known = self._names.get(_plain(tag)) or _find(self._hosts, _domains(tag))
        channel = self._mediums.get(medium) or _habit(table.MEDIUMS, [medium])
        if channel:
            return channel, known[1] if known else tag or by_referrer[1]
        if known:
            return known
        if _habit(table.MEDIUMS, [tag]) == "email":
            return "email", tag
        if tag and by_referrer[0] == "direct":
            return "referral", tag
        return by_referrer

    def _by_referrer(self, site_host: str, referrer: str | None) -> Referral:
        host = host_of(referrer or "")
        if not referrer or not host:
            return "direct", None
        if referrer.startswith("android-app:"):
            packages = [host.rsplit(".", cut)[0] for cut in range(host.count(".") + 1)]
            if host == table.GOOGLE_APP and "/http" not in referrer:
                return self._names["google discover"]
            known = _find(self._own_hosts, packages) or _find(
                self._hosts, (f"app:{name}" for name in packages)
            )
            return known or ("referral", host)
        if amp := _AMP_CACHE.fullmatch(host):
            host = "-".join(part.replace("-", ".") for part in amp[1].split("--"))
        if own := _find(self._own_hosts, _domains(host)):
            return own
        if is_within(host, site_host):
            return "internal", site_host
        return self._by_host(host.removeprefix("www."), folder=f"{referrer}//".split("/")[3].lower())

    def _by_host(self, host: str, folder: str) -> Referral:
        known = _find(
            self._hosts, (key for domain in _domains(host) for key in (f"{domain}/{folder}", domain))
        )
        *subdomains, owner = _SUFFIX.sub("", host).split(".")
        words = [word for label in subdomains for word in label.split("-")]
        habit = _habit(table.HOST_HABITS, words)
        if not known and subdomains and re.fullmatch(table.NO_SOURCE_HABIT, subdomains[0]):
            return "direct", None
        if known and habit and {habit, known[0]} == {"email", "search"}:
            return habit, known[1]  # a portal's mail and search are told apart by their subdomains
        if known:
            return known
        if owner.startswith(("deref-", "webmail")):
            habit = "email"
        return habit or _habit(table.PATH_HABITS, [folder]) or "referral", host


def _plain(name: str) -> str:
    return re.sub("[-_]", " ", name.lower())


def _domains(host: str) -> Iterator[str]:
    """The host and its parents, longest first, each also as `name.*`."""
    labels = host.split(".")
    stem = _SUFFIX.sub("", host).split(".")
    for start in range(len(labels)):
        yield ".".join(labels[start:])
        if start < len(stem) < len(labels):
            yield ".".join([*stem[start:], "*"])


def _find(hosts: Mapping[str, Referral], keys: Iterable[str]) -> Referral | None:
    return next((hosts[key] for key in keys if key in hosts), None)


def _habit(patterns: Mapping[str, str], words: list[str]) -> str | None:
    return next(
        (channel for word in words for channel, pattern in patterns.items() if re.fullmatch(pattern, word)),
        None,
    )
