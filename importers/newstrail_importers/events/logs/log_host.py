"""Finds the host that a log belongs to, which its lines do not name."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow as pa

from newstrail_core.errors import UserError
from newstrail_core.referrals import Referrals
from newstrail_core.settings import site_name
from newstrail_core.urls import clean_referrer, host_of, is_within
from newstrail_importers.events.arrays import column
from newstrail_importers.events.import_state import Reading

SAMPLE_FILES = 8

Sampler = Callable[[Path, Reading], Iterator[pa.Table]]
"""Gives a log's first requests, with their labels."""


def find_host(
    logs: Mapping[Path, Sampler], reading: Reading, known: Collection[str], referrals: Referrals
) -> str | None:
    """The referrer whose pages the log itself serves, and whose pages ask for its assets.

    None if the lines do name their hosts. `known` are the sites of the store and the settings.
    """
    served: set[str] = set()
    referred: set[tuple[str, bool]] = set()
    unnamed = total = 0
    for path in list(logs)[:: -(-len(logs) // SAMPLE_FILES)]:
        for requests in logs[path](path, reading):
            hosts, labels, targets, referrers = (
                column(requests, name).to_pylist() for name in ("host", "label", "target", "referrer")
            )
            total += len(requests)
            for host, label, target, referrer in zip(hosts, labels, targets, referrers, strict=True):
                unnamed += host in (None, "-") and (target or "").startswith("/")
                referred.add((referrer, label == "assets"))
                if target and not label:
                    served.add(target.partition("?")[0])
    if 2 * unnamed < total or not total:
        return None
    evidence = _evidence(referred, served, referrals)
    host, weight = min(evidence.items(), key=lambda entry: (-entry[1], entry[0]), default=("", 0))
    ours = [name for name in evidence if any(is_within(name, site) for site in known)]
    if weight < 3 and (ours or len(known) == 1):  # too little to overrule a site that is known
        return min(ours or known)
    if not weight or list(evidence.values()).count(weight) > 1:
        raise UserError(
            f"The referrers in {next(iter(logs))} do not show whose log it is: name the site with --site."
        )
    return host


def _evidence(referred: set[tuple[str, bool]], served: set[str], referrals: Referrals) -> Counter[str]:
    evidence: Counter[str] = Counter()
    for referrer, for_asset in {(clean_referrer(referrer), for_asset) for referrer, for_asset in referred}:
        host = host_of(referrer or "")
        if (
            referrer
            and host
            and referrals.classify("", referrer, None) == ("referral", host.removeprefix("www."))
        ):
            path = urlsplit(referrer).path or "/"
            # Every site has a home page, so that one says little.
            evidence[site_name(host)] += for_asset + (path in served) * (1 if path == "/" else 3)
    return evidence
