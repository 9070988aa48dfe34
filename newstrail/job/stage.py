"""What a stage of the period job declares."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct

from newstrail.job.analysis_run import Run
from newstrail_core.notes import Note


@dataclass(frozen=True)
class Stage:
    """One step of an analysis. Its summary is stored under its name."""

    name: str
    analyze: Callable[[Run], Struct]
    needs: tuple[str, ...] = ()
    """The period's tables that it reads, and any that earlier stages produce. See `Run.has` for those."""
    produces: tuple[str, ...] = ()
    """The results tables that it may save."""


class Skipped(Exception):
    """A stage lacks its input. The note says what is missing and how to supply it."""

    def __init__(self, code: str, **facts: str | int | float) -> None:
        self.note = Note(code, facts)
        super().__init__(str(self.note))
