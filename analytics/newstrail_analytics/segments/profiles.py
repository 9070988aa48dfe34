"""Each segment's profile against all visits, from counts of binned values."""

import pandas as pd

from newstrail_analytics.segments.behaviour_columns import UNKNOWN
from newstrail_analytics.segments.segments_summary import FEWEST_VISITS, Distribution, Feature, Share

OTHER = "(other)"
_SHOWN_VALUES = 5


def profiles(counts: dict[str, pd.DataFrame], label: int) -> list[Feature]:
    """`counts` has a table for each column, with a row for each label and a column for each value."""
    features = []
    for column, table in counts.items():
        own, overall = table.T[label], table.sum() / table.sum().sum()
        shares = own / own.sum()
        shown = own[own >= FEWEST_VISITS].sort_values(ascending=False, kind="stable").index[:_SHOWN_VALUES]
        if len(shown) and list(table.columns) != [UNKNOWN]:
            values = [Share(value, _share(shares[value]), _share(overall[value])) for value in shown]
            distance = _share((shares - overall).abs().sum() / 2)
            title = column.replace("_", " ").capitalize()
            features.append(Feature(column=column, title=title, distinctness=distance, values=values))
    return sorted(features, key=lambda feature: -feature.distinctness)


def distribution(counts: dict[str, pd.DataFrame], label: int) -> Distribution:
    """The shares that rest on enough visits to be kept."""
    rows = {column: table.T[label] for column, table in counts.items()}
    return {
        column: {str(value): _share(count / row.sum()) for value, count in row[row >= FEWEST_VISITS].items()}
        for column, row in rows.items()
    }


def _share(value: float) -> float:
    return round(float(value), 4)
