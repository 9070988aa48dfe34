"""The visits that an analysis covers."""

from dataclasses import dataclass
from typing import get_args

from newstrail_core.errors import UserError
from newstrail_core.records import Channel
from newstrail_storage.duck import literal

CHANNELS = (*get_args(Channel), "nonsocial")


@dataclass(frozen=True)
class Scope:
    """All visits, or those of one channel or source."""

    channel: str | None = None
    source: str | None = None

    def __post_init__(self) -> None:
        if self.channel not in (None, *CHANNELS):
            raise UserError(f"{self.channel!r} is not a channel: choose one of {', '.join(CHANNELS)}.")

    @property
    def name(self) -> str:
        return ",".join(f"{column}={value}" for column, value in vars(self).items() if value) or "all"

    @property
    def condition(self) -> str:
        tests = [
            "channel <> 'social'"
            if (column, value) == ("channel", "nonsocial")
            else f"{column} = {literal(value)}"
            for column, value in vars(self).items()
            if value
        ]
        return " AND ".join(tests) or "true"
