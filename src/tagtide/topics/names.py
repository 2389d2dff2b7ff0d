"""Exact names: words, phrases, #tags, @handles and domains."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from tagtide.errors import TagtideError
from tagtide.text import normalise
from tagtide.text.words import UNSPACED, WORD_CHARACTER, in_parallel, plain
from tagtide.topics.topic import Marks

MOST_NAMES = 1000
_LONGEST_NAME = 100
_HANDLE = r"@[a-z0-9_]+(?:[.@-][a-z0-9_]+)*"
_DOMAIN = r"[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}"
# Neither `acme.com.evil.org` nor `@acme.bsky.social` is the name that it starts with.
_ADDRESS_END = r"(?:$|[^a-z0-9_.@-]|[.@-](?:$|[^a-z0-9_]))"
_BREAK = rf"[^{WORD_CHARACTER}]"


def clean_names(names: Iterable[str]) -> tuple[str, ...]:
    """One spelling of each name, in the order given. A site's address becomes its domain."""
    name = pl.col("name")
    given = pl.DataFrame({"name": list(names)}, schema={"name": pl.String})
    tidy = normalise(name).str.replace_all("’", "'").str.replace_all(r"\s+", " ")
    site = rf"^(?:https?://)?(?:www\.)?({_DOMAIN})/?$"
    cleaned = given.select(tidy.str.strip_chars(' "').str.replace(site, "$1"))
    cleaned = cleaned.filter(name != "").unique(maintain_order=True)
    if cleaned.height > MOST_NAMES:
        raise TagtideError(f"Give at most {MOST_NAMES:,} names or words, not {cleaned.height:,}.")
    for text, matchable in cleaned.select(name, matchable=plain(name)).iter_rows():
        has_words = matchable == text and any(map(str.isalnum, text))
        if len(text) > _LONGEST_NAME or not (has_words or _is_address(text)):
            raise TagtideError(
                f"{text[:_LONGEST_NAME]!r} cannot be matched. Give a word, a phrase of up to "
                f"{_LONGEST_NAME} characters, a #tag, an @handle or a domain, with commas between."
            )
    return tuple(cleaned["name"])


class Names:
    """Finds the posts that hold any of some clean names, whole and with their words in order."""

    def __init__(self, names: Sequence[str]) -> None:
        handles = [name for name in names if re.fullmatch(_HANDLE, name)]
        domains = [name for name in names if re.fullmatch(_DOMAIN, name)]
        phrases = [name for name in names if not _is_address(name)]
        text = pl.col("text")
        tests = []
        for addresses, before in ((handles, "[^a-z0-9_]"), (domains, "[^a-z0-9_-]")):
            if addresses:
                listed = "|".join(map(pl.escape_regex, addresses))
                pattern = f"(?:^|{before})(?:{listed}){_ADDRESS_END}"
                tests.append(normalise(text).str.contains(pattern))
        if phrases:
            tests.append(plain(text).str.contains(_any_phrase(phrases)))
        self._holds = pl.any_horizontal(tests) if names else None

    def found_in(self, texts: pl.Series) -> Marks:
        if self._holds is None:
            return np.zeros(len(texts), np.bool_)
        return in_parallel(texts.to_frame("text"), self._holds).to_numpy()


def _is_address(name: str) -> bool:
    return re.fullmatch(f"{_HANDLE}|{_DOMAIN}", name) is not None


def _any_phrase(phrases: Sequence[str]) -> str:
    """Phrases share their boundaries, which would make a long list's pattern too large."""
    phrase = pl.col("phrase")
    groups = (
        pl.DataFrame({"phrase": phrases})
        .group_by(
            opens=phrase.str.contains(f"^[{UNSPACED}#]"),
            ends=phrase.str.contains(f"[{UNSPACED}]$"),
            maintain_order=True,
        )
        .agg(phrase)
    )
    return "|".join(
        ("" if opens else f"(?:^|{_BREAK})")
        + f"(?:{'|'.join(map(_spellings, listed))})"
        + ("" if ends else f"(?:$|{_BREAK})")
        for opens, ends, listed in groups.iter_rows()
    )


def _spellings(phrase: str) -> str:
    """A space and a hyphen stand for each other, and so do the two apostrophes."""
    parts = (pl.escape_regex(part).replace("'", "['’]") for part in re.split("[ -]+", phrase))
    return r"[\s‐–#-]+".join(parts)
