"""Where a period's named entities came from, as stored and reported."""

from msgspec import Struct

from newstrail_core.notes import StoredNote


class EntitiesSummary(Struct):
    """The result of the entities stage."""

    articles: int
    """How many articles were looked at."""
    tagged: int
    """Those whose entities are the publisher's tags."""
    recognized: int
    """Those that the NER model read."""
    model: str | None
    """The NER model, or None if none was needed or to be had."""
    notes: list[StoredNote]
    """Which model was missing, if any, and why."""
