"""The four consensus functions: CSPA, HGPA, HBGF and NMF (section 3).

HGPA and NMF take rows that no member tells apart as one, with a weight, and so clusters that several members
share. That leaves their objectives as they are, at a fraction of the work.
"""

import warnings
from dataclasses import dataclass
from functools import cache, cached_property

import mtkahypar
import numpy as np
import pymetis
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from newstrail_analytics.segments.paper.sampling import DEFAULT_SAMPLE, random_rows

CONSENSUS_ROWS = DEFAULT_SAMPLE
"""CSPA and NMF need memory for every pair of rows, so a larger sample is cut to this many."""
IMBALANCE = 0.3
"""A partitioner's largest part may exceed an even share by this fraction: segments are seldom even."""
_ZERO = 1e-6  # as in scikit-learn's NMF


@dataclass(frozen=True)
class Ensemble:
    """Labelings as a hypergraph: a node for each distinct row, and an edge for each distinct cluster."""

    labelings: np.ndarray
    incidence: np.ndarray
    """Whether each node is in each edge."""
    node_of_row: np.ndarray
    node_weights: np.ndarray
    edge_weights: np.ndarray

    @classmethod
    def of(cls, labelings: np.ndarray) -> "Ensemble":
        """From a labeling in each row of the array."""
        nodes, node_of_row, node_weights = _distinct_rows(memberships(labelings).astype(bool).toarray())
        edges, _, edge_weights = _distinct_rows(nodes.T)
        return cls(labelings, edges.T, node_of_row, node_weights, edge_weights)

    @cached_property
    def co_association(self) -> np.ndarray:
        """In how many labelings each two nodes share a cluster."""
        members = self.incidence.astype(np.float32)
        return (members * self.edge_weights.astype(np.float32)) @ members.T


def cspa(ensemble: Ensemble, count: int, seed: int) -> np.ndarray:
    """METIS on the graph whose edges count how often two rows share a cluster."""
    # Row by row, since METIS cuts a graph of weighted nodes differently.
    together = ensemble.co_association[ensemble.node_of_row][:, ensemble.node_of_row]
    np.fill_diagonal(together, 0)
    return _metis(sparse.csr_array(together), count, seed)


def hgpa(ensemble: Ensemble, count: int, seed: int) -> np.ndarray:
    """Mt-KaHyPar on the hypergraph whose edges are the clusters. Its deterministic preset needs no seed."""
    context = partitioner().context_from_preset(mtkahypar.PresetType.DETERMINISTIC)
    context.set_partitioning_parameters(count, IMBALANCE, mtkahypar.Objective.KM1)
    context.logging = False
    edges = [np.flatnonzero(edge).tolist() for edge in ensemble.incidence.T]
    weights = ensemble.node_weights.tolist(), ensemble.edge_weights.tolist()
    hypergraph = partitioner().create_hypergraph(context, *ensemble.incidence.shape, edges, *weights)
    return np.array(hypergraph.partition(context).get_partition())[ensemble.node_of_row]


def hbgf(ensemble: Ensemble, count: int, seed: int) -> np.ndarray:
    """METIS on the bipartite graph of rows and clusters, which is sparse enough to take them all."""
    members = memberships(ensemble.labelings)
    graph = sparse.block_array([[None, members], [members.T, None]], format="csr")
    return _metis(graph, count, seed)[: members.shape[0]]


def nmf(ensemble: Ensemble, count: int, seed: int) -> np.ndarray:
    """A row goes to the factor that explains most of its co-association."""
    # The error is squared, so a node's row and column are scaled by the root of its weight.
    roots = np.sqrt(ensemble.node_weights, dtype=np.float32)
    together = ensemble.co_association * roots * roots[:, None]
    start = _nndsvda(together, roots, count, seed)
    model = NMF(start.shape[1], init="custom")
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        loadings = model.fit_transform(together, W=start, H=start.T.copy())
    return (loadings * np.linalg.norm(model.components_, axis=1)).argmax(axis=1)[ensemble.node_of_row]


FUNCTIONS = {"CSPA": cspa, "HGPA": hgpa, "HBGF": hbgf, "NMF": nmf}


def consensus_labelings(labelings: np.ndarray, count: int, seed: int) -> dict[str, np.ndarray]:
    """Each function's partition of the rows into at most `count` parts."""
    rows = random_rows(labelings.shape[1], CONSENSUS_ROWS, seed)
    ensemble = Ensemble.of(labelings[:, rows])
    found = {name: function(ensemble, count, seed) for name, function in FUNCTIONS.items()}
    if len(rows) == labelings.shape[1]:
        return found
    members = memberships(labelings)
    return {name: _extend(labels, members[rows], members) for name, labels in found.items()}


def memberships(labelings: np.ndarray) -> sparse.csr_array:
    """A row for each row, a column for each cluster of each labeling, and a 1 where it is a member."""
    codes = np.array([np.unique(labels, return_inverse=True)[1] for labels in labelings], np.int32)
    counts = codes.max(axis=1) + 1
    columns = (codes.T + counts.cumsum() - counts).ravel()
    starts = np.arange(0, codes.size + 1, len(codes))
    return sparse.csr_array((np.ones(codes.size, np.float32), columns, starts))


def _nndsvda(together: np.ndarray, roots: np.ndarray, count: int, seed: int) -> np.ndarray:
    """The start that scikit-learn would take on all rows. Its own ignores weights, and ends elsewhere."""
    vectors, values, _ = randomized_svd(together, count, random_state=seed)
    larger_side = np.where((vectors * np.abs(vectors)).sum(axis=0) < 0, -1, 1)
    start = np.sqrt(values) * vectors * larger_side
    mean = roots @ together @ roots / (roots @ roots) ** 2
    return np.where(start > _ZERO * roots[:, None], start, mean * roots[:, None]).astype(
        np.float32, order="C"
    )


def _extend(labels: np.ndarray, chosen: sparse.csr_array, members: sparse.csr_array) -> np.ndarray:
    """Every row joins the part that it shares a cluster with most often, on average."""
    parts = memberships(labels[None]).toarray()
    return (members @ (chosen.T @ (parts / parts.sum(axis=0)))).argmax(axis=1)


def _distinct_rows(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct rows, which of them each row is, and how often each occurs."""
    keys = np.array([row.tobytes() for row in np.packbits(flags, axis=1)])
    _, first, which, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    return flags[first], which, counts


def _metis(graph: sparse.csr_array, count: int, seed: int) -> np.ndarray:
    whole = pymetis.zero_copy_dtype()
    adjacency = pymetis.CSRAdjacency(graph.indptr.astype(whole), graph.indices.astype(whole))
    options = pymetis.Options(seed=seed, ufactor=int(1000 * IMBALANCE))
    found = pymetis.part_graph(
        count, adjacency, eweights=graph.data.astype(whole), recursive=False, options=options
    )
    return np.asarray(found.vertex_part)


@cache
def partitioner() -> mtkahypar.Initializer:
    """Mt-KaHyPar may be initialized only once in a process."""
    return mtkahypar.initialize(1, False)
