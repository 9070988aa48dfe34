"""Each segment's profile against all visits, from counts of binned values."""

import pandas as pd

from newstrail_analytics.segments.column_names import UNKNOWN
from newstrail_analytics.segments.segments_summary import Distribution, Feature, Share

_SHOWN_VALUES = 5
_KEPT_VALUES = 50
"""Of a column, for comparing periods. The rest are too rare to move a similarity."""


def profiles(counts: pd.DataFrame, sizes: list[int]) -> tuple[list[list[Feature]], list[Distribution]]:
    """By label, the profile and the distribution.

    `counts` has the `visits` of each `feature`, `value` and `label`, and whether that row is `nameable`.
    """
    counts = counts.assign(
        share=counts["visits"] / counts["label"].map(dict(enumerate(sizes))),
        overall=counts.groupby(["feature", "value"])["visits"].transform("sum") / sum(sizes),
    ).sort_values(["visits", "value"], ascending=[False, True])
    features: list[list[Feature]] = [[] for _ in sizes]
    distributions: list[Distribution] = [{} for _ in sizes]
    shares: dict[tuple[int, str], list[Share]] = {}
    distances: dict[tuple[int, str], float] = {}
    for label, column, value, share, overall, nameable in counts[
        ["label", "feature", "value", "share", "overall", "nameable"]
    ].itertuples(index=False):
        distances[label, column] = distances.get((label, column), 0) + max(share - overall, 0)
        if nameable:
            shares.setdefault((label, column), []).append(Share(value, round(share, 4), round(overall, 4)))
    for (label, column), values in sorted(shares.items()):
        distributions[label][column] = {each.value: each.share for each in values[:_KEPT_VALUES]}
        if (values[0].value, values[0].overall) != (UNKNOWN, 1):
            distinctness = round(distances[label, column], 4)
            features[label].append(
                Feature(column=column, distinctness=distinctness, values=values[:_SHOWN_VALUES])
            )
    return [sorted(own, key=lambda feature: -feature.distinctness) for own in features], distributions
