"""The methods of Li, Wang and Chang's Section 6.1, each of which reads one sample."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tagtide.keywords import greedy
from tagtide.keywords.evidence import Evidence
from tagtide.keywords.selection import Floats, Ints, Request, Selection

_BH1_PRIORS = (1, 3, 10, 30, 100, 200)
_BH2_SMOOTHING = 2_000


class Counts(NamedTuple):
    """A sample's candidate words: those in an on-topic post, and in enough posts in all."""

    sample: Evidence
    columns: Ints
    targets: sparse.csr_array
    """The on-topic posts by the candidates."""
    target_weight: Floats
    on_topic: Floats
    volume: Floats

    @classmethod
    def of(cls, sample: Evidence, request: Request, min_posts: int | None) -> "Counts":
        vocabulary, matrix = sample.index
        targets, weight = matrix[sample.on_topic], sample.weight[sample.on_topic]
        if min_posts is None:
            min_posts = round(len(weight) ** 0.5 / 2)
        on_topic = greedy.column_sums(targets, weight)
        is_common = greedy.column_sums(matrix, np.ones(matrix.shape[0])) >= min_posts
        columns = np.flatnonzero((on_topic > 0) & is_common & request.allows(vocabulary))
        volume = greedy.column_sums(matrix, sample.weight)[columns]
        return cls(sample, columns, targets[:, columns], weight, on_topic[columns], volume)


def atm(counts: Counts, max_keywords: int, budget: float) -> Ints:
    return greedy.atm(counts.targets, counts.target_weight, counts.volume, max_keywords, budget)


def bh1(counts: Counts, max_keywords: int, budget: float) -> Ints:
    """Smoothed odds of being on topic. The two priors are those that do best on the sample."""
    weight, by_word = counts.sample.weight, counts.sample.index.matrix.tocsc()

    def catch(chosen: Ints) -> float:
        matched = np.zeros(len(weight), np.bool_)
        matched[by_word[:, counts.columns[chosen]].indices] = True
        kept = min(1.0, budget / max(weight[matched].sum(), 1e-9))
        return float(weight[matched & counts.sample.on_topic].sum() * kept)

    on, off = counts.on_topic / weight.mean(), (counts.volume - counts.on_topic) / weight.mean()
    priors = product(_BH1_PRIORS, repeat=2)
    return max((_top((on + a) / (off + b), max_keywords) for a, b in priors), key=catch)


def bh2(counts: Counts, max_keywords: int, budget: float) -> Ints:
    """Least KL divergence from the topic's language model to that of the word's posts."""
    matrix, weight = counts.sample.index.matrix, counts.sample.weight / counts.sample.weight.mean()
    in_topic = greedy.column_sums(matrix, weight * counts.sample.on_topic)
    background = greedy.column_sums(matrix, weight)
    # Dirichlet smoothing makes the absent words' terms alike, so only the present ones are summed.
    together = sparse.csr_array((matrix[:, counts.columns].T * weight) @ matrix)
    lengths = together.sum(axis=1)
    smoothing = _BH2_SMOOTHING * background / background.sum()
    together.data = np.log1p(together.data / smoothing[together.indices])
    fit = together @ (in_topic / in_topic.sum()) - np.log1p(lengths / _BH2_SMOOTHING)
    return _top(fit, max_keywords)


def bh3(counts: Counts, max_keywords: int, budget: float) -> Ints:
    """The Robertson-Sparck Jones weight."""
    unit, posts = counts.sample.weight.mean(), len(counts.sample.weight)
    on, off = counts.on_topic / unit, (counts.volume - counts.on_topic) / unit
    targets = counts.target_weight.sum() / unit
    odds = (on + 0.5) / (targets - on + 0.5) * (posts - targets - off + 0.5) / (off + 0.5)
    return _top(odds, max_keywords)


RANKERS: dict[str, Callable[[Counts, int, float], Ints]] = {
    "atm": atm,
    "bh1": bh1,
    "bh2": bh2,
    "bh3": bh3,
}


def _top(scores: Floats, count: int) -> Ints:
    return np.argsort(-scores, kind="stable")[:count]


def ranked(method: str, sample: Evidence, request: Request, min_posts: int | None) -> Selection:
    """The pinned keywords, and a baseline's choice for the places and budget that they leave."""
    counts = Counts.of(sample, request, min_posts)
    matrix = sample.matches(request.pin)
    budget = max(0.0, request.budget - greedy.column_sums(matrix, sample.weight).sum())
    columns = counts.columns
    if len(columns):
        columns = columns[RANKERS[method](counts, request.max_keywords - len(request.pin), budget)]
    keywords = [*request.pin, *sample.index.vocabulary.gather(columns)]
    matrix = sparse.hstack([matrix, sample.index.matrix[:, columns]], format="csr")
    return with_yields(keywords, matrix, sample)


def with_yields(keywords: Sequence[str], matrix: sparse.csr_array, sample: Evidence) -> Selection:
    """The keywords, expected to do as they did in the sample. `matrix` has their matches."""
    rows = np.flatnonzero(np.diff(matrix.indptr))
    weight = sample.weight[rows]
    amounts = np.column_stack([weight, weight * sample.on_topic[rows]])
    yields = matrix[rows].T @ amounts
    unit = sample.weight.mean()
    precisions = (yields[:, 1] + unit / 2) / (yields[:, 0] + unit)
    return Selection.of(keywords, yields, amounts.sum(axis=0), precisions)
