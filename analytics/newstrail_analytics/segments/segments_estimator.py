"""The default segments as a scikit-learn estimator."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from newstrail_analytics.segments.segment_fitting import SAMPLE, fit_segments
from newstrail_analytics.segments.segment_model import SegmentModel
from newstrail_analytics.segments.segment_wording import rule_in_words
from newstrail_analytics.segments.structure_verdict import Structure


class Segments(ClusterMixin, BaseEstimator):
    """Segments a data frame of visits with numeric and categorical columns.

    It fits on up to `sample` visits, and chooses the number of segments unless `n_segments` is given.
    Labels count from 0, the largest segment first.
    """

    def __init__(self, n_segments: int | None = None, *, sample: int = SAMPLE, seed: int = 0) -> None:
        self.n_segments = n_segments
        self.sample = sample
        self.seed = seed

    def fit(self, visits: pd.DataFrame, y: None = None) -> Self:
        """Sets `labels_`, and the other attributes that end in an underscore."""
        self.model_ = fit_segments(visits, n_segments=self.n_segments, sample=self.sample, seed=self.seed)
        self.labels_ = self.predict(visits)
        return self

    def predict(self, visits: pd.DataFrame) -> np.ndarray:
        """Unseen categories and missing values are labelled too."""
        check_is_fitted(self)
        return self.model_.predict(visits)

    @property
    def names_(self) -> list[str]:
        """By label. A name is true of most of its segment's visits, and of few others."""
        return self.model_.names

    @property
    def rules_(self) -> list[str]:
        """By label, the rule behind the name."""
        return [rule_in_words(description) for description in self.model_.descriptions]

    @property
    def reliability_(self) -> list[float] | None:
        """By label, the mean Jaccard overlap with refits on resampled visits; None with one segment."""
        return self.model_.reliability

    @property
    def structure_(self) -> Structure:
        """Whether the segments are distinct groups or slices, or why there is only one."""
        return self.model_.structure

    def to_json(self) -> str:
        """The fit, which `from_json` reads."""
        check_is_fitted(self)
        return self.model_.to_json().decode()

    @classmethod
    def from_json(cls, saved: str | bytes) -> Self:
        """An estimator that predicts as the saved one did."""
        segments = cls()
        segments.model_ = SegmentModel.from_json(saved)
        return segments
