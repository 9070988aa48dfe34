"""Fragmentation of the lists in a data frame."""

from dataclasses import replace

import numpy as np
import pandas as pd

from newstrail_analytics.diversity.diversity_summary import Exposure, Fragmentation
from newstrail_analytics.diversity.exposure import ExposureTally
from newstrail_analytics.diversity.frames import to_lists
from newstrail_analytics.diversity.listed_chains import Chains
from newstrail_analytics.diversity.lists import Lists
from newstrail_analytics.diversity.variants import Showing, Trial, compare_variants
from newstrail_analytics.diversity.windows import one_for_each_reader
from newstrail_core.errors import UserError
from newstrail_core.notes import Note


def measure_fragmentation(
    lists: pd.DataFrame, stories: pd.DataFrame | None = None, *, ordered: bool = True, seed: int = 0
) -> Fragmentation:
    """The exact mean of 1 - RBO over all pairs of different readers.

    `lists` has `reader_id`, `article_id` and `rank`, and perhaps `variant`, `segment` and `channel`.
    `stories` has `article_id` and `story_id`, and perhaps `storyline_id`. An article that is not in it
    is a story of its own. The seed only affects the random lists that serve as a reference.
    Unless the lists are `ordered`, only which stories they hold counts.
    """
    ranked, reader_ids, article_ids = to_lists(lists)
    ranked = replace(ranked, ordered=ordered)
    chains = Chains.of(article_ids, stories)
    first_lists = one_for_each_reader(ranked)
    overall = ExposureTally(first_lists, chains, seed).exposure()
    if overall is None:
        raise UserError(f"Fragmentation compares readers, so it needs at least two: found {len(reader_ids)}.")
    trial = _trial(ranked, overall, chains, seed)
    if len(first_lists) < len(ranked):
        trial.notes.append(Note("first_variant_counts"))
    if stories is not None and not chains.known.any():
        trial.notes.append(Note("no_listed_article_has_a_story"))
    return Fragmentation(
        fragmentation=overall.fragmentation.value,
        readers=overall.fragmentation.readers,
        level=chains.level,
        overall=overall,
        variants=trial.variants,
        comparisons=trial.comparisons,
        depth=trial.depth,
        notes=trial.notes,
    )


def _trial(lists: Lists, overall: Exposure, chains: Chains, seed: int) -> Trial:
    if "variant" not in lists.about:
        return Trial(int(np.median(lists.lengths)))
    variants = lists.about["variant"]
    showings = {
        str(name): Showing(len(rows), int(np.median(lists.lengths[rows])))
        for name, rows in variants.groupby(variants).indices.items()
    }
    return compare_variants(overall, showings, lists, chains, seed)
