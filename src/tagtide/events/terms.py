"""What each distinct text says, as a sparse matrix of word stems and hashtags."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
import Stemmer
import stop_words

from tagtide.events.arrays import Flags, Floats, Ints, Matrix, best_of_each, pairs, sums
from tagtide.lattice import STOP_TAGS
from tagtide.text.index import index_words

LONGEST_TEXT = 1_000
# A news site's sections, the days of the week and small talk: they go with any event.
RUBRICS = STOP_TAGS | {
    *("news", "breaking", "breakingnews", "topnews", "latest", "update", "live", "icymi", "mt"),
    *("local", "world", "politics", "sports", "business", "tech", "health", "entertainment"),
    *("showbiz", "video", "photo", "watch", "read", "noticias", "urgente", "ultimahora"),
    *("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
    *("lol", "lmao", "lmfao", "omg", "smh", "haha", "hahaha", "jaja", "jajaja", "kkk", "kkkk"),
    *("follow", "followers", "thanks", "please", "hola", "gracias", "boa", "noite", "bom"),
}
_TEXTS_READ_FOR_CASE = 100_000
_ENOUGH_TO_BE_A_COPY, _MANY_COPIES = 5, 20
_PART_LENGTHS = range(3, 16)
_UNSEEN_SHARE = 1.2
_UNSEEN_TEXTS = 30
_SHORT_POST = 11
_LEAST_WEIGHT = 0.1
_VAGUE_WEIGHT = 0.3
_TAG_WEIGHT = 0.7
_TAG_VOTES = 3


class Terms(NamedTuple):
    """Text `i` holds the terms `held[bounds[i]:bounds[i + 1]]`. Copies of a post share one text.

    `tagged[text, term]` is 1 where it is a hashtag. For each term, `holders` counts its texts,
    `weights` is high for names and low for common words, and `is_vague` is set if it may start no
    event, as a rubric may not. `spellings` has each `word` with its `term`, its `uses` and
    whether it mostly `is_tag`.
    """

    bounds: Ints
    held: Ints
    tagged: Matrix
    text_of_post: Ints
    copies: Ints
    stems: pl.Series
    holders: Ints
    weights: Floats
    is_vague: Flags
    is_rubric: Flags
    spellings: pl.DataFrame

    @property
    def population(self) -> float:
        """The texts, and some unseen ones: an event that fills the day still has its own terms."""
        return _UNSEEN_SHARE * (len(self.bounds) - 1) + _UNSEEN_TEXTS

    @property
    def wordiness(self) -> float:
        """How many times longer the texts are than a short post, and at least 1."""
        return max(len(self.held) / len(self.bounds) / _SHORT_POST, 1)

    @property
    def text(self) -> Ints:
        """The text of each item of `held`."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def hold(self, is_wanted: Flags) -> Flags:
        """Whether each text has a wanted item of `held`."""
        return np.diff(np.append(0, np.cumsum(is_wanted))[self.bounds]) > 0

    def every(self, step: int) -> "Terms":
        """A sample of the texts, with the same terms."""
        held = self.matrix()[::step]
        return self._replace(
            bounds=held.indptr.astype(np.int64),
            held=held.indices.astype(np.int64),
            tagged=self.tagged[::step],
            copies=self.copies[::step],
            holders=_uses(held),
        )

    def matrix(self) -> Matrix:
        """`[text, term]` is 1 where the text holds the term."""
        ones = np.ones(len(self.held), np.float32)
        return Matrix((ones, self.held, self.bounds), shape=self.tagged.shape)


