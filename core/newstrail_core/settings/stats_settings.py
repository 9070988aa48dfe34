"""The `[stats]` section: a publisher's own dimensions, and filters saved by name."""

import re
from typing import Literal

from newstrail_core.settings.section import Section


class StatsSettings(Section, frozen=True):
    dimensions: dict[str, Literal["visit", "page"]] = {}
    """The event properties to split and filter by, each with what it describes."""
    filters: dict[str, tuple[str, ...]] = {}
    """By name, filters such as `device=mobile` that must all hold."""

    def __post_init__(self) -> None:
        for name in self.dimensions:
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
                raise ValueError(f"{name!r} is no dimension name like user_need")
