"""RADio's measures for the lists in a data frame."""

import numpy as np
import pandas as pd

from newstrail_analytics.diversity.diversity_summary import DiversitySummary
from newstrail_analytics.diversity.frames import id_text, one_row_per_article, require_columns, to_lists
from newstrail_analytics.diversity.listed_chains import Chains
from newstrail_analytics.diversity.radio import Radio
from newstrail_analytics.diversity.reading_history import History
from newstrail_analytics.diversity.traits import find_traits
from newstrail_analytics.diversity.variants import MAX_VARIANTS
from newstrail_core.errors import UserError
from newstrail_core.notes import Note, StoredNote
from newstrail_core.settings.diversity_settings import DiversitySettings


def measure_diversity(
    lists: pd.DataFrame,
    articles: pd.DataFrame,
    *,
    history: pd.DataFrame | None = None,
    stories: pd.DataFrame | None = None,
    language: str = "en",
    settings: DiversitySettings | None = None,
    seed: int = 0,
) -> DiversitySummary:
    """Calibration, Fragmentation, Activation, Representation and Alternative Voices, for each variant.

    `lists` and `stories` are as for `measure_fragmentation`. `articles` is the pool: `article_id` and any
    of `category`, `title`, `text`, `viewpoints`, `voices`, `complexity` and `sentiment`. `history` has
    `reader_id` and `article_id`, ordered by its `time`, or by its `rank` (1 is newest), or oldest first.
    """
    ranked, reader_ids, listed = to_lists(lists)
    require_columns(articles, "articles", "article_id")
    pool = one_row_per_article(
        articles.assign(article_id=id_text(articles["article_id"])), "articles", listed
    )
    unknown = np.count_nonzero(~listed.isin(pool.index))
    if unknown == len(listed):
        raise UserError("No article in the lists is among the articles: check that both use the same ids.")
    ids = listed.append(pool.index).unique()
    radio = Radio(
        find_traits(pool.reindex(ids), language, settings or DiversitySettings()),
        Chains.of(ids, stories).stories,
        ids.get_indexer(pool.index.sort_values()),
        None if history is None else _history(history, reader_ids, ids),
        seed,
    )
    variants = ranked.about.get("variant", pd.Series("", ranked.about.index))
    if len(names := sorted(set(variants))) > MAX_VARIANTS:
        raise UserError(f"The lists have {len(names):,} variants: compare at most {MAX_VARIANTS} at a time.")
    notes: list[StoredNote] = []
    if unknown:
        notes.append(Note("articles_outside_pool", {"outside": int(unknown), "listed": len(listed)}))
    if stories is None:
        notes.append(Note("no_stories_known"))
    profiles = [radio.profile(ranked.select((variants == name).to_numpy()), "", name) for name in names]
    return DiversitySummary(profiles=profiles, notes=notes)


def _history(views: pd.DataFrame, reader_ids: pd.Index, article_ids: pd.Index) -> History:
    require_columns(views, "history's rows", "reader_id", "article_id")
    if "time" in views:
        views = views.sort_values("time", kind="stable", na_position="first")
    elif "rank" in views:
        views = views.sort_values("rank", kind="stable", na_position="first", ascending=False)
    readers = reader_ids.get_indexer(pd.Index(id_text(views["reader_id"])))
    articles = article_ids.get_indexer(pd.Index(id_text(views["article_id"])))
    known = np.flatnonzero((readers >= 0) & (articles >= 0))
    return History(readers[known], known, articles[known])
