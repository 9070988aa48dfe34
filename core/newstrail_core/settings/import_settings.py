"""The `[import]` section: a publisher's own names for columns, fields and events."""

from typing import Annotated, Literal

from msgspec import Meta

from newstrail_core.records import EventType
from newstrail_core.settings.section import Section
from newstrail_core.settings.sites import Site

DateOrder = Literal["day-first", "month-first"]


class ImportSettings(Section, frozen=True):
    events: dict[str, str] = {}
    """Newstrail's name for a column of events, and the publisher's."""
    articles: dict[str, str] = {}
    """The same for articles. A dot leads into an object or a MongoDB document: `byline.name`."""
    types: dict[str, EventType] = {}
    """The publisher's name for a kind of event, and its type here."""
    time_zone: str | None = None
    """Of times that name none. Unset, it is UTC for events and the site's zone for articles."""
    date_order: DateOrder | None = None
    """For files in which no date shows it."""
    log_format: str | None = None
    """The server's own description of its log lines: nginx's `log_format`, Apache's or HAProxy's."""
    ping_seconds: Annotated[int, Meta(ge=1, le=3600)] = 10
    """The heartbeat of Snowplow's page pings, which its export does not record."""

    def __post_init__(self) -> None:
        Site("", self.time_zone or "UTC")  # refuses an unknown zone
