"""The `[collector]` section: proxies, limits and location."""

from ipaddress import ip_network
from typing import Annotated, Literal

from msgspec import Meta

from newstrail_core.settings.section import Section

PRIVATE_NETWORKS = ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1", "fc00::/7")


class CollectorSettings(Section, frozen=True):
    trusted_proxies: tuple[str, ...] = PRIVATE_NETWORKS
    """Networks whose `X-Forwarded-For` and location headers are believed."""
    cdn_hops: Annotated[int, Meta(ge=0, le=8)] = 0
    """How many more proxies, with public addresses that are not listed, stand in front of those."""
    geo_headers: Literal["cloudflare", "cloudfront"] | None = None
    """The CDN whose headers give country and city."""
    geo_database: str | None = None
    """A MaxMind-format file, used where no header gives the country."""
    events_per_second: Annotated[int, Meta(ge=1)] = 1000
    """For each client address and worker, counted over ten seconds."""
    own_servers: tuple[str, ...] = ()
    """Networks that post events on behalf of many readers, and so are never taken for a flood."""

    def __post_init__(self) -> None:
        for network in (*self.trusted_proxies, *self.own_servers):
            ip_network(network, strict=False)
