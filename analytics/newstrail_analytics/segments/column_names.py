"""How columns of visits, and their special values, are spelled."""

import re

UNKNOWN = "UNK"
"""How `visits` spells a missing value."""
DAY_NAME = r"(?i)(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|week(day|end)"


def plain_name(column: object) -> str:
    """`Visit ID`, `visitId` and `visit-id` all become `visit_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(column))
    return re.sub(r"[\W_]+", "_", spaced.lower()).strip("_")


def weekend_positions(values: list[str]) -> list[int]:
    """Where the weekend is among names of days; empty for any other values."""
    if not all(re.fullmatch(DAY_NAME, value) for value in values):
        return []
    return [position for position, value in enumerate(values) if value.lower().startswith(("s", "weekend"))]
