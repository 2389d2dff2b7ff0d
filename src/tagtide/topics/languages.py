"""Noticing posts in a language that a topic has no examples in."""

from collections.abc import Collection, Mapping
from functools import cache

import polars as pl

from tagtide.text import words
from tagtide.text.stop_words import stop_lists
from tagtide.topics.topic import Topic

_SCRIPTS = {
    "ja": r"\p{Hiragana}\p{Katakana}",
    "ko": r"\p{Hangul}",
    "zh": r"\p{Han}",
    "th": r"\p{Thai}",
}
# Earlier ones win a tie.
_GUESSED = ("en", "es", "pt", "fr", "de", "it", "nl", "id", "tr", "pl", "ru", "uk", "ar", "hi")
_ENOUGH_POSTS = 2000
_LEAST_SHARE_KNOWN = 0.01
_LEAST_SHARE_MET = 0.05


def known_languages(on_topic: pl.DataFrame) -> list[str]:
    """The languages of a topic's on-topic posts."""
    return list(language_shares(on_topic))


def language_note(topic: Topic, posts: pl.DataFrame) -> str | None:
    """A warning, if a fair share of the posts are in languages that the topic never saw."""
    return note_on(topic.name, topic.languages, language_shares(posts)) if topic.languages else None


def note_on(name: str, known: Collection[str], met: Mapping[str, float]) -> str | None:
    new = [
        f"{language} ({share:.0%} of posts)"
        for language, share in met.items()
        if language not in known and share >= _LEAST_SHARE_MET
    ]
    if not (known and new):
        return None
    return (
        f"{name} has no examples in {', '.join(new)}, so it will miss most such posts. "
        "Give it words, examples or labels in each language that matters."
    )


def language_shares(posts: pl.DataFrame) -> dict[str, float]:
    """Commonest first, without the rare ones. A language that the source omits is guessed."""
    posts = posts.gather_every(posts.height // _ENOUGH_POSTS + 1).with_row_index("row")
    given = pl.col("lang") if "lang" in posts.columns else pl.lit(None, pl.String)
    # X's codes for "no language" all have three letters.
    code = given.str.to_lowercase().str.extract(r"^([a-z]{2})\b").replace({"in": "id", "iw": "he"})
    by_script = [
        pl.when(pl.col("text").str.contains(f"[{script}]{{2}}")).then(pl.lit(language))
        for language, script in _SCRIPTS.items()
    ]
    shares = (
        posts.join(_by_stop_words(posts), on="row", how="left")
        .select(language=pl.coalesce(code, *by_script, "guess"))
        .group_by("language")
        .agg(share=pl.len() / posts.height)
        .drop_nulls()
        .filter(pl.col("share") >= _LEAST_SHARE_KNOWN)
        .sort("share", "language", descending=[True, False])
    )
    return {language: round(share, 3) for language, share in shares.iter_rows()}


def _by_stop_words(posts: pl.DataFrame) -> pl.DataFrame:
    hits = (
        posts.select("row", word=words(pl.col("text")).list.unique())
        .explode("word")
        .join(_stop_words(), on="word")
        .group_by("row", "place", "guess")
        .len()
        .filter(pl.col("len") >= 2)
    )
    best_first = hits.sort("len", "place", descending=[True, False])
    return best_first.unique("row", keep="first").select("row", "guess")


@cache
def _stop_words() -> pl.DataFrame:
    lists = {"guess": _GUESSED, "word": [stop_lists()[language] for language in _GUESSED]}
    table = pl.DataFrame(lists).with_row_index("place").explode("word").unique()
    # English words turn up in posts of every language, and on several of the lists.
    is_own = (pl.col("guess") == "en") | ~pl.col("word").is_in(stop_lists()["en"])
    return table.filter(is_own, pl.col("word").str.len_chars() > 1)
