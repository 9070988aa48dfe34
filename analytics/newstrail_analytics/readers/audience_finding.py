"""Audiences for any table of reads."""

import numpy as np
import pandas as pd

from newstrail_analytics.readers.audience_model import AudienceModel, fit_audiences
from newstrail_analytics.readers.read_counts import ReadCounts, count_reads


def find_audiences(reads: pd.DataFrame, apply: pd.DataFrame | None = None, *, seed: int = 0) -> pd.DataFrame:
    """`reader_id` and `audience`, for each reader of `apply`, or else of the `reads` that are fitted on.

    Both have `reader_id` and `category`, a row for each read. With a `time`, big stories count for less.
    """
    readers, counts = count_reads(reads)
    model = fit_audiences(counts, seed)
    if apply is not None:
        readers, counts = count_reads(apply)
    return label_readers(model, readers, counts).reset_index()


def label_readers(model: AudienceModel, readers: pd.Index, counts: ReadCounts) -> pd.Series:
    """Each reader's audience, by name."""
    names = np.array(model.labels, dtype=object)[model.classify(counts)]
    return pd.Series(names, readers.rename("reader_id"), name="audience", dtype="str")
