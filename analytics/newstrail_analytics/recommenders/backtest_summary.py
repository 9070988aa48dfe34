"""What a backtest reports."""

from msgspec import Struct

from newstrail_analytics.diversity.diversity_summary import Measure
from newstrail_core.notes import Note

Interval = tuple[float, float] | None
"""At 95%, by reader; None where there are too few readers."""


class Scores(Struct, kw_only=True):
    """How one recommender's lists of ten did."""

    recommender: str
    dial: float = 0.0
    hit_rate: float
    """The share of lists that held the article which was opened next."""
    mrr: float
    """The mean of 1 / that article's rank, or of 0 where it was not listed."""
    mrr_gain: float
    """Over `popular`, at the same moments."""
    coverage: float
    """The share of the articles that were in any list."""
    fragmentation: float | None
    """None if no two readers came at about the same time."""
    shared_of_ten: float | None
    """How many of ten stories two readers' lists share."""
    intervals: dict[str, Interval]
    """By the name of the figure."""
    moments: int
    short_lists: float
    """The share of lists that had fewer than ten articles."""
    diversity: list[Measure] = []
    reranked: "list[Scores]" = []
    """The same as the dial turns, for the one recommender that was re-ranked."""


class Backtest(Struct, kw_only=True):
    """The recommenders' scores, and what they rest on."""

    scores: list[Scores]
    notes: list[Note]

    @property
    def curve(self) -> list[Scores]:
        """The re-ranked recommender at each setting of the dial, from 0."""
        return next([scores, *scores.reranked] for scores in self.scores if scores.reranked)
