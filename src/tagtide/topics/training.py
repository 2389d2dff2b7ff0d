"""Training the built-in classifier from examples, or from a few words."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from tagtide.topics.corpus import LEAST_BACKGROUND, Corpus
from tagtide.topics.features import weigh
from tagtide.topics.linear import Weights
from tagtide.topics.names import Names
from tagtide.topics.sifting import with_kin
from tagtide.topics.spreading import likest, spread
from tagtide.topics.topic import LEAST_SEED_POSTS, Marks, Scores
from tagtide.topics.transfer import Lesson, transfer

_LEAST_POSTS_OF_A_SEED = 5
# Spreading from rarer words ends in the large subject around them: from floods, in all local news.
_RARE_SHARE = 0.01
_UNLEARNED_LOG_ODDS = -3.0
# Examples come from another kind of stream if the background adds less than this to their number,
# and less than this share of it is like them.
_LEAST_GROWTH, _LEAST_ALIKE = 1.2, 0.02
# A closer fit learns its own guesses by heart, and is then sure of every post that `label` can ask.
_FREEDOM_WITH_GUESSES = 2.5


class Trained(NamedTuple):
    weights: Weights
    on_topic: pl.DataFrame | None = None
    """The posts that it took to be on topic, given or guessed; None if it learned from none."""


def unlearned(literals: Sequence[str]) -> Trained:
    """Accepts the posts that hold one of `literals`."""
    return Trained(Weights(_UNLEARNED_LOG_ODDS, literals=tuple(literals)))


def from_words(seeds: Sequence[str], background: pl.DataFrame) -> Trained:
    """Learn from the posts that hold a seed, or just match the seeds while there are too few."""
    spellings = _with_plurals(seeds)
    if background.height < LEAST_BACKGROUND:
        return unlearned(spellings)
    corpus = Corpus(background)
    marked = holds_a_seed(seeds, corpus.posts["text"])
    if min(marked.sum(), (~marked).sum()) < LEAST_SEED_POSTS:
        return unlearned(spellings)
    is_seed = corpus.vocabulary.is_in(" ".join(spellings).replace("#", "").split()).to_numpy()
    company = corpus.presence[:, corpus.content[~is_seed[corpus.content]]]
    is_rare = marked.mean() < _RARE_SHARE
    guessed = with_kin(company, marked) if is_rare else spread(company, marked, corpus.off)
    holders = corpus.posts["text"].filter(marked)
    rare = [seed for seed in seeds if holds_a_seed([seed], holders).sum() < _LEAST_POSTS_OF_A_SEED]
    lesson = _plain_lesson(corpus.presence, guessed)._replace(freedom=_FREEDOM_WITH_GUESSES)
    if is_rare:
        # From so few posts, a seed would otherwise be outweighed in any long new one.
        lesson = lesson._replace(lift=is_seed.astype(float))
    return Trained(_fit(corpus, lesson, _with_plurals(rare)), corpus.posts.filter(guessed))


def from_examples(corpus: Corpus, rows: Marks | None = None) -> Trained:
    """Learn from the corpus's examples and background, or only from some of its `rows`."""
    rows = np.ones_like(corpus.on) if rows is None else rows
    presence, on, off = corpus.presence[rows], corpus.on[rows], corpus.off[rows]
    guessed = _own_kind(presence[:, corpus.content], on, off)
    if guessed is None:
        guessed, lesson = on, transfer(presence, corpus.content, on, off)
    else:
        lesson = _plain_lesson(presence, guessed)
    return Trained(_fit(corpus, lesson), corpus.posts.filter(rows).filter(guessed))


def _own_kind(words: sparse.csr_array, on: Marks, off: Marks) -> Marks | None:
    """The examples and the background's posts like them; None if it is another kind of stream."""
    background = ~(on | off)
    if not background.any():
        return on
    alike, guessed = likest(words, on, background), spread(words, on, off)
    if guessed.sum() < _LEAST_GROWTH * on.sum() and alike[background].mean() < _LEAST_ALIKE:
        return None
    # Spreading needs unmarked posts to be the many, and finds none where they are not.
    guessed = guessed if guessed[background].any() else on | alike
    return on if guessed.all() else guessed


def holds_a_seed(seeds: Sequence[str], texts: pl.Series) -> Marks:
    return Names(_with_plurals(seeds)).found_in(texts)


def from_guesses(corpus: Corpus, guessed: Marks, importance: Scores) -> Trained:
    """Learn from another model's verdicts. Posts of no importance are left out."""
    read = importance > 0
    lesson = _plain_lesson(corpus.presence[read], guessed[read], importance[read])
    return Trained(_fit(corpus, lesson), corpus.posts.filter(guessed & read))


def _with_plurals(seeds: Sequence[str]) -> tuple[str, ...]:
    plurals = [seed + "s" for seed in seeds if seed.replace(" ", "").isalpha() and seed.isascii()]
    return (*seeds, *plurals)


def _plain_lesson(
    presence: sparse.csr_array, labels: Marks, importance: Scores | float = 1.0
) -> Lesson:
    # How many of each class there are is partly an accident of collecting them.
    evened = np.where(labels, np.sqrt((~labels).sum() / labels.sum()), 1.0)
    return Lesson(presence, labels, evened * importance, np.zeros(presence.shape[1]), freedom=10)


def _fit(corpus: Corpus, lesson: Lesson, literals: tuple[str, ...] = ()) -> Weights:
    # Rounding keeps a sum's last bits, which vary by processor, out of the fingerprint.
    rarity, lift = corpus.rarity.round(5), lesson.lift.round(5)
    regression = LogisticRegression(
        C=lesson.freedom, solver="liblinear", dual=True, tol=0.1, max_iter=50, random_state=0
    )
    with warnings.catch_warnings():
        # The passes after these change hardly any verdict.
        warnings.simplefilter("ignore", ConvergenceWarning)
        regression.fit(weigh(lesson.presence, rarity, lift), lesson.labels, lesson.importance)
    learned = regression.coef_[0].round(5)
    words = {"word": corpus.vocabulary, "rarity": rarity, "lift": lift, "weight": learned[:-1]}
    return Weights(
        intercept=round(float(regression.intercept_[0]) - lesson.caution, 5),
        words=pl.DataFrame(words).with_columns(from_labels=0.0),
        lift_weight=float(learned[-1]),
        literals=literals,
    )
