"""A site's views and articles, numbered so that no number depends on anything later."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from newstrail_analytics.diversity.lists import Ints
from newstrail_analytics.recommenders.recommender import NONE, Articles, Views
from newstrail_analytics.recommenders.stories_so_far import stories_so_far

_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class SiteLog:
    """All that happened. Only the walk and the scoring hold this: recommenders get parts of it."""

    views: Views
    articles: Articles
    known_from: Ints
    """By article, and rising: the first view at which it exists."""
    following: Ints
    """By view: the other article that its visit opened next, or `NONE`."""

    @classmethod
    def of(cls, views: pd.DataFrame, articles: pd.DataFrame) -> Self:
        """`views` has `time`, `reader`, `visit` and `article_id`, in time order.

        `articles` has `article_id`, and any of `published`, `imported`, `category` and `title`. One that was
        not imported exists from its first view: to list it earlier would tell that someone will read it.
        """
        time = views["time"].to_numpy(np.int64)
        codes, viewed = pd.factorize(views["article_id"])
        first_views = pd.Series(np.unique(codes, return_index=True)[1], pd.Index(viewed, dtype="str"))
        facts = _in_order_of_appearance(articles, first_views, time)
        article = facts.index.get_indexer(first_views.index)[codes].astype(np.int32)
        reader, visit = (pd.factorize(views[name])[0].astype(np.int32) for name in ("reader", "visit"))
        previous, following = _neighbours(visit, article)
        published = facts["published"].to_numpy()
        known = Articles(
            facts.index.to_numpy(object),
            published,
            pd.factorize(facts["category"])[0],
            stories_so_far(facts["title"].astype("str").fillna("").tolist(), published),
        )
        return cls(Views(time, reader, visit, article, previous), known, facts["from"].to_numpy(), following)

    def moments(self, start: int, end: int) -> Ints:
        """The views between two times that another article followed."""
        time = self.views.time
        return np.flatnonzero((self.following != NONE) & (time >= start) & (time < end))


def _in_order_of_appearance(articles: pd.DataFrame, first_views: pd.Series, time: Ints) -> pd.DataFrame:
    facts = articles.set_index("article_id").reindex(columns=["published", "imported", "category", "title"])
    facts = facts.reindex(facts.index.astype("str").union(first_views.index))
    first_view = first_views.reindex(facts.index, fill_value=len(time)).to_numpy()
    stated = facts["published"].astype("Int64").fillna(_NEVER).to_numpy(np.int64)
    announced = np.where(facts["imported"].isin([True]), np.searchsorted(time, stated), len(time))
    facts["from"] = np.minimum(first_view, announced)
    facts["published"] = np.minimum(stated, np.append(time, _NEVER)[first_view])
    return facts[facts["from"] < len(time)].sort_values(["from", "published"], kind="stable")


def _neighbours(visit: Ints, article: Ints) -> tuple[Ints, Ints]:
    order = np.argsort(visit, kind="stable")
    before, after = order[:-1], order[1:]
    moved_on = (visit[before] == visit[after]) & (article[before] != article[after])
    previous, following = np.full((2, len(visit)), NONE, dtype=np.int32)
    previous[after[moved_on]] = article[before[moved_on]]
    following[before[moved_on]] = article[after[moved_on]]
    return previous, following
