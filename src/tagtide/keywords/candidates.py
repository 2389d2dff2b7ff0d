"""The words and pairs of words worth weighing, and what to believe of each before counting."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numba
import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy import sparse, special

from tagtide.keywords.optimiser import ON_TOPIC, POSTS, SQUARES, amounts_of
from tagtide.keywords.pool import Pool
from tagtide.keywords.selection import Floats, Ints, Request

Classify = Callable[[pl.Series], ArrayLike]

PRIOR_POSTS = 6.0
_LEAST_WORDS = 1_500
_WORDS_A_KEYWORD = 4
_LEAST_MERIT = 0.05
_LEAST_LIFT, _ALWAYS_TELLING = 1.5, 0.5
_CALIBRATION_WORDS = 1_500
_CALIBRATION_POSTS = 3
_PAIRED_WORDS = 200
_MOST_PAIRS = 3_000
_PAIR_POSTS = 3
_SECOND_WORD_SAY = 0.5
_CACHED_WORDS = 200_000


class Candidates(NamedTuple):
    """Column `c` of `matrix` holds the posts that have both `first[c]` and `second[c]`."""

    matrix: sparse.csr_array
    vocabulary: pl.Series
    first: Ints
    second: Ints
    prior: Floats

    def spelt(self, columns: Ints) -> list[str]:
        ends = (
            self.vocabulary.gather(words[columns]).to_list() for words in (self.first, self.second)
        )
        return [" ".join(sorted({one, other})) for one, other in zip(*ends, strict=True)]


def candidates_in(
    pool: Pool, request: Request, classify: Classify | None, is_forecast: bool = True
) -> Candidates:
    """A forecast weighs only the likely words. Hindsight may use any."""
    most_words = _LEAST_WORDS if is_forecast else len(pool.vocabulary)
    amounts = amounts_of(pool.weight, pool.merit, pool.copies)
    sums = pool.matrix.T @ np.column_stack([amounts, pool.merit, pool.spell > 0])
    posts, on_topic, merit, real_posts = sums[:, POSTS], sums[:, ON_TOPIC], sums[:, -2], sums[:, -1]
    precision = on_topic / posts.clip(1e-100)
    observations = posts**2 / sums[:, SQUARES].clip(1e-300)
    base = float(np.clip(amounts[:, ON_TOPIC].sum() / pool.weight.sum(), 1e-4, 0.99))

    words = np.flatnonzero((merit >= _LEAST_MERIT) & request.allows(pool.vocabulary))
    promise = on_topic[words] * np.sqrt(precision[words])
    words = words[_largest(promise, max(most_words, _WORDS_A_KEYWORD * request.max_keywords))]
    prior = np.full(len(words), base)
    if classify is not None and len(words):
        # The vocabulary is in no order of meaning, so its start is a fair draw.
        known = np.flatnonzero(real_posts >= _CALIBRATION_POSTS)[:_CALIBRATION_WORDS]
        verdicts = _verdicts(classify, pool.vocabulary.gather(np.append(known, words)))
        say = observations[known] / (observations[known] + _CALIBRATION_POSTS)
        offset, slope = _calibration(verdicts[: len(known)], precision[known], say, base)
        prior = special.expit(offset + slope * verdicts[len(known) :]).clip(1e-4, 0.97)

    trust = observations[words] / (observations[words] + PRIOR_POSTS)
    belief = trust * precision[words] + (1 - trust) * prior
    if is_forecast:
        # Small talk catches the topic as a lottery would, and takes a telling word's place.
        is_telling = belief >= min(_LEAST_LIFT * base, _ALWAYS_TELLING)
        words, prior, belief = words[is_telling], prior[is_telling], belief[is_telling]

    singles = Candidates(pool.matrix[:, words], pool.vocabulary, words, words, prior)
    if request.tags_only:
        return singles
    # A word that is nearly always right needs no partner.
    need = on_topic[words] * ((belief > base) & (belief < 0.9))
    return _with_pairs(singles, pool, request, _largest(need, _PAIRED_WORDS), belief, base)


def _largest(values: Floats, count: int) -> Ints:
    order = np.argsort(-values, kind="stable")[:count]
    return order[values[order] > 0]


@lru_cache(maxsize=16)
def _known_verdicts(classify: Classify) -> dict[str, float]:
    return {}


def _verdicts(classify: Classify, words: pl.Series) -> Floats:
    """The classifier's log-odds for each word, given as a post of its own."""
    known, listed = _known_verdicts(classify), words.to_list()
    if len(known) > _CACHED_WORDS:
        known.clear()
    if new := sorted({word for word in listed if word not in known}):
        scores = np.asarray(classify(pl.Series("text", new)), np.float64)
        # Rounded, because a model's last digits can depend on what else is in the batch.
        odds = special.logit(np.nan_to_num(scores).clip(1e-4, 1 - 1e-4)).round(3)
        known.update(zip(new, odds.tolist(), strict=True))
    return np.array([known[word] for word in listed])


