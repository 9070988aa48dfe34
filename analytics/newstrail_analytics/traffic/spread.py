"""How a count is spread over days and over readers, which is what a test of change needs to know."""

from msgspec import Struct

PANELS = 32
"""Readers are dealt into this many panels by a hash of their id, the same in every period. Enough to
estimate a variance, and few enough to store with every count."""


class Spread(Struct, frozen=True):
    """One count, divided in two ways. Each list adds up to it."""

    days: list[int]
    """For each day of the period."""
    panels: list[int]
    """For each of the `PANELS`."""