def read_terms(
    posts: pl.DataFrame, tag_names: pl.Series, tags: Matrix, ignored: pl.Series
) -> Terms:
    """Read `text` and `lang`. `tags[post, tag]` is 1 where a post carries `tag_names[tag]`.

    The `ignored` words count for as little as rubrics do.
    """
    texts = posts["text"].fill_null("").str.head(LONGEST_TEXT)
    word_names, words = index_words(texts, posts["lang"])
    spelled = stems_of(pl.concat([word_names, tag_names]))
    stems = spelled.unique().sort()
    term = stems.search_sorted(spelled).to_numpy().astype(np.int64)
    word_term, tag_term = term[: len(word_names)], term[len(word_names) :]

    def as_terms(matrix: Matrix, columns: Ints, terms: Ints) -> Matrix:
        return _binary(matrix @ pairs(columns, terms, (matrix.shape[1], len(stems))))

    tagged = as_terms(tags, np.arange(len(tag_term)), tag_term)
    held = _binary(as_terms(words, np.arange(len(word_term)), word_term) + tagged)
    as_tag = _uses(tagged)
    as_word = _uses(held) - as_tag
    spellings = pl.DataFrame({"word": word_names, "term": word_term, "uses": _uses(words)})
    compounds, parts = _parts_of_tags(tag_names, tag_term, spellings, as_tag, as_word)
    held = _binary(held + as_terms(tags, compounds, parts))

    is_number = stems.str.contains(r"^\d+$").to_numpy()
    first, text_of_post = _distinct_texts(held, ~is_number, (texts == "").to_numpy())
    held, tagged = held[first], tagged[first]
    is_rubric = stems.is_in(_rubric_stems() + stems_of(ignored).to_list()).to_numpy()
    is_vague = is_rubric | is_number | stems.is_in(_vague_stems()).to_numpy()
    is_vague |= stems.str.contains(r"^(?:\p{Hiragana}+|\p{Han})$").to_numpy()
    names = _name_likeness(texts.gather(first[:_TEXTS_READ_FOR_CASE]), spellings, as_tag)
    weights = np.where(is_rubric | is_number, _LEAST_WEIGHT, np.maximum(names, _LEAST_WEIGHT))
    weights *= np.where(is_vague, _VAGUE_WEIGHT, 1)

    # Those who tag a common word are seldom those who write it, so its tag is a term as well.
    twice = np.flatnonzero((_uses(tagged) >= 3) & (as_word >= 0.3 * as_tag) & ~is_vague)
    shared = np.flatnonzero(_uses(held) >= 2)
    new_term = np.full(len(stems), -1)
    new_term[shared] = np.arange(len(shared))
    width = len(shared) + len(twice)
    keep = pairs(shared, new_term[shared], (len(stems), width))
    add = pairs(twice, np.arange(len(shared), width), (len(stems), width))
    held = _binary(held @ keep + tagged @ add)
    return Terms(
        held.indptr.astype(np.int64),
        held.indices.astype(np.int64),
        _binary(tagged @ keep),
        text_of_post,
        np.bincount(text_of_post),
        pl.concat([stems.gather(shared), "#" + stems.gather(twice)]),
        _uses(held),
        np.append(weights[shared], np.full(len(twice), _TAG_WEIGHT)),
        np.append(is_vague[shared], np.ones(len(twice), np.bool_)),
        np.append(is_rubric[shared], np.zeros(len(twice), np.bool_)),
        spellings.with_columns(
            term=new_term[word_term], is_tag=(as_tag > as_word)[word_term]
        ).filter(pl.col("term") >= 0),
    )


def stems_of(words: pl.Series) -> pl.Series:
    """Without accents or English endings, which also joins most Romance plurals."""
    bare = words.str.normalize("NFD").str.replace_all("[\u0300-\u036f]", "").str.normalize("NFC")
    return pl.Series("stem", Stemmer.Stemmer("english", 0).stemWords(bare.to_list()), pl.String)


@cache
def _rubric_stems() -> list[str]:
    return stems_of(pl.Series(sorted(RUBRICS))).to_list()


@cache
def _vague_stems() -> list[str]:
    """The long English stop list, which has "people" and "million", but also "fire"."""
    return stems_of(pl.Series(sorted({*stop_words.get_stop_words("en")} - {"fire"}))).to_list()


