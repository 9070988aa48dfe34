"""Where a period's named entities came from, as stored and reported."""

from msgspec import Struct


class EntitiesSummary(Struct):
    articles: int
    """How many articles were looked at."""
    tagged: int
    """Those whose entities are the publisher's tags."""
    recognized: int
    """Those that the NER model read."""
    model: str | None
    """The NER model, or None if none was needed or to be had."""
    notes: list[str]
    """Sentences for the reader, such as which model was missing and how to get it."""
