"""Finds the host that a log belongs to, which its lines do not name."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from newstrail_core.errors import UserError
from newstrail_core.referrals import Referrals
from newstrail_core.settings import site_name
from newstrail_core.urls import clean_referrer, host_of, is_within
from newstrail_importers.events.access_logs import QuotedLines, all_requests, with_senders
from newstrail_importers.events.import_state import Reading
from newstrail_importers.tables.input_files import line_blocks

SAMPLE_BYTES = 1 << 18
SAMPLE_FILES = 8


def find_host(
    logs: Sequence[Path], reading: Reading, known: Collection[str], referrals: Referrals
) -> str | None:
    """The referrer whose pages the log itself serves, and whose pages ask for its assets.

    None if the lines do name their hosts. `known` are the sites of the store and the settings.
    """
    served: set[str] = set()
    referred: set[tuple[str, bool]] = set()
    named_throughout = True
    for path in logs[:: -(-len(logs) // SAMPLE_FILES)]:
        lines = QuotedLines(next(line_blocks(path, SAMPLE_BYTES)))
        requests = with_senders(all_requests(lines), lines, reading)
        named_throughout &= 2 * requests["host"].null_count < len(requests)
        labels, targets, referrers = (requests[name].to_pylist() for name in ("label", "target", "referrer"))
        served.update(
            target.partition("?")[0] for label, target in zip(labels, targets, strict=True) if not label
        )
        referred.update(
            (referrer, label == "assets") for label, referrer in zip(labels, referrers, strict=True)
        )
    if named_throughout:
        return None
    evidence = _evidence(referred, served, referrals)
    host, weight = min(evidence.items(), key=lambda entry: (-entry[1], entry[0]), default=("", 0))
    ours = [name for name in evidence if any(is_within(name, site) for site in known)]
    if weight < 3 and (ours or len(known) == 1):  # too little to overrule a site that is known
        return min(ours or known)
    if not weight or list(evidence.values()).count(weight) > 1:
        raise UserError(f"The referrers in {logs[0]} do not show whose log it is: name the site with --site.")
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
