"""Which spellings count as one tag, and which tags say nothing about an event."""

import numpy as np
import polars as pl
import Stemmer

from tagtide.lattice.arrays import Counts, Flags, Ids

# Habits of posting, follow trains and daily horoscopes. Signs that also name things in the
# news (cancer, gemini, leo, taurus) are left out.
STOP_TAGS = frozenset(
    {
        *("rt", "retweet", "oomf", "oomfs", "yolo", "fb", "tbt", "fyp"),
        *("np", "nowplaying", "nw", "nowwatching", "nf", "nowfollowing"),
        *("ff", "followfriday", "tfb", "teamfollowback", "followback", "followme"),
        *("f4f", "follow4follow", "l4l", "like4like"),
        *("aries", "virgo", "libra", "scorpio", "sagittarius", "capricorn", "aquarius", "pisces"),
    }
)

_ENDING = "(?:ings?|e[ds]?|s)$"
_DOUBLED = "(?:(b)b|(d)d|(g)g|(l)l|(m)m|(n)n|(p)p|(r)r|(s)s|(t)t)$"
_SHORTEST_STEM = 3


def commonest_inflections(spellings: pl.Series, uses: Counts, english: Flags) -> Ids:
    """For each spelling, the place of the most used inflection of the same English word.

    Snowball alone would merge `universe` with `university`, and dropping endings alone would
    merge `news` with `new`, so the two must agree. Tags with digits, signs or letters beyond
    a to z, and those not marked `english`, stand alone. The earlier spelling wins a tie.
    """
    bare = (
        pl.col("word")
        .str.replace(_ENDING, "")
        .str.replace("y$", "i")
        .str.replace(_DOUBLED, "".join(f"${{{group}}}" for group in range(1, 11)))
    )
    words = (
        pl.LazyFrame({"word": spellings, "uses": uses, "english": english})
        .with_row_index("place")
        .filter("english", pl.col("word").str.contains("^[a-z]+$"))
        .with_columns(bare=bare)
        .collect()
        .filter(pl.col("bare").hash().is_duplicated())
    )
    stems = Stemmer.Stemmer("english", 0).stemWords(words["word"].to_list())
    merged = (
        words.with_columns(stem=pl.Series(stems, dtype=pl.String))
        .filter(pl.col("stem").str.len_bytes() >= _SHORTEST_STEM)
        .sort("uses", "place", descending=[True, False])
        .select("place", head=pl.col("place").first().over("stem", "bare"))
    )
    head = np.arange(len(spellings), dtype=np.int32)
    head[merged["place"].to_numpy()] = merged["head"].to_numpy()
    return head
