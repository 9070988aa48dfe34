"""How far a long task has come."""

from typing import Self


class Progress(str):
    """A line for a person to read, with the share of the task that is done, from 0 to 1."""

    share: float

    def __new__(cls, message: str, share: float = 0.0) -> Self:
        progress = super().__new__(cls, message)
        progress.share = share
        return progress
