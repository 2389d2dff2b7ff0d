"""An event in words: its telling terms, a few varied examples, and how alike its texts are."""

from typing import NamedTuple

import numpy as np
import polars as pl

from tagtide.events.arrays import (
    NONE,
    Floats,
    Ints,
    Matrix,
    best_of_each,
    lists,
    places,
    rows_of,
    sums,
)
from tagtide.events.labels import Key
from tagtide.events.merging import cohesion
from tagtide.events.profiles import Profiles, profiles_of
from tagtide.events.terms import Terms

EXAMPLES = 3
_CANDIDATES = 300
_KEYS, _STORY_TERMS = 12, 20
_TYPICAL_LENGTH = 8


class Wording(NamedTuple):
    """For each event: its `keys`, best first, and the texts that are its `examples`, or -1.

    `terms` are the stems by which its story is followed. `sameness` is the share of one of
    its texts that another repeats, `lengths` their mean number of terms, and `cohesion` the
    weight of those that two of them share.
    """

    keys: list[list[Key]]
    examples: Ints
    terms: pl.Series
    sameness: Floats
    lengths: Floats
    cohesion: Floats


def word_events(terms: Terms, event_of_text: Ints, count: int) -> Wording:
    profiles = profiles_of(terms, event_of_text)
    telling = profiles.rate * np.sqrt(profiles.claim * terms.weights[profiles.term])
    lengths = sums(event_of_text + 1, np.diff(terms.bounds), count + 1)[1:]
    again = (profiles.holders - 1) / (profiles.sizes[profiles.group] - 1)
    return Wording(
        _keys(terms, profiles, telling, count),
        _examples(terms, event_of_text, profiles, telling, count),
        _story_terms(terms, profiles, count),
        sums(profiles.group, profiles.holders * again, count) / np.maximum(lengths, 1),
        lengths / np.maximum(np.bincount(event_of_text + 1, minlength=count + 1)[1:], 1),
        # The last parts of a lattice may have no text of their own.
        np.pad(cohesion(profiles, terms.weights), (0, count - len(profiles.sizes))),
    )


def _keys(terms: Terms, profiles: Profiles, telling: Floats, count: int) -> list[list[Key]]:
    # A term that is mostly a piece of a hashtag, as "big" is of #bigwet, would not read well.
    term, uses = terms.spellings["term"].to_numpy(), terms.spellings["uses"].to_numpy()
    is_written = 3 * sums(term, uses, len(terms.holders)) >= terms.holders
    is_word = ~terms.stems.str.contains(r"^(?:#|\d+$)").to_numpy()
    is_usual = (telling > 0) & ((profiles.holders >= 3) | (profiles.rate >= 0.5))
    shown = np.flatnonzero((is_written & is_word & ~terms.is_rubric)[profiles.term] & is_usual)
    shown = shown[best_of_each(profiles.group[shown], telling[shown], _KEYS)]
    forms: dict[int, list[str]] = {}
    is_tag = {}
    wanted = terms.spellings.filter(np.isin(term, profiles.term[shown]))
    for word, one, _, tagged in wanted.sort("uses", descending=True, maintain_order=True).rows():
        forms.setdefault(one, []).append(word)
        is_tag[one] = tagged
    keys: list[list[Key]] = [[] for _ in range(count)]
    for entry in shown:
        one = int(profiles.term[entry])
        key = Key(
            forms[one], profiles.rate[entry], is_tag[one], terms.weights[one], terms.is_vague[one]
        )
        keys[profiles.group[entry]].append(key)
    return keys


def _story_terms(terms: Terms, profiles: Profiles, count: int) -> pl.Series:
    values = profiles.rate * np.sqrt(terms.weights[profiles.term])
    kept = np.flatnonzero(~terms.is_rubric[profiles.term])
    kept = kept[best_of_each(profiles.group[kept], values[kept], _STORY_TERMS)]
    items = {"term": terms.stems.gather(profiles.term[kept]), "weight": values[kept].round(3)}
    return lists("terms", pl.DataFrame(items).to_struct(), profiles.group[kept], count)


def _examples(
    terms: Terms, event_of_text: Ints, profiles: Profiles, telling: Floats, count: int
) -> Ints:
    """The most typical text, and then the most typical of those that say something else."""
    texts = np.argsort(event_of_text, kind="stable")
    texts = texts[(event_of_text[texts] != NONE) & (places(event_of_text[texts]) < _CANDIDATES)]
    examples = np.full((count, EXAMPLES), NONE)
    if not len(texts):
        return examples
    event, held = event_of_text[texts], terms.matrix()[texts]
    worth = Matrix(
        (np.sqrt(telling * profiles.rate), (profiles.group, profiles.term)),
        shape=(count, held.shape[1]),
    )
    worth.sort_indices()
    text, lengths = rows_of(held), np.diff(held.indptr)
    typical = sums(text, worth[event[text], held.indices], len(texts))
    # A row of hashtags holds every term, and tells a reader nothing.
    tags = np.diff(terms.tagged.indptr)[texts]
    scores = (typical + 1e-6) / np.sqrt(lengths + _TYPICAL_LENGTH) / (1 + tags / 2)
    for turn in range(EXAMPLES):
        best = best_of_each(event, scores, 1)
        chosen = best[scores[best] > 0]
        examples[event[chosen], turn] = texts[chosen]
        shown = best[np.searchsorted(event[best], event)]
        shared = sums(text, held[shown[text], held.indices], len(texts))
        scores *= 1.01 - shared / np.maximum(np.minimum(lengths, lengths[shown]), 1)
        scores[chosen] = 0
    return examples
