"""A fitted segmentation: it labels visits, and is saved as JSON."""

from hashlib import sha256
from typing import Literal

import msgspec
import numpy as np
import pandas as pd

from newstrail_analytics.segments.encoding import Indicators, has_trait
from newstrail_analytics.segments.latent_classes import classify
from newstrail_analytics.segments.segment_rules import Column, Description
from newstrail_analytics.segments.segment_wording import name_in_words, numbered
from newstrail_analytics.segments.structure_verdict import Structure
from newstrail_core.errors import UserError

BATCH_ROWS = 200_000


class SegmentModel(msgspec.Struct, kw_only=True, rename={"worded_names": "names"}):
    """Lists run by label, from the largest segment down."""

    format: Literal["newstrail-segments-1", "newstrail-segments-2"] = "newstrail-segments-2"
    columns: list[Column]
    """Those that labelling reads."""
    ignored: dict[str, str]
    """Why some other columns could not be used."""
    structure: Structure
    descriptions: list[Description] = []
    worded_names: list[str] = []
    """Format 1 has these in place of descriptions."""
    reliability: list[float] | None = None
    weights: list[list[float]] = []
    """A latent class model. Without one, the descriptions' rules are the definition."""

    @property
    def names(self) -> list[str]:
        """A different one for each segment."""
        return self.worded_names or numbered(map(name_in_words, self.descriptions))

    def predict(self, visits: pd.DataFrame) -> np.ndarray:
        """Each visit's label. Unseen categories and missing values are labelled too."""
        labels = np.zeros(len(visits), int)
        if self.weights:
            weights = np.array(self.weights, np.float32)
            for start in range(0, len(visits), BATCH_ROWS):
                batch = slice(start, start + BATCH_ROWS)
                labels[batch] = classify(Indicators.of(visits.iloc[batch], self.columns), weights)
        else:
            for label, description in enumerate(self.descriptions[1:], 1):
                labels[np.all([has_trait(visits, trait) for trait in description.rule], axis=0)] = label
        return labels

    @property
    def key(self) -> str:
        """The same for two models only if they give the same labels."""
        rules = [description.rule for description in self.descriptions]
        labelling = (self.columns, self.weights) if self.weights else rules
        return sha256(msgspec.json.encode(labelling)).hexdigest()[:16]

    def to_json(self) -> bytes:
        """What `from_json` reads."""
        return msgspec.json.encode(self)

    @staticmethod
    def from_json(saved: bytes | str) -> "SegmentModel":
        """A model that this or any earlier release saved."""
        try:
            model = msgspec.json.decode(saved, type=SegmentModel)
        except msgspec.DecodeError as error:
            raise UserError(f"This is not a saved segment model ({error}): fit and save it again.") from None
        width = 1 + sum(column.size for column in model.columns)
        if model.weights and [len(row) for row in model.weights] != [width] * len(model.names):
            raise UserError(
                "The saved segment model's weights do not match its columns: fit and save it again."
            )
        return model
