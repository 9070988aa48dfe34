"""The choice of an index by variance, and Table 3's ranking of approaches (section 5.4)."""

import numpy as np
import pandas as pd

from newstrail_analytics.segments.paper.validity import HIGHER_IS_BETTER

MATCH = "Hyperparameter match"
APPROACHES = ("Consensus", MATCH, "ANMI")
# Table 2 leaves out Dunn's index.
CANDIDATE_METRICS = [index for index in HIGHER_IS_BETTER if index != "DI"]
_TOP = 5  # section 5.4.2 ranks the five best members, and gives all others sixth place


def choose_metric(members: pd.DataFrame) -> str:
    """The index that varies most over an ensemble, once each is scaled to [0, 1]."""
    scores = members[CANDIDATE_METRICS]
    return str(((scores - scores.min()) / (scores.max() - scores.min())).var().fillna(0).idxmax())


def evaluate(members: pd.DataFrame, selected: pd.DataFrame) -> pd.DataFrame:
    """Steps 1 to 3 for one strategy. `selected` has the scores of its three approaches, in order."""
    metric = choose_metric(members)
    scores = members[metric]
    sign = -1 if HIGHER_IS_BETTER[metric] else 1
    places = (sign * scores).round(9).rank(method="min")
    optimal = members.iloc[places.argmin()]
    # A consensus is no member, so it takes the place of its match.
    place = places[selected.index[[1, 1, 2]]].clip(upper=_TOP + 1).to_numpy(int)
    shortfall = sign * (selected[metric] - optimal[metric]) / (np.ptp(scores) or 1)
    return selected.assign(
        approach=list(APPROACHES),
        metric=metric,
        value=selected[metric],
        optimal_algorithm=optimal["algorithm"],
        optimal_configuration=optimal["configuration"],
        optimal_clusters=optimal["clusters"],
        optimal_value=optimal[metric],
        exact_match=(place <= _TOP) & [False, True, True],
        closeness=shortfall.clip(0, 1).fillna(1).round(9),
        rank_weighted=place,
    )


def rank_approaches(table: pd.DataFrame) -> pd.DataFrame:
    """Step 4: ranks the six approaches on one embedding of one sample, 1 being the best."""
    weight = table["closeness"] * table["rank_weighted"]
    return table.assign(weight=weight, rank=weight.rank(method="min").astype(int))