def _calibration(verdicts: Floats, precision: Floats, say: Floats, base: float) -> Floats:
    """The logistic line from verdicts to the precision that words have shown in this stream."""
    default = np.array([special.logit(base) / 2, 1.0])
    design = np.column_stack([np.ones(len(verdicts)), verdicts])
    line = np.array([special.logit(base), 0.0])
    for _ in range(12):
        fitted = special.expit(design @ line)
        slope = design.T @ (say * (precision - fitted)) + default - line
        curvature = (design.T * say * fitted * (1 - fitted)) @ design + np.eye(2)
        step = np.linalg.solve(curvature, slope)
        line += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 0.01:
            break
    return line


def _with_pairs(
    singles: Candidates, pool: Pool, request: Request, paired: Ints, belief: Floats, base: float
) -> Candidates:
    holds = singles.matrix[:, paired]
    in_stream = pool.on_topic & (pool.spell > 0)
    witnesses = holds[in_stream]
    together = (witnesses.T * (1 / pool.copies[in_stream]) @ witnesses).toarray()
    support = np.triu(together * (together >= _PAIR_POSTS - 1e-9), 1).ravel()
    supported = np.flatnonzero(support)
    one, other = np.divmod(
        supported[_largest(support[supported], _MOST_PAIRS)], max(len(paired), 1)
    )
    if any(" " in keyword for keyword in request.taken):
        named = singles._replace(
            first=singles.first[paired[one]], second=singles.first[paired[other]]
        )
        free = np.array(
            [pair not in request.taken for pair in named.spelt(np.arange(len(one)))], np.bool_
        )
        one, other = one[free], other[free]

    column = np.full((len(paired), len(paired)), -1, np.int32)
    column[one, other] = np.arange(len(one))
    columns, bounds = _pair_columns(
        holds.indptr.astype(np.int32), holds.indices.astype(np.int32), column
    )
    pairs = sparse.csr_array((np.ones(len(columns)), columns, bounds), (holds.shape[0], len(one)))
    weaker, stronger = np.sort(special.logit(belief[paired[[one, other]]].clip(1e-4, 0.99)), axis=0)
    prior = special.expit(stronger + _SECOND_WORD_SAY * (weaker - special.logit(base)))
    return Candidates(
        sparse.hstack([singles.matrix, pairs], format="csr"),
        singles.vocabulary,
        np.append(singles.first, singles.first[paired[one]]),
        np.append(singles.first, singles.first[paired[other]]),
        np.append(singles.prior, prior),
    )


@numba.njit(cache=True, nogil=True)
def _pair_columns(
    bounds: NDArray[np.int32], words: NDArray[np.int32], column: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """For each post, the `column[a, b]` of its words that are not -1, as in CSR."""
    found = np.empty(0, np.int32)
    found_bounds = np.zeros(len(bounds), np.int32)
    for is_filling in (False, True):
        count = 0
        for post in range(len(bounds) - 1):
            for one in range(bounds[post], bounds[post + 1]):
                for other in range(bounds[post], bounds[post + 1]):
                    pair = column[words[one], words[other]]
                    if pair >= 0 and is_filling:
                        found[count] = pair
                    count += pair >= 0
            found_bounds[post + 1] = count
        if not is_filling:
            found = np.empty(count, np.int32)
    return found, found_bounds
