"""What a period's story chains look like, as stored and reported."""

from datetime import date
from typing import Literal

from msgspec import Struct

from newstrail_core.notes import StoredNote

Level = Literal["story", "storyline"]


class Chain(Struct):
    """A story or a storyline."""

    id: str
    """Stays the same from period to period."""
    title: str
    """The headline of its most typical article."""
    terms: list[str]
    """The words that set it apart, strongest first."""
    first_day: date | None
    last_day: date | None
    """The span of publication, earlier periods included; None if no article has a date."""
    articles: int
    """Its articles that were published, read or recommended in this period."""
    continued: bool
    """Whether another period already had it."""


class StoriesSummary(Struct):
    """The result of the stories stage."""

    articles: int
    """How many articles were put in chains."""
    with_text: int
    """How many of them had a body; the others were chained by their headline."""
    with_date: int
    left_out: int
    """Articles with no words, or known from too few visits to be trusted."""
    story_count: int
    storyline_count: int
    one_offs: int
    """Stories of a single article."""
    continued: int
    """Stories that another period already had."""
    stories: list[Chain]
    storylines: list[Chain]
    """The 50 largest of each level, largest first. The `chains` table has them all."""
    model: str | None
    """The sentence model, or None if the chains rest on shared words alone."""
    notes: list[StoredNote]
    """Which model was missing, if any, and why."""
    rules_version: int = 1
    """Of the rules that made the chains. Results of format 1 have none, and so count as 1."""
