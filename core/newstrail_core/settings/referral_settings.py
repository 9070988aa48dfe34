"""The `[referrals]` section: a publisher's additions to the referral table."""

from msgspec import field

from newstrail_core.records import Channel
from newstrail_core.settings.section import Section


class ReferralSource(Section, frozen=True):
    channel: Channel
    hosts: tuple[str, ...] = ()
    """Domains with their subdomains, or Android package names; `name.*` stands for every country domain."""


class ReferralSettings(Section, frozen=True):
    sources: dict[str, ReferralSource] = field(default_factory=dict)
    """By source name, which also matches `utm_source`."""
    mediums: dict[str, Channel] = field(default_factory=dict)
    """The channel of a `utm_medium`."""
