"""The `[days]` section: where modelled days are built."""

from newstrail_core.settings.section import Section


class DaySettings(Section, frozen=True):
    scheduler: str | None = None
    """A Dask scheduler, such as `tcp://HOST:8786`, whose workers build them. Unset, this machine does."""
