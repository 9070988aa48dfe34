"""Audiences as a scikit-learn estimator."""

from typing import Self

import msgspec
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from newstrail_analytics.readers.audience_finding import label_readers
from newstrail_analytics.readers.audience_model import AudienceModel, agreement_of_refits, fit_audiences
from newstrail_analytics.readers.read_counts import count_reads
from newstrail_core.errors import UserError


class Audiences(ClusterMixin, BaseEstimator):
    """Groups readers by a data frame of their reads: `reader_id`, `category` and, if known, `time`."""

    def __init__(self, *, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, reads: pd.DataFrame, y: None = None) -> Self:
        """Sets `labels_`, `names_`, and `agreement_`: from 0 to 1, how alike two refits came out."""
        readers, counts = count_reads(reads)
        self.model_ = fit_audiences(counts, self.seed)
        self.agreement_ = agreement_of_refits(counts, self.seed)
        self.labels_ = label_readers(self.model_, readers, counts)
        return self

    def predict(self, reads: pd.DataFrame) -> pd.Series:
        """Each reader's audience, indexed by reader id in order of appearance."""
        check_is_fitted(self)
        return label_readers(self.model_, *count_reads(reads))

    @property
    def names_(self) -> list[str]:
        """Each audience is named for its main categories, but for the last, whose readers have none."""
        return self.model_.names

    def to_json(self) -> str:
        """The fit, which `from_json` reads."""
        check_is_fitted(self)
        return msgspec.json.encode(self.model_).decode()

    @classmethod
    def from_json(cls, saved: str | bytes) -> Self:
        """An estimator that predicts as the saved one did."""
        audiences = cls()
        try:
            audiences.model_ = msgspec.json.decode(saved, type=AudienceModel)
        except msgspec.DecodeError as error:
            raise UserError(
                f"These are no saved audiences ({error}): give what `to_json` returned."
            ) from None
        return audiences
