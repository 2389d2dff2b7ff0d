"""Finding a small topic's posts in a stream, by the words that mark it there.

A word is judged by its company: the other words of the stream's posts that hold it. `hurricane`
keeps the company of `flood` and `damage`, even if no example has it. `boston` does not, even if
many do.
"""

import numpy as np
from scipy import sparse

from tagtide.topics.features import rows_of
from tagtide.topics.topic import Marks, Scores

# Likeness to the examples is in standard deviations above the stream's usual post.
_CLEAR_LIKENESS = 1.15
_SOME_LIKENESS = 0.7
_SLIGHT_LIKENESS, _PERVASIVE = 0.15, 0.2
_STRIKING_LIFT = 3.0
# A word has to outweigh this many imagined usual posts: more, if the examples do not vouch for it.
_DOUBT, _DOUBT_OF_STRANGERS = 10, 60
_LEAST_KINSHIP, _CLOSE_KINSHIP = 0.7, 0.9
_LEAST_LEANING = 1.5
# So that a few extreme posts cannot carry a word.
_MOST_FROM_A_POST = 4.0


def sift(stream: sparse.csr_array, lift: Scores) -> Marks:
    """The posts that are on topic, as far as that is plain.

    `lift` is the logarithm of how much commoner each word is in the examples.
    """
    return np.asarray(stream @ _marking_words(stream, lift).astype(float) > 0)


def with_kin(stream: sparse.csr_array, marked: Marks) -> Marks:
    """The `marked` posts, and those with a word that keeps much the same company as they do."""
    as_column = sparse.csr_array(marked[:, np.newaxis].astype(float))
    columns = sparse.csr_array(sparse.hstack([as_column, stream]))
    is_kin = _kinship(columns, np.arange(columns.shape[1]) == 0)[1:] > _CLOSE_KINSHIP
    return np.asarray(marked | (stream @ is_kin.astype(float) > 0))


def _marking_words(stream: sparse.csr_array, lift: Scores) -> Marks:
    """The words whose posts are nearly all on topic."""
    posts, likeness = stream.sum(axis=0), _likeness(stream, lift.clip(0))
    doubt = np.where(lift > _STRIKING_LIFT, _DOUBT, _DOUBT_OF_STRANGERS)
    core = likeness > _CLEAR_LIKENESS * (posts + doubt)
    # The stream's usual post is no fair yardstick for a word that is itself in much of it.
    share = posts / stream.shape[0]
    core |= (share > _PERVASIVE) & (likeness > _SLIGHT_LIKENESS * (posts + doubt) * (1 - share))
    if not core.any():
        return np.asarray(core)
    # One step only: further ones drift from floods to weather, and on to the climate.
    is_kin = _kinship(stream, core) > _LEAST_KINSHIP
    return np.asarray(core | (is_kin & (likeness > _SOME_LIKENESS * (posts + _DOUBT))))


def _likeness(stream: sparse.csr_array, lift: Scores) -> Scores:
    """For each word, how like the examples the rest of a post is, summed over its posts."""
    lengths = np.diff(stream.indptr)[rows_of(stream)]
    rest = _others(stream, lift[stream.indices]) / np.sqrt(lengths + 2)
    if not rest.any():
        return np.zeros(stream.shape[1])
    deviations = (rest - rest.mean()) / (rest.std() + 1e-9)
    capped = deviations.clip(max=_MOST_FROM_A_POST)
    return np.bincount(stream.indices, capped, stream.shape[1]).astype(float)


def _kinship(stream: sparse.csr_array, core: Marks) -> Scores:
    """How far each word keeps the company that the `core` words do. Theirs is about 1."""
    rows, columns, posts = rows_of(stream), stream.indices, stream.sum(axis=0)
    marked = stream @ core.astype(float) > 0
    # A post is no evidence for its own words, and one other post is chance.
    shared = (stream.T @ marked.astype(float))[columns] - marked[rows]
    gain = shared.clip(min=1) / (posts[columns] - 1 + _DOUBT) / marked.mean()
    leaning = (np.log(gain) - _LEAST_LEANING).clip(0) * (shared > 1)
    rest = _others(stream, leaning).clip(max=_MOST_FROM_A_POST)
    total = np.bincount(columns, rest - rest.mean(), len(posts))
    usual = total[core].sum() / posts[core].sum()
    return np.asarray(total / (posts + _DOUBT / 2) / usual) if usual > 0 else np.zeros(len(posts))


def _others(stream: sparse.csr_array, values: Scores) -> Scores:
    """For each stored value, the sum of the others in its row."""
    rows = rows_of(stream)
    return np.asarray(np.bincount(rows, values)[rows] - values)
