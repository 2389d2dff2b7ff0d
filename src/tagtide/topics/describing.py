"""A topic from one sentence.

A sentence encoder is far too slow for a live stream. It reads a few thousand posts once, and the
word classifier learns from its verdicts.
"""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import expit, logit
from scipy.stats import zscore
from sklearn.preprocessing import normalize

from tagtide.messages import progress
from tagtide.topics.corpus import Corpus
from tagtide.topics.encoder import Encoder, Vectors, load_encoder
from tagtide.topics.names import Names
from tagtide.topics.spreading import company
from tagtide.topics.topic import LEAST_SEED_POSTS, Marks, Scores
from tagtide.topics.training import Trained, from_guesses, unlearned

_RANDOM_POSTS = 5000
_PROMISING_POSTS = 1000
_CLEARLY_SIMILAR = 0.3
_CANDIDATE_WORDS = 1500
_RELATED_WORDS = 300
_NOT_PROSE = r"\{\{\w+\}\}|@\w+|https?://\S+"


def from_description(sentence: str, background: pl.DataFrame) -> Trained:
    """Learn from the posts that fit the sentence, or match related words while there are few."""
    encoder = load_encoder()
    meaning = encoder.encode([sentence])[0]
    related = _related_words(encoder, sentence, meaning)
    if background.is_empty():
        return unlearned(related)
    corpus = Corpus(background)
    importance = _worth_reading(Names(related).found_in(corpus.posts["text"]))
    read = importance > 0
    texts = corpus.posts["text"].filter(read).str.replace_all(_NOT_PROSE, " ")
    with progress(f"Reading {len(texts):,} posts", len(texts)) as advance:
        vectors = encoder.encode(texts.to_list(), advance)
    guessed = np.zeros_like(read)
    guessed[read] = _fitting(vectors, meaning, corpus.presence[read][:, corpus.content])
    if min(guessed.sum(), (read & ~guessed).sum()) < LEAST_SEED_POSTS:
        return unlearned(related)
    return from_guesses(corpus, guessed, importance)


def _related_words(encoder: Encoder, sentence: str, meaning: Vectors) -> list[str]:
    """The words closest to the sentence, in all of the encoder's languages."""
    candidates = encoder.words_near(sentence, _CANDIDATE_WORDS)
    similarity = encoder.encode(candidates) @ meaning
    closest = np.argsort(-similarity, kind="stable")[:_RELATED_WORDS]
    return [candidates[row] for row in closest if similarity[row] >= 0.6 * similarity.max()]


def _worth_reading(promising: Marks) -> Scores:
    """How many posts each one stands for, or 0. A rare topic needs more than a random draw."""
    order = np.random.default_rng(0).permutation(len(promising))
    read = np.zeros_like(promising)
    read[order[:_RANDOM_POSTS]] = True
    read[order[promising[order] & ~read[order]][:_PROMISING_POSTS]] = True
    importance = np.zeros(len(read))
    for kind in (promising, ~promising):
        importance[read & kind] = kind.sum() / max((read & kind).sum(), 1)
    return np.asarray(importance / importance[read].mean())


def _fitting(vectors: Vectors, meaning: Vectors, presence: sparse.csr_array) -> Marks:
    """Start from the posts closest to the sentence, and take in those that resemble them.

    Posts resemble each other more than they do a description, so this finds many more.
    """
    guessed = vectors @ meaning > _CLEARLY_SIMILAR
    centred = normalize(vectors - vectors.mean(axis=0))
    for _ in range(2):
        if min(guessed.sum(), (~guessed).sum()) < LEAST_SEED_POSTS:
            break
        by_meaning = centred @ centred[guessed].sum(axis=0) - guessed
        guessed = _upper_group(zscore(by_meaning) + zscore(company(presence, guessed)) / 2, guessed)
    return guessed


def _upper_group(scores: Scores, start: Marks) -> Marks:
    """Split the scores into two bell curves of one width, by EM from a first guess."""
    chance = start.astype(float)
    for _ in range(30):
        high, low = np.average(scores, weights=chance), np.average(scores, weights=1 - chance)
        variance = (chance * (scores - high) ** 2 + (1 - chance) * (scores - low) ** 2).mean()
        evidence = (high - low) * (scores - (high + low) / 2) / (variance + 1e-9)
        chance = expit(logit(chance.mean()) + evidence)
    return np.asarray(chance > 0.5)
