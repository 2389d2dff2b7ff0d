"""From a corpus to its events, described and ranked, by any method."""

from typing import NamedTuple

import numpy as np
import polars as pl

from tagtide.events.arrays import NONE, Floats, Ints, lists, relabel, sums
from tagtide.events.auto import group_texts
from tagtide.events.corpus import MOST_POSTS_READ, Corpus
from tagtide.events.counting import count_events
from tagtide.events.labels import label_of, words_of
from tagtide.events.terms import LONGEST_TEXT, Terms
from tagtide.events.wording import EXAMPLES, word_events
from tagtide.windows import Window

USUAL_TOP = 100
_POSTS_READ_PER_PART = 300
_TEMPLATE_SAMENESS, _SHORTEST_TEMPLATE = (0.55, 0.8), 4
_TEXTS_PER_AUTHOR = 5
_FULL_COHESION = 0.4


class Found(NamedTuple):
    """Events are numbered by rank. `posts` has a placed post's `row`, `event` and `example`."""

    method: str
    events: pl.DataFrame
    posts: pl.DataFrame
    notes: list[str]


class _Reading(NamedTuple):
    """The posts whose words were read, and each distinct text's event."""

    rows: Ints
    texts: pl.Series
    terms: Terms
    event_of_text: Ints


def events_in(corpus: Corpus, span: Window | None, is_watched: bool = True) -> Found:
    """Group the posts by the corpus's method. Curves cover `span`, if the posts have times.

    Growth is given only if collection `is_watched` through the span.
    """
    method, notes = corpus.settings.method, []
    if method == "auto" and corpus.posts.height > MOST_POSTS_READ:
        method = "mst"
        notes.append(f"auto reads at most {MOST_POSTS_READ:,} posts, so mst was used instead.")
    if method == "auto":
        reading = _group_by_words(corpus)
        event, labels = reading.event_of_text[reading.terms.text_of_post], None
    else:
        found = corpus.partition(method)
        labels = found.partitions["label"].head(corpus.settings.top or USUAL_TOP)
        event = corpus.part_of_posts(found).fill_null(0).to_numpy() - 1
        event[event >= len(labels)] = NONE
        reading = _read_parts(corpus, event)
        notes += found.notes
    rows = np.flatnonzero(event != NONE)
    event = event[rows].astype(np.int64)
    count = int(event.max(initial=NONE)) + 1 if labels is None else len(labels)
    events, example_rows = _described(count_events(corpus, rows, event, count, span), reading)
    if not is_watched:
        events = events.with_columns(growth=pl.lit(None, pl.Float64))
    if labels is None:
        order = np.argsort(-events["strength"].to_numpy(), kind="stable")
        events, event = events[order], np.argsort(order)[event]
    else:
        events = events.with_columns(label=labels)
    example = np.zeros(len(rows), np.int8)
    for turn, chosen in enumerate(example_rows.T, 1):
        example[np.searchsorted(rows, chosen[chosen != NONE])] = turn
    posts = pl.DataFrame({"row": rows, "event": (event + 1).astype(np.int32), "example": example})
    number = pl.Series("event", np.arange(1, count + 1, dtype=np.int32))
    return Found(
        method,
        events.insert_column(0, number),
        posts.with_columns(pl.col("example").replace(0, None)),
        [*filter(None, [corpus.tagsets.shortened.message()]), *notes],
    )


def why_no_events(corpus: Corpus, method: str) -> str:
    posts = corpus.posts.height
    if not posts:
        return "There are no posts."
    if method != "auto" and not len(corpus.tagsets.sizes):
        return f"No post has a hashtag, so {method} has nothing to group. auto reads words too."
    return f"No event was found among {posts:,} {'post' if posts == 1 else 'posts'}."


def _group_by_words(corpus: Corpus) -> _Reading:
    rows = np.arange(corpus.posts.height)
    texts = corpus.details(rows, "text", "lang")
    terms = corpus.terms(rows, texts)
    event = group_texts(terms, corpus.settings.detail)
    is_kept = np.bincount(event[terms.text_of_post] + 1)[1:] >= (corpus.settings.min_size or 1)
    event = relabel(event, np.where(is_kept, np.cumsum(is_kept) - 1, NONE))
    return _Reading(rows, texts["text"], terms, event)


def _read_parts(corpus: Corpus, event: Ints) -> _Reading:
    """Read a sample of each part, and a larger one of the other posts to compare them with."""
    sizes = np.bincount(event + 1, minlength=1)
    shares = _POSTS_READ_PER_PART / np.maximum(sizes, 1)
    shares[0] *= 30
    luck = corpus.posts["id"].hash().to_numpy() >> np.uint64(40)
    rows = np.flatnonzero(luck < (shares * 2**24).astype(np.float32)[event + 1])
    texts = corpus.details(rows, "text", "lang")
    terms = corpus.terms(rows, texts)
    _, first = np.unique(terms.text_of_post, return_index=True)
    return _Reading(rows, texts["text"], terms, event[rows[first]].astype(np.int64))


def _described(events: pl.DataFrame, reading: _Reading) -> tuple[pl.DataFrame, Ints]:
    """The events with their words and strengths, and the rows of each one's examples, or -1."""
    count, terms = events.height, reading.terms
    wording = word_events(terms, reading.event_of_text, count)
    _, first = np.unique(terms.text_of_post, return_index=True)
    examples = relabel(wording.examples, first)
    shown = reading.texts.gather(examples[examples != NONE]).fill_null("").str.head(LONGEST_TEXT)
    quoted = lists("texts", shown, np.flatnonzero(examples != NONE) // EXAMPLES, count)
    labels = map(label_of, wording.keys, quoted.to_list(), events["tags"].to_list())

    sizes = events["size"].to_numpy()
    read = np.bincount(reading.event_of_text[terms.text_of_post] + 1, minlength=count + 1)[1:]
    texts = np.bincount(reading.event_of_text + 1, minlength=count + 1)[1:]
    texts = np.clip(texts * sizes // np.maximum(read, 1), np.minimum(sizes, 1), sizes)
    variety = np.interp(wording.sameness, _TEMPLATE_SAMENESS, (1, 0))
    variety[wording.lengths < _SHORTEST_TEMPLATE] = 1
    focus = np.clip(wording.cohesion / _FULL_COHESION, 0.25, 1)
    reach = sums(reading.event_of_text + 1, np.log10(terms.copies), count + 1)[1:]
    strength = focus * _voices(events, (texts + reach) * variety)
    described = events.with_columns(
        label=pl.Series(labels, dtype=pl.String),
        texts=pl.Series(texts),
        words=pl.Series(map(words_of, wording.keys), dtype=pl.List(pl.String)),
        terms=wording.terms,
        strength=pl.Series(strength.round(2)),
    )
    return described, relabel(examples, reading.rows)


def _voices(events: pl.DataFrame, texts: Floats) -> Floats:
    """How many different things were said in the stream. One busy author adds little."""
    authors = events["authors"].fill_null(events["size"]).to_numpy()
    # A sampled post may stand for many, but one lucky draw should not make an event the top one.
    unseen = np.sqrt(events["volume"].to_numpy() / np.maximum(events["size"].to_numpy(), 1))
    voices: Floats = np.clip(texts, 1, _TEXTS_PER_AUTHOR * np.maximum(authors, 1)) * unseen
    return voices
