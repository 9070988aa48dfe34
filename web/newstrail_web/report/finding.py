"""One of the sentences that open the report."""

from dataclasses import dataclass

from markupsafe import Markup

from newstrail_web.report.changes import Change


@dataclass(frozen=True)
class Finding:
    """A sentence, with where to check it and how much it matters."""

    topic: str
    """One of `report_sentences.TOPICS`."""
    evidence: str
    """The id of the section that bears it out."""
    sentence: Markup
    weight: float
    """How much it matters: roughly the share of the audience that it is about. News counts for more than a
    standing fact, by `NEWS`."""
    change: Change | None = None
    against: str = "against"
    """The code of the words that follow the change."""


NEWS = 10
"""A shift of 3 points then ranks with a standing fact about 30% of visits."""
