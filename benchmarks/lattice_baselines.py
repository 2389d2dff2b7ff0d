"""What the lattice paper compares its methods with. Each gives every node or post a group.

Edge betweenness and Leiden are igraph's. The others are written here from their definitions,
because no maintained Python library offers them.
"""

import random

import igraph
import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.cluster import KMeans, kmeans_plusplus

from benchmarks.lattices import adjacency
from tagtide.lattice import Lattice, children_of_edges

_RESOLUTIONS = (0.3, 1, 3)
_POLE_PAIRS, _RELAXATIONS = 60, 100
_STARTS, _ROUNDS = 6, 30


def _graph(lattice: Lattice) -> igraph.Graph:
    return igraph.Graph(
        lattice.nodes, np.column_stack([lattice.parents, children_of_edges(lattice)])
    )


def edge_betweenness(lattice: Lattice, count: int) -> np.ndarray:
    """Girvan and Newman: remove the edge on the most shortest paths until `count` parts remain."""
    graph = _graph(lattice)
    count = min(max(count, len(graph.connected_components())), lattice.nodes)
    return np.array(graph.community_edge_betweenness().as_clustering(count).membership)


def leiden(lattice: Lattice) -> list[np.ndarray]:
    """Modularity at each resolution. Posts weigh on a node's loop and on its edges upward."""
    graph, carried = _graph(lattice), lattice.node_of_tagset
    graph.add_edges(np.column_stack([carried, carried]))
    weights = np.append(1.0 + lattice.sizes[children_of_edges(lattice)], lattice.sizes[carried])
    random.seed(0)
    return [
        np.array(graph.community_leiden("modularity", weights, resolution=resolution).membership)
        for resolution in _RESOLUTIONS
    ]


def voltage(lattice: Lattice, count: int) -> np.ndarray:
    """Wu and Huberman: wire random pairs of nodes to a battery, and group by voltage.

    Each pair proposes the nodes near either pole. A part is the most proposed node that is left,
    with the nodes that share at least half of its proposals.
    """
    rng, links = np.random.default_rng(0), adjacency(lattice).astype(np.float32)
    mean_of_neighbours = sparse.diags_array(1 / np.maximum(links.sum(axis=1), 1)) @ links
    pairs = np.arange(_POLE_PAIRS)
    high, low = rng.choice(lattice.nodes, (2, _POLE_PAIRS), p=lattice.sizes / lattice.posts)
    volts = np.zeros((lattice.nodes, _POLE_PAIRS), np.float32)
    for _ in range(_RELAXATIONS):
        volts = mean_of_neighbours @ volts
        volts[high, pairs], volts[low, pairs] = 1, -1
    proposals = []
    for column in volts.T:
        band = KMeans(3, init=[[-0.5], [0], [0.5]]).fit_predict(column[:, None])
        proposals += [band == end for end in np.argsort(np.bincount(band, minlength=3))[:2]]
    proposed, part = np.array(proposals), np.zeros(lattice.nodes, np.int64)
    for number in range(1, count):
        seed = (proposed.sum(axis=0) * (part == 0)).argmax()
        shared = proposed[proposed[:, seed]].sum(axis=0)
        part[(part == 0) & (2 * shared >= shared[seed])] = number
    return part


def _members(groups: np.ndarray, count: int) -> tuple[sparse.csr_array, np.ndarray]:
    """A group-by-member matrix, and each group's size (1 if it is empty)."""
    places = np.arange(len(groups))
    matrix = sparse.csr_array((np.ones(len(groups)), (groups, places)), shape=(count, len(groups)))
    return matrix, np.maximum(matrix.sum(axis=1), 1)


def _step(
    kind: str, matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray, count: int
) -> tuple[np.ndarray, float]:
    """Each row's best group given the columns' groups, and the loss before they move."""
    (by_row, heights), (by_column, widths) = _members(rows, count), _members(columns, count)
    row_sums, column_sums = (matrix @ by_column.T).toarray(), (by_row @ matrix).toarray()
    blocks = by_row @ row_sums
    means = blocks / np.outer(heights, widths)
    if kind == "euclidean":
        cost, loss = means**2 @ widths - 2 * row_sums @ means.T, -(blocks * means).sum()
    elif kind == "residue":
        centres = column_sums / heights[:, None] - means[:, columns]
        cost = (centres**2).sum(axis=1) - 2 * (matrix @ centres.T)
        loss = -(row_sums**2 / widths).sum() - heights @ (centres**2).sum(axis=1)
    else:
        shares = (blocks + 1e-9) / (blocks + 1e-9).sum(axis=1, keepdims=True)
        cost = -row_sums @ np.log(shares).T
        loss = xlogy(blocks.sum(axis=0), blocks.sum(axis=0)).sum() - xlogy(blocks, shares).sum()
    return cost.argmin(axis=1), float(loss)


def co_cluster(kind: str, matrix: sparse.csr_array, count: int) -> np.ndarray:
    """Group the posts of a post-by-tag matrix, by the lowest loss of several starts.

    `euclidean` and `residue` are the two squared residues of Cho, Dhillon, Guan and Sra, and
    `information` is Dhillon, Mallela and Modha's. Starts are spread out by k-means++.
    """
    results, flipped = [], matrix.T.tocsr()
    for start in range(_STARTS):
        centres, _ = kmeans_plusplus(matrix, count, random_state=start)
        rows = ((centres**2).sum(axis=1) - 2 * (matrix @ centres.T)).argmin(axis=1)
        columns = (_members(rows, count)[0] @ matrix).toarray().argmax(axis=0)
        for _ in range(_ROUNDS):
            columns, _ = _step(kind, flipped, columns, rows, count)
            before, (rows, loss) = rows, _step(kind, matrix, rows, columns, count)
            if (rows == before).all():
                break
        results.append((loss, start, rows))
    return min(results)[2]
