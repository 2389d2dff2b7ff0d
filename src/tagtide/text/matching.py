"""Local keyword matching, for sources that cannot filter by themselves."""

import re
from collections.abc import Sequence
from functools import lru_cache

import polars as pl

from tagtide.text.hashtags import normalise_tag
from tagtide.text.normalise import normalise
from tagtide.text.words import UNSPACED, in_parallel, plain, split_plain, words

_ADDRESS = r"^(?:@[a-z0-9_][a-z0-9_.@-]*|[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,})$"


def keywords_in(posts: pl.DataFrame, keywords: Sequence[str]) -> pl.Series:
    """For each post, the keywords that it matches, in the order given.

    A keyword is a word, `#tag`, `@handle` or `domain.org`, or several, which must all be present.
    Words match whole, except in scripts without spaces, where they match inside a run.
    `posts` needs `text`, and `tags` if a keyword is a tag.
    """
    terms = _terms(tuple(keywords))
    if terms.is_empty() or posts.is_empty():
        return pl.Series("keywords", [[]], pl.List(pl.String)).new_from_index(0, posts.height)
    posts = posts.with_row_index("row")
    hits = (
        _present(posts, terms)
        .join(terms, on="term")
        .group_by("row", "position", "keyword", "needed")
        .agg(found=pl.col("term").n_unique())
        .filter(pl.col("found") == pl.col("needed"))
        .sort("row", "position")
        .group_by("row")
        .agg(keywords="keyword")
    )
    matched = posts.select("row").join(hits, on="row", how="left", maintain_order="left")
    return matched["keywords"].fill_null([])


@lru_cache(maxsize=64)
def _terms(keywords: tuple[str, ...]) -> pl.DataFrame:
    """One row for each term that a keyword needs."""
    part = pl.col("part")
    is_tag = part.str.contains("^[#＃]")
    unspaced = f"[{UNSPACED}]+"
    spaced_words = words(plain(part).str.replace_all(unspaced, " "))
    return (
        pl.DataFrame({"keyword": keywords}, schema={"keyword": pl.String})
        .unique(maintain_order=True)
        .with_row_index("position")
        .with_columns(part=pl.col("keyword").str.extract_all(r"\S+"))
        .explode("part")
        .select(
            "position",
            "keyword",
            term=pl.when(is_tag)
            .then(pl.concat_list("#" + normalise_tag(part)))
            .when(normalise(part).str.contains(_ADDRESS))
            .then(pl.concat_list(normalise(part)))
            .otherwise(spaced_words.list.concat(plain(part).str.extract_all(unspaced))),
        )
        .explode("term")
        .unique(maintain_order=True)
        .with_columns(needed=pl.len().over("position"))
    )


def _present(posts: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """Rows of a post and a term that it may hold."""
    wanted = terms["term"].unique()
    is_tag = wanted.str.starts_with("#")
    inside = wanted.filter(~is_tag & wanted.str.contains(f"[{UNSPACED}]"))
    text = pl.col("text")
    cleaned = posts.select("row").with_columns(text=in_parallel(posts, plain(text)))
    # Few posts hold any term even as a substring, and only those need splitting into words.
    spelt = wanted.filter(~is_tag).to_list()
    likely = cleaned.filter(text.str.contains_any(spelt)) if spelt else cleaned.clear()
    found = [likely.select("row", term=in_parallel(likely, split_plain(text)))]
    if not inside.is_empty():
        substrings = text.str.extract_many(inside.to_list(), overlapping=True)
        found.append(likely.select("row", term=substrings))
    if is_tag.any():
        found.append(posts.select("row", term=pl.col("tags").list.eval("#" + pl.element())))
    if addresses := wanted.filter(wanted.str.contains(_ADDRESS)).to_list():
        folded = posts.select("row").with_columns(text=in_parallel(posts, normalise(text)))
        for address in addresses:
            whole = rf"(?:^|[^a-z0-9_-]){re.escape(address)}(?:$|[^a-z0-9_-])"
            holders = folded.filter(text.str.contains(whole))
            found.append(holders.select("row", term=pl.lit([address])))
    return pl.concat(found).explode("term")


def in_languages(languages: Sequence[str]) -> pl.Expr:
    """Whether a post may be in one of the languages. `en` takes in `en-GB`, and none means all."""
    if not languages:
        return pl.repeat(True, pl.len())
    code = pl.col("lang").str.to_lowercase().str.extract("^([a-z]+)")
    return code.is_in([language.lower().partition("-")[0] for language in languages]).fill_null(
        True
    )
