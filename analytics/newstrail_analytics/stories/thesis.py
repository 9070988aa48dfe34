"""Runs the thesis's setups: a representation of the articles, then a stock clustering algorithm."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import euclidean_distances
from sklearn.metrics.pairwise import cosine_similarity

from newstrail_analytics.content.article_words import full_texts
from newstrail_analytics.content.inference import silent
from newstrail_analytics.content.model_files import Progress
from newstrail_analytics.content.sentences import SentenceModel
from newstrail_analytics.content.word_vectors import mean_word_vectors
from newstrail_analytics.content.words import guess_language
from newstrail_analytics.stories.setups import LINKAGES, Representation, Setup, setup_named
from newstrail_core.errors import UserError
from newstrail_core.settings.model_settings import ModelSettings

MAX_ARTICLES = 15_000
"""These methods compare all pairs."""


class Thesis:
    """The thesis's methods on one set of articles. Each representation is computed once."""

    def __init__(
        self,
        articles: pd.DataFrame,
        *,
        language: str | None = None,
        models: ModelSettings | None = None,
        cache: Path | None = None,
        progress: Progress = silent,
        seed: int = 0,
    ) -> None:
        self._texts = full_texts(articles).tolist()
        if not 0 < len(articles) <= MAX_ARTICLES:
            raise UserError(
                f"The thesis's setups take 1 to {MAX_ARTICLES:,} articles, not {len(articles):,}: "
                "take a sample, or use the default method."
            )
        self._language = language or guess_language(self._texts)
        self._models = models or ModelSettings()
        self._cache, self._progress, self._seed = cache, progress, seed
        self._spaces: dict[Representation, _Space] = {}

    def vectors(self, representation: Representation) -> Any:
        """A row for each article, dense or sparse."""
        return self._space(representation).vectors

    def labels(self, setup: Setup | str) -> np.ndarray:
        """A chain number for each article. DBSCAN's noise is one chain, as in the thesis."""
        setup = setup_named(setup) if isinstance(setup, str) else setup
        if len(self._texts) == 1:
            return np.zeros(1, int)
        return pd.factorize(self._space(setup.representation).cluster(setup, self._seed))[0]

    def candidates(self, setup: Setup) -> Iterator[Setup]:
        """The settings worth trying, at the distances that these texts have."""
        space = self._space(setup.representation)
        if setup.algorithm == "louvain":
            yield from (replace(setup, threshold=tenths / 10) for tenths in range(1, 10))
        elif setup.algorithm == "ahc":
            for linkage in LINKAGES:
                heights = space.tree(linkage)[:, 2]
                between = (heights[1:] + heights[:-1]) / 2
                for cut in _rounded([*between[-30:], *between[:: len(between) // 50 + 1]]):
                    yield replace(setup, threshold=cut, linkage=linkage)
        else:
            radii = _rounded(
                np.quantile(squareform(space.distances, checks=False), np.geomspace(1e-3, 0.6, 20))
            )
            for radius, samples in product(radii, (1, 2, 4, 8, 16, 32, 64)):
                yield replace(setup, threshold=radius, min_samples=samples)

    def _space(self, representation: Representation) -> "_Space":
        if representation not in self._spaces:
            self._spaces[representation] = _Space(self._represent(representation))
        return self._spaces[representation]

    def _represent(self, representation: Representation) -> Any:
        if representation == "sbert":
            if not (name := self._models.sentence_model(self._language)):
                raise UserError("The sbert setups need a sentence model: name one under [models].")
            return SentenceModel(name, self._cache, self._progress).embed(self._texts)
        if not any(self._texts):
            raise UserError("The articles have no words: give them a `title` or a `text`.")
        if representation == "glove":
            if not self._models.word_vectors:
                raise UserError("The glove setups need word vectors: name them with --word-vectors.")
            return mean_word_vectors(self._texts, self._models.word_vectors)
        # The thesis speaks of a binary bag of words, but its thresholds and scores are those of counts.
        kind = TfidfVectorizer if representation == "tfidf" else CountVectorizer
        try:
            return kind(stop_words="english", dtype=np.float32).fit_transform(self._texts)
        except ValueError:
            raise UserError("The articles hold nothing but stop words: give them fuller texts.") from None


class _Space:
    """Distances and trees are kept, so that a search over settings only cuts them anew."""

    def __init__(self, vectors: Any) -> None:
        self.vectors = vectors
        self._trees: dict[str, np.ndarray] = {}

    @cached_property
    def distances(self) -> np.ndarray:
        return euclidean_distances(self.vectors)

    def tree(self, linkage: str) -> np.ndarray:
        if linkage not in self._trees:
            self._trees[linkage] = hierarchy.linkage(squareform(self.distances, checks=False), linkage)
        return self._trees[linkage]

    def cluster(self, setup: Setup, seed: int) -> np.ndarray:
        if setup.algorithm == "ahc":
            return hierarchy.fcluster(self.tree(setup.linkage), setup.threshold, "distance")
        if setup.algorithm == "louvain":
            return self._communities(setup.threshold, seed)
        dbscan = DBSCAN(setup.threshold, min_samples=setup.min_samples, metric="precomputed")
        return dbscan.fit_predict(self.distances)

    def _communities(self, least_cosine: float, seed: int) -> np.ndarray:
        import networkx

        cosines = np.triu(cosine_similarity(self.vectors), 1)
        cosines[cosines < least_cosine] = 0
        labels = np.empty(len(cosines), int)
        graph = networkx.from_numpy_array(cosines)
        for label, members in enumerate(networkx.community.louvain_communities(graph, seed=seed)):
            labels[list(members)] = label
        return labels


def _rounded(values: Any) -> list[float]:
    """To the digits that a user would copy."""
    return sorted({float(f"{value:.3g}") for value in values if value > 0})
