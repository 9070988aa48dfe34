"""The paper's embeddings: UMAP on mixed columns, and N2D (section 5.1)."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from newstrail_analytics.segments.paper.fuzzy_graphs import dice_graph, intersect, l2_graph
from newstrail_analytics.segments.paper.preparation import Features

EPOCHS = 200
"""umap-learn's default for large data. Its 500 for small data would take most of a fit's time."""
_ENCODER = (128, 64, 10)  # N2D's code of 10, behind layers that suit tens of columns and not images
_TRAINING_STEPS, _BATCH = 3000, 128  # about 40 passes over the default 10,000 training visits
_WIDEST_GAP = 2  # in standard deviations: that of an even two-valued column
_BLUR_AXES, _BLUR = 3, 0.2  # thickens a chain of values, yet is small beside a column's deviation of 1


def umap_embedding(features: Features, seed: int) -> np.ndarray:
    """Two dimensions, from the L2 and Dice graphs weighted by the share of categorical columns."""
    share = features.categorical_share
    blurred = Features(blur(features.numbers, seed), features.codes)
    if share == 0:
        graph = l2_graph(blurred.numbers)
    elif share == 1:
        graph = dice_graph(blurred)
    else:
        graph = intersect(l2_graph(blurred.numbers), dice_graph(blurred), share)
    return lay_out(graph, features.vectors(), 2, seed)


def n2d_embedding(features: Features, training: Features, dimensions: int, seed: int) -> np.ndarray:
    """UMAP of the codes that an autoencoder, fitted on `training` alone, gives to `features`."""
    both = Features(
        np.vstack([training.numbers, features.numbers]), np.vstack([training.codes, features.codes])
    )
    codes = _encode(*np.split(both.vectors(), [len(training)]), seed=seed)
    codes = (codes - codes.mean(axis=0)) / (codes.std(axis=0).max() or 1)
    return lay_out(l2_graph(blur(codes, seed)), codes, dimensions, seed)


def lay_out(graph: sparse.csr_array, vectors: np.ndarray, dimensions: int, seed: int) -> np.ndarray:
    """umap-learn's layout at its default settings, but started from the principal components of `vectors`.

    A spectral start would scatter related islands. The optimizer is that of the paper's day: the newer
    Adam tears segments apart along their categories.
    """
    from umap.umap_ import find_ab_params, simplicial_set_embedding

    a, b = find_ab_params(spread=1.0, min_dist=0.1)
    points, _ = simplicial_set_embedding(
        # A table can have fewer columns than the layout has dimensions.
        np.pad(vectors, [(0, 0), (0, max(0, dimensions - vectors.shape[1]))]),
        sparse.coo_matrix(graph),
        n_components=dimensions,
        initial_alpha=1.0,
        a=a,
        b=b,
        gamma=1.0,
        negative_sample_rate=5,
        n_epochs=EPOCHS,
        init="pca",
        random_state=np.random.RandomState(seed),
        metric="euclidean",
        metric_kwds={},
        densmap=False,
        densmap_kwds={},
        output_dens=False,
        optimizer="compatibility",
    )
    return points.astype(float)


def blur(numbers: np.ndarray, seed: int) -> np.ndarray:
    """Adds slight noise, lest UMAP make an island of each repeated row and tear thin chains apart.

    A value moves about half way to its nearest distinct value, and a few axes of pure noise are added.
    """
    # A stream of its own, unrelated to whatever else this seed has drawn, such as simulated visits.
    rng = np.random.default_rng(seed).spawn(1)[0]
    columns = []
    for column in numbers.T:
        distinct, which = np.unique(column, return_inverse=True)
        gaps = np.diff(distinct, prepend=distinct[0] - _WIDEST_GAP, append=distinct[-1] + _WIDEST_GAP)
        columns.append(rng.normal(column, np.minimum(gaps[:-1], gaps[1:])[which] / 2))
    return np.column_stack([*columns, rng.normal(0, _BLUR, (len(numbers), _BLUR_AXES))]).astype(np.float32)


def _encode(training: np.ndarray, vectors: np.ndarray, *, seed: int) -> np.ndarray:
    batch = min(_BATCH, len(training))
    network = MLPRegressor(
        hidden_layer_sizes=(*_ENCODER, *_ENCODER[-2::-1]),
        activation="tanh",
        batch_size=batch,
        max_iter=max(1, _TRAINING_STEPS * batch // len(training)),
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(training, training.squeeze())
    for layer in range(len(_ENCODER)):
        vectors = np.tanh(vectors @ network.coefs_[layer] + network.intercepts_[layer])
    return vectors
