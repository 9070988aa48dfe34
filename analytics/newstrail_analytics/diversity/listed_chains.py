"""Which story, and which storyline, each article in the lists belongs to."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from newstrail_analytics.diversity.diversity_summary import Level
from newstrail_analytics.diversity.frames import id_text, one_row_per_article, require_columns
from newstrail_analytics.diversity.lists import Ints, Mask

_COLUMNS: dict[Level, str] = {"story": "story_id", "storyline": "storyline_id"}


@dataclass(frozen=True)
class Chains:
    """The articles' chains at each level that is known."""

    by_level: dict[Level, Ints]
    """A chain's number for each article's number."""
    known: Mask

    @classmethod
    def of(cls, article_ids: pd.Index, stories: pd.DataFrame | None) -> Self:
        """`stories` has `article_id`, `story_id` and perhaps `storyline_id`."""
        own: Ints = np.arange(len(article_ids), dtype=np.int32)
        by_level: dict[Level, Ints] = {"article": own}
        if stories is None:
            return cls(by_level, np.zeros(len(own), dtype=bool))
        require_columns(stories, "stories", "article_id", "story_id")
        columns = {level: name for level, name in _COLUMNS.items() if name in stories}
        rows = stories[list(columns.values())].assign(article_id=id_text(stories["article_id"]))
        rows = one_row_per_article(rows.dropna(subset="story_id"), "stories", article_ids).reindex(
            article_ids
        )
        for level, name in columns.items():
            by_level[level] = own = number_chains(rows[name], own)
        return cls(by_level, rows["story_id"].notna().to_numpy())

    @property
    def level(self) -> Level:
        """The level of the main score."""
        return "story" if "story" in self.by_level else "article"

    @property
    def stories(self) -> Ints:
        """Each article's chain at that level."""
        return self.by_level[self.level]


def number_chains(labels: pd.Series, smaller: Ints) -> Ints:
    """Numbers from 0. An article without a label stays in its chain from the level below."""
    chains = pd.factorize(labels)[0]
    return pd.factorize(np.where(chains < 0, -1 - smaller, chains))[0].astype(np.int32)
