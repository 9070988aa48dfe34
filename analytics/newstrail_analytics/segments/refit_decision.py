"""Decides whether a kept definition of segments should give way to a new one."""

import pandas as pd

from newstrail_analytics.segments.encoding import Indicators, learn_columns
from newstrail_analytics.segments.latent_classes import held_out_bits
from newstrail_analytics.segments.segment_fitting import few_for_each_reader, fit_segments
from newstrail_analytics.segments.segment_model import SegmentModel
from newstrail_analytics.segments.slices import USUAL_SLICES

_FEWEST_DAYS = 6
"""Three held-out days are the fewest that show how much days differ."""
# A refit breaks every series that an editor follows, so it must gain both of these, in bits a visit.
_BETTER_BY_BITS = 0.08
_BETTER_BY_SHARE = 0.1
_STANDARD_ERRORS = 3


def new_fit_is_clearly_better(kept: SegmentModel, visits: pd.DataFrame, seed: int) -> bool:
    """Fits on every other `day`, and compares both definitions on the days between.

    Whole days are held out, so that what one day's news links together counts for nothing.
    """
    visits = few_for_each_reader(visits)
    day, days = pd.factorize(visits["day"], sort=True)
    if len(days) < _FEWEST_DAYS:
        return False
    held_out, kept_labels = day % 2 == 0, kept.predict(visits)
    # A week's held-out days have names that its other days lack.
    weekend = visits["weekday"].isin(["Saturday", "Sunday"])
    kinds_of_day = pd.Categorical.from_codes(weekend.astype(int), pd.Index(["weekday", "weekend"]))
    visits = visits.assign(weekday=kinds_of_day)
    new = fit_segments(visits[~held_out], seed=seed, followed=True)
    if len(new.descriptions) < 2:
        return False
    encoded = Indicators.of(visits, learn_columns(visits[~held_out])[0])
    kept_bits, new_bits = (
        held_out_bits(encoded, labels, held_out) for labels in (kept_labels, new.predict(visits))
    )
    gains = pd.Series(new_bits - kept_bits).groupby(day[held_out]).mean()
    # A definition from a period with too few visits for the usual segments need not be protected.
    was_stunted = len(kept.descriptions) < min(USUAL_SLICES, len(new.descriptions))
    margin = 0 if was_stunted else max(_BETTER_BY_BITS, _BETTER_BY_SHARE * kept_bits.mean())
    error = gains.std() / len(gains) ** 0.5
    return bool(gains.mean() > max(margin, _STANDARD_ERRORS * error))
