"""Fits the default segments, and labels visits with them."""

import msgspec
import numpy as np
import pandas as pd

from newstrail_analytics.segments.encoding import Column, Indicators, learn_columns
from newstrail_analytics.segments.latent_classes import classify
from newstrail_analytics.segments.naming import EVERYBODY, name_segments
from newstrail_analytics.segments.segments_summary import FEWEST_VISITS, Structure
from newstrail_analytics.segments.selection import MOST_CLASSES, choose, reliability, try_candidates
from newstrail_analytics.segments.structure import NOTHING_LARGE, judge, lacks_input
from newstrail_core.errors import UserError

SAMPLE = 100_000
BATCH_ROWS = 200_000
_SMALLEST_SHARE = 0.005


class SegmentModel(msgspec.Struct, kw_only=True, tag_field="format", tag="newstrail-segments-1"):
    """Lists run by label, from the largest segment down."""

    columns: list[Column]
    ignored: dict[str, str]
    """Why each other column was left out."""
    structure: Structure
    names: list[str]
    reliability: list[float] | None = None
    weights: list[list[float]] = []
    """Empty with one segment."""

    def predict(self, visits: pd.DataFrame) -> np.ndarray:
        labels = np.zeros(len(visits), int)
        if self.weights:
            weights = np.array(self.weights, np.float32)
            for start in range(0, len(visits), BATCH_ROWS):
                batch = slice(start, start + BATCH_ROWS)
                labels[batch] = classify(Indicators.of(visits.iloc[batch], self.columns), weights)
        return labels

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    @staticmethod
    def from_json(saved: bytes | str) -> "SegmentModel":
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


def fit_segments(
    visits: pd.DataFrame, *, n_segments: int | None = None, sample: int = SAMPLE, seed: int = 0
) -> SegmentModel:
    """Fits on up to `sample` visits. Without structure there is one segment, whatever `n_segments` says."""
    if n_segments is not None and not 2 <= n_segments <= MOST_CLASSES:
        raise UserError(f"The number of segments is {n_segments}: choose one from 2 to {MOST_CLASSES}.")
    rng = np.random.default_rng(seed)
    if len(visits) > sample:
        visits = visits.sample(sample, random_state=rng)
    columns, ignored = learn_columns(visits)
    encoded = Indicators.of(visits, columns)

    def unsegmented(reason: Structure) -> SegmentModel:
        return SegmentModel(columns=columns, ignored=ignored, structure=reason, names=[EVERYBODY])

    if structure := lacks_input(encoded):
        return unsegmented(structure)
    candidates = try_candidates(encoded, n_segments, rng)
    chosen, has_gaps = choose(candidates, encoded)
    structure = judge(encoded, candidates, has_gaps, rng)
    if structure.verdict == "no_structure":
        return unsegmented(structure)
    weights = _largest_first(encoded, chosen.refit(encoded, n_segments))
    if len(weights) < 2:
        return unsegmented(NOTHING_LARGE)
    labels = classify(encoded, weights)
    return SegmentModel(
        columns=columns,
        ignored=ignored,
        structure=structure,
        names=name_segments(encoded, labels),
        reliability=reliability(labels, [classify(encoded, fit) for fit in chosen.fits]),
        weights=weights.tolist(),
    )


def _largest_first(visits: Indicators, weights: np.ndarray) -> np.ndarray:
    """Classes too small to report give their visits to the others."""

    def sizes(classes: np.ndarray) -> np.ndarray:
        return np.bincount(classify(visits, classes), minlength=len(classes))

    kept = weights[sizes(weights) >= max(FEWEST_VISITS, _SMALLEST_SHARE * len(visits))]
    if len(kept) < 2:
        return kept
    return kept[np.argsort(-sizes(kept), kind="stable")]
