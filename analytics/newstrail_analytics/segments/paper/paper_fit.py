"""What an analysis needs of the paper's method: its columns, its segments and its own verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from newstrail_analytics.segments.paper.paper_estimator import PaperSegments
from newstrail_analytics.segments.paper.preparation import NothingToSegment
from newstrail_analytics.segments.paper.sampling import DEFAULT_SAMPLE, random_rows

PAPER_COLUMNS = (
    "hour",
    "weekday",
    "week_of_month",
    "city",
    "country",
    "device",
    "depth",
    "content_success",
    "posting_duration",
    "lead_category",
    "columnist",
    "person",
    "organization",
    "location",
)
"""The columns of `visits` that section 4.1 lists. Its month is the same throughout a sample."""

CLUSTERABLE_HOPKINS = 0.95
"""Section 5.2 accepts an embedding as clusterable above this Hopkins statistic."""

PaperVerdict = Literal["clusterable", "weakly_clusterable", "too_few"]


@dataclass(frozen=True)
class PaperFit:
    """The method's result. Only `too_few` comes with one segment: otherwise the method always splits."""

    verdict: PaperVerdict
    hopkins: float | None
    """Of the sample's embedding: 0.5 if it is spread evenly, and towards 1 as it clumps."""
    fitted_visits: int
    columns: list[str]
    """Those that the segments were made from: constant and redundant ones are left out."""
    predict: Callable[[pd.DataFrame], np.ndarray]
    """Labels any visits, from 0 for the sample's largest segment."""


def fit_paper(visits: pd.DataFrame, seed: int = 0) -> PaperFit:
    """Runs the method on a sample of the visits. Visits that are too few or all alike are one segment."""
    sample = visits.iloc[random_rows(len(visits), DEFAULT_SAMPLE, seed)]
    try:
        model = PaperSegments(seed=seed).fit(sample)
    except NothingToSegment:
        return PaperFit("too_few", None, len(sample), [], lambda others: np.zeros(len(others), int))
    return PaperFit(paper_verdict(model.hopkins_), model.hopkins_, len(sample), model.columns_, model.predict)


def paper_verdict(hopkins: float) -> PaperVerdict:
    """Whether an embedding passes the paper's own test of a tendency to cluster."""
    return "clusterable" if hopkins > CLUSTERABLE_HOPKINS else "weakly_clusterable"
