"""Words too common in their own language to be keywords."""

from functools import cache

import numpy as np
import polars as pl
import stop_words
from numpy.typing import NDArray
from scipy import sparse

# The published English lists hold words such as "fire", "help" and "home", which topics need.
_ENGLISH = """
    a about above after again against ain all also am an and any are aren as at be because been
    before being below between both but by can cannot could couldn did didn do does doesn doing
    don down during each few for from further had hadn has hasn have haven having he her here hers
    herself him himself his how i if im in into is isn it its itself just ll me more most my myself
    no nor not now of off on once only or other our ours ourselves out over own re same she should
    shouldn so some such than that the their theirs them themselves then there these they this
    those through to too under until up ve very was wasn we were weren what when where which while
    who whom why will with would wouldn you your yours yourself yourselves
"""
# Marks of reposts, and what is left of links and entities in posts that were cut short.
_NOISE = ["rt", "via", "amp", "ht", "htt", "http", "https", "www"]
# Short English posts hit other lists by chance: "3 die in crash" has two German stop words.
_ENGLISH_HEAD_START = 1.5


@cache
def stop_lists() -> dict[str, list[str]]:
    others = sorted(set(stop_words.LANGUAGE_MAPPING) - {"en"})
    return {"en": _ENGLISH.split()} | {code: stop_words.get_stop_words(code) for code in others}


@cache
def _memberships() -> pl.DataFrame:
    return (
        pl.DataFrame({"language": range(len(stop_lists())), "word": list(stop_lists().values())})
        .explode("word")
        .unique()
    )


def is_stop_word(
    vocabulary: pl.Series, matrix: sparse.csr_array, langs: pl.Series | None
) -> NDArray[np.bool_]:
    """Mark the words that are stop words in most of the posts that use them.

    "die" and "war" are German stop words, yet stay keywords of an English stream. A post with no
    `lang` is taken to be in the language whose list it hits most often.
    """
    always = vocabulary.is_in(stop_lists()["en"] + _NOISE) | vocabulary.str.contains(
        r"^(?:[^\p{Han}]|_+)$"
    )
    listed = vocabulary.to_frame("word").with_row_index("column").join(_memberships(), on="word")
    columns, row = np.unique(listed["column"].to_numpy(), return_inverse=True)
    member = np.zeros((len(columns), len(stop_lists())), np.float32)
    member[row, listed["language"].to_numpy()] = 1
    uses = matrix[:, columns]
    language = _languages(uses, member, langs)
    known = np.flatnonzero(language >= 0)
    spoken = sparse.csr_array(
        (np.ones(len(known), np.float32), (known, language[known])),
        shape=(len(language), len(stop_lists())),
    )
    as_stop_word = ((spoken.T @ uses).toarray().T * member).sum(axis=1)
    stop = always.to_numpy().copy()
    stop[columns] |= 2 * as_stop_word > np.bincount(uses.indices, minlength=len(columns))
    return stop


def _languages(
    uses: sparse.csr_array, member: NDArray[np.float32], langs: pl.Series | None
) -> NDArray[np.int64]:
    """Each post's place in the lists, or -1 for a language that has none."""
    language = np.zeros(uses.shape[0], np.int64)
    unknown = np.ones(uses.shape[0], np.bool_)
    if langs is not None:
        codes = langs.cast(pl.String).str.to_lowercase().str.head(2)
        places = {code: place for place, code in enumerate(stop_lists())}
        places |= {"in": places["id"], "iw": places["he"], "no": places["nb"]}
        language[:] = codes.replace_strict(places, default=-1, return_dtype=pl.Int64).to_numpy()
        unknown = (codes.is_null() | (codes == "un")).to_numpy()
    rows = np.flatnonzero(unknown)
    for block in np.array_split(rows, len(rows) // 200_000 + 1):
        hits = uses[block] @ member
        hits[:, 0] += _ENGLISH_HEAD_START
        language[block] = hits.argmax(axis=1)
    return language
