"""The split by referral channel: the same on one machine and in the Lambda."""

from collections.abc import Iterable

from newstrail_core.records import Record
from newstrail_core.referrals import Referrals
from newstrail_core.wire import Campaign

REJECTS = "rejects"


def split(records: Iterable[Record], referrals: Referrals) -> dict[str, list[Record]]:
    """Sets each admitted record's channel and source, and groups the records by channel or `rejects`."""
    groups: dict[str, list[Record]] = {}
    for record in records:
        group = REJECTS
        if record.reason is None:
            tags = record.campaign_source, record.campaign_medium, None, record.click_id
            campaign = Campaign(*tags) if any(tags) else None
            group, record.source = referrals.classify(
                record.site or "", record.referrer, campaign, record.source
            )
            record.channel = group
        groups.setdefault(group, []).append(record)
    return groups
