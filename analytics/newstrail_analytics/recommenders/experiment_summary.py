"""What the experiments stage reports: how each widget's variants did, and how sure their differences are."""

from typing import Literal

from msgspec import Struct

from newstrail_core.notes import StoredNote

Outcome = Literal["click_rate", "engaged_seconds", "conversion_rate", "return_rate", "fragmentation"]


class Figure(Struct, frozen=True):
    """One outcome of one variant, with a 95% interval that is clustered by reader."""

    value: float
    low: float | None
    high: float | None
    readers: int


class Arm(Struct, kw_only=True):
    """One variant. An outcome that was not measured, or rests on too few readers, is absent."""

    name: str
    lists: int
    figures: dict[Outcome, Figure]
    shared_of_ten: float | None = None
    """How many of ten stories two of its readers share."""
    calibration: float | None = None
    """RADio's distance between the topics that readers are shown and those that they read."""


class Difference(Struct, frozen=True):
    """The leader's figure minus the rival's. The interval holds however often one looks."""

    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """1 or -1 where the difference is clear, and otherwise 0."""
        return 1 if self.low > 0 else -1 if self.high < 0 else 0


class Contrast(Struct, kw_only=True):
    """The variant with the highest click rate against one other."""

    leader: str
    rival: str
    differences: dict[Outcome, Difference]
    """Of the outcomes that there was enough to test."""
    clicks: Literal["more", "alike", "open", "too_few"]
    """`alike` says that any gap is too small to matter; `open`, that more traffic is needed."""
    more_lists: int | None = None
    """For an open question: about how many more lists the two variants need together."""
    more_days: int | None = None
    """The same at the period's rate."""


class Experiment(Struct, kw_only=True):
    """One widget. With a single variant it has figures and no contrasts."""

    widget: str
    arms: list[Arm]
    contrasts: list[Contrast]
    notes: list[StoredNote] = []


class ExperimentsSummary(Struct, kw_only=True):
    """The stage's summary."""

    experiments: list[Experiment]
