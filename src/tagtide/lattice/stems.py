"""Which spellings count as one tag, and which tags say nothing about an event."""

import polars as pl
import Stemmer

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


def stem_keys(spellings: pl.Series, english: pl.Series) -> pl.Series:
    """A key for each spelling, shared by the inflections of one English word.

    Snowball alone would merge `universe` with `university`, and dropping endings alone would
    merge `news` with `new`, so the two must agree. Tags with digits, signs or letters beyond
    a to z, and those not marked `english`, keep a key of their own.
    """
    is_word = english & spellings.str.contains("^[a-z]+$")
    words = spellings.filter(is_word)
    stems = pl.Series(Stemmer.Stemmer("english", 0).stemWords(words.to_list()), dtype=pl.String)
    bare = (
        words.str.replace(_ENDING, "")
        .str.replace("y$", "i")
        .str.replace(_DOUBLED, "".join(f"${{{group}}}" for group in range(1, 11)))
    )
    # No cleaned spelling starts with the sign, so these keys meet none of them.
    keys = ("#" + stems + " " + bare).zip_with(stems.str.len_bytes() >= _SHORTEST_STEM, words)
    return spellings.clone().scatter(is_word.arg_true(), keys)