def _uses(matrix: Matrix) -> Ints:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def _binary(matrix: Matrix) -> Matrix:
    matrix.sort_indices()
    matrix.data[:] = 1
    return matrix


def _parts_of_tags(
    tag_names: pl.Series, tag_term: Ints, spellings: pl.DataFrame, as_tag: Ints, as_word: Ints
) -> tuple[Ints, Ints]:
    """Tags and the longest words that begin and end them: #prayforboston has pray and boston."""
    tags = np.flatnonzero((as_tag > as_word)[tag_term])
    tag, length = (grid.ravel() for grid in np.meshgrid(tags, np.array(_PART_LENGTHS)))
    fits = length + 2 <= tag_names.str.len_chars().to_numpy()[tag]
    tag, length = tag[fits], length[fits]
    whole, lengths = tag_names.gather(tag), pl.Series(length)
    pieces = pl.concat([whole.str.head(lengths), whole.str.tail(lengths)])
    part = pieces.replace_strict(spellings["word"], spellings["term"], default=-1).to_numpy()
    end, tag, length = np.append(2 * tag, 2 * tag + 1), np.tile(tag, 2), np.tile(length, 2)
    # A rare part is a word that was cut off, or the tail of a longer one.
    needed = np.maximum(np.maximum(as_word, as_tag / 30), 1)[tag_term[tag]]
    real = np.flatnonzero(np.append(as_word, 0)[part.astype(np.int64)] > needed)
    longest = real[best_of_each(end[real], length[real].astype(np.float64), 1)]
    return tag[longest], part[longest].astype(np.int64)


def _distinct_texts(held: Matrix, counts: Flags, is_blank: Flags) -> tuple[Ints, Ints]:
    """The first post of each text, and each post's text, in an order that ignores the posts'.

    Copies may differ in links, mentions, numbers and, if long and many, words that are unique.
    """
    ones = Matrix((np.ones(held.nnz, np.uint64), held.indices, held.indptr), shape=held.shape)
    codes = np.random.default_rng(0).integers(2**63, size=held.shape[1], dtype=np.uint64) * counts
    shared = counts & (_uses(held) >= 2)
    is_long = held @ shared.astype(np.float32) >= _ENOUGH_TO_BE_A_COPY
    hashes, stencils = np.asarray(ones @ codes), np.asarray(ones @ (codes * shared))
    _, stencil, copies = np.unique(stencils, return_inverse=True, return_counts=True)
    hashes = np.where(is_long & (copies[stencil] >= _MANY_COPIES), stencils, hashes)
    # Posts that have only tags are not copies of one another.
    hashes[is_blank] += np.arange(is_blank.sum(), dtype=np.uint64)
    _, first, text_of_post = np.unique(hashes, return_index=True, return_inverse=True)
    return first, text_of_post


def _name_likeness(texts: pl.Series, spellings: pl.DataFrame, as_tag: Ints) -> Floats:
    """How often each term has a capital within a sentence; a half where there is no telling."""
    is_sentence = 2 * texts.str.count_matches(r" \p{Ll}") >= texts.str.count_matches(r" \p{Lu}")
    written = texts.filter(is_sentence).str.extract_all(r" (?:\p{Ll}+|\p{Lu}\p{L}+)").explode()
    seen = (
        written.rename("written")
        .value_counts()
        .select(
            "count",
            word=pl.col("written").str.slice(1).str.to_lowercase(),
            is_capital=pl.col("written").str.contains(r"^ \p{Lu}"),
        )
        .join(spellings, on="word")
    )
    term, count = seen["term"].to_numpy(), seen["count"].to_numpy().astype(np.float64)
    votes = np.minimum(as_tag, _TAG_VOTES)
    capitals = sums(term, count * seen["is_capital"].to_numpy(), len(as_tag))
    return (capitals + votes + 0.5) / (sums(term, count, len(as_tag)) + votes + 1)
