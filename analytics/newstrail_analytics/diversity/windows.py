"""Cuts time into windows, so that only lists which were shown at about the same time are compared."""

from dataclasses import replace

import numpy as np
import pandas as pd

from newstrail_analytics.diversity.lists import Lists

WINDOW_MINUTES = (15, 30, 60, 180, 360)
"""From what a list of the latest news lasts, to a quarter of a day."""
ENOUGH_LISTS = 100
"""A window is wide enough for a variant once this many of its lists, or half of them, have company in it."""
SERVED_SHARE = 0.9
"""Variants with this share of the lists decide, so that a rare one does not widen the window for all."""


def first_in_windows(lists: Lists) -> tuple[Lists, int]:
    """Each reader's first list of each variant in each window, and the windows' length in minutes.

    The lists come earliest first, with the `minute` since 1970. They gain a `slot` (windows since 1970)
    and a `window`. A reader who saw two variants keeps a list for each, so that the comparison can warn.
    """
    for minutes in WINDOW_MINUTES:
        about = lists.about.assign(slot=lists.about["minute"] // minutes)
        first = ~about.duplicated(["slot", "reader", "variant"]).to_numpy()
        if _leaves_company(about[first]):
            break
    return replace(lists, about=about.assign(window=pd.factorize(about["slot"])[0])).select(first), minutes


def one_for_each_reader(lists: Lists) -> Lists:
    """Each reader's first list in each window, whatever its variant."""
    return lists.select(~lists.about.duplicated(["window", "reader"]).to_numpy())


def _leaves_company(about: pd.DataFrame) -> bool:
    sizes = about.groupby(["variant", "slot"]).size()
    lists, paired = (each.groupby("variant").sum() for each in (sizes, sizes.where(sizes > 1, 0)))
    return bool(lists[paired >= np.minimum(ENOUGH_LISTS, lists / 2)].sum() >= SERVED_SHARE * lists.sum())
