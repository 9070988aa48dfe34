"""What a segment's definition and name are made of."""

from msgspec import Struct

OTHER = "(other)"
"""Stands for the values that are too rare, or too personal, to be named."""


class Trait(Struct, frozen=True, omit_defaults=True):
    """A visit has the trait if `column` is one of `values`, or else is over `above` and at most `up_to`.

    A missing value counts as `UNK`, and lies in no range. `negated` is true of exactly the other visits.
    """

    column: str
    values: tuple[str, ...] = ()
    above: float | None = None
    up_to: float | None = None
    negated: bool = False


class Description(Struct, frozen=True, kw_only=True):
    """How a segment is told from the others. With no rule it is all visits, or else too mixed to name."""

    rule: tuple[Trait, ...] = ()
    """A visit meets the rule if it has all of these."""
    traits: tuple[Trait, ...] = ()
    """What the name says: the rule, with a negation turned round where that is true of nearly all."""
    members: float = 1.0
    """The share of the segment's visits that meet the rule."""
    others: float = 0.0
    """The share of all other visits that meet it."""

    @property
    def is_exact(self) -> bool:
        """Whether the rule holds for every visit of the segment, and no other."""
        return self.members == 1 and self.others == 0


class Column(Struct, kw_only=True):
    """Codes run through the bins or common values, then `other` for rare values, then `unknown`."""

    name: str
    edges: list[float] | None = None
    """For numbers: each bin's upper end, included. The last bin has none."""
    cuts: list[float] = []
    """The edges at which a rule may cut, the preferred one first."""
    values: list[str] = []
    unknown_counts: bool = True
    """False where an earlier column is unknown in the same visits, and already says so."""

    @property
    def size(self) -> int:
        """The number of codes."""
        return (len(self.values) if self.edges is None else len(self.edges)) + 2
