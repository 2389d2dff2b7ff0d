"""Other ways to group posts. Each takes a frame of `text`, and gives each post's part or null."""

import random

import igraph
import numpy as np
import polars as pl
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from tagtide.text import hashtags
from tagtide.text.index import index_lists, index_words


def _parts(labels: np.ndarray) -> pl.Series:
    return pl.Series(labels).replace(-1, None)


def _strongest(scores: sparse.csr_array) -> np.ndarray:
    return np.where(np.diff(scores.indptr) > 0, scores.argmax(axis=1), -1)


def _one_hot(labels: np.ndarray) -> sparse.csr_array:
    rows = np.flatnonzero(labels >= 0)
    shape = (len(labels), labels.max() + 1)
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, labels[rows])), shape=shape)


def _tag_communities(posts: pl.DataFrame, resolution: float) -> np.ndarray:
    _, tags = index_lists(posts.select(hashtags(pl.col("text"))).to_series())
    together = sparse.triu(tags.T @ tags, 1).tocoo()
    graph = igraph.Graph(tags.shape[1], np.column_stack([together.row, together.col]))
    igraph.set_random_number_generator(random.Random(0))
    found = graph.community_leiden("modularity", together.data.tolist(), resolution=resolution)
    return _strongest(tags @ _one_hot(np.array(found.membership)))


def tag_leiden(posts: pl.DataFrame, resolution: float = 1.0) -> pl.Series:
    """Leiden on how often tags occur together. A post goes where most of its tags are."""
    return _parts(_tag_communities(posts, resolution))


def tag_leiden_bayes(posts: pl.DataFrame, resolution: float = 1.0, rounds: int = 3) -> pl.Series:
    """The same, and then naive Bayes puts every post in one of the 200 largest communities."""
    labels = _tag_communities(posts, resolution)
    place = np.argsort(np.argsort(-np.bincount(labels[labels >= 0]), kind="stable"))
    labels = np.where((labels >= 0) & (place[labels] < 200), place[labels], -1)
    _, words = index_words(posts["text"], min_posts=2)
    for _ in range(rounds):
        groups = _one_hot(labels)
        counts = (words.T @ groups).toarray() + np.float32(0.1)
        likelihoods, priors = np.log(counts / counts.sum(axis=0)), np.log(groups.sum(axis=0) + 1e-9)
        blocks = (words[start : start + 50_000] for start in range(0, len(labels), 50_000))
        labels = np.concatenate([(block @ likelihoods + priors).argmax(axis=1) for block in blocks])
    return _parts(labels)


def k_means(posts: pl.DataFrame, clusters: int) -> pl.Series:
    _, words = index_words(posts["text"], min_posts=2)
    vectors = normalize(TfidfTransformer().fit_transform(words))
    vectors.indices, vectors.indptr = vectors.indices.astype("i4"), vectors.indptr.astype("i4")
    return _parts(KMeans(clusters, random_state=0).fit_predict(vectors))
