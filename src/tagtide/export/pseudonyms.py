"""Keyed pseudonyms for people, and for the ids that would lead to them."""

import hashlib
import re

import polars as pl
import polars.selectors as cs

_HANDLE = r"[A-Za-z0-9_]+(?:[.@-][A-Za-z0-9_]+)*"
_HOST = r"(?:https?://)?(?:[A-Za-z0-9-]+\.)*"
_PROFILE_SITES = (
    r"(?i:(?:twitter|x|instagram|facebook|github)\.com/(?:#!/)?|bsky\.app/profile/"
    r"|linkedin\.com/in/|t\.me/|[a-z0-9-]+\.[a-z]+/(?:@|users?/|u/))"
)
# A link to a profile or to one of its posts, an e-mail address, a mention, or a Bluesky account.
_PERSON = "|".join(
    (
        rf"(?-u:\b){_HOST}{_PROFILE_SITES}[!-~]+",
        r"[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+",
        rf"[@＠]{_HANDLE}",
        r"(?:at://)?did:(?:plc|web):[!-~]+",
        r"[A-Za-z0-9-]+\.bsky\.social",
    )
)
_IDS = ("id", "reply_to", "quote_of", "repost_of")


class Pseudonyms:
    """The same key gives the same pseudonyms. Without it, a guessed name cannot be checked."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def of_posts(self, posts: pl.LazyFrame) -> pl.LazyFrame:
        """A post's address would name its author, so `url` goes and ids are replaced."""
        ids = (self._each(pl.col("source") + " " + pl.col(n), "p").alias(n) for n in _IDS)
        author = self._each(pl.col("author").str.strip_chars_start("@").str.to_lowercase(), "u")
        return self.of_texts(posts.drop("url").with_columns(*ids, author))

    def of_texts(self, table: pl.LazyFrame) -> pl.LazyFrame:
        def replaced(text: pl.Expr) -> pl.Expr:
            return text.map_batches(self.in_texts, pl.String, is_elementwise=True)

        return table.with_columns(
            replaced(cs.string()), cs.list().list.eval(replaced(pl.element()))
        )

    def in_texts(self, texts: pl.Series) -> pl.Series:
        """Texts with each person in them as `@` and a pseudonym."""
        found = texts.str.extract_all(_PERSON).explode().drop_nulls().unique()
        names = sorted(found, key=len, reverse=True)
        if not names:
            return texts
        aliases = ["@" + self._alias(re.sub("^[@＠]", "", name).lower(), "u") for name in names]
        return texts.str.replace_many(names, aliases, leftmost=True)

    def _each(self, names: pl.Expr, prefix: str) -> pl.Expr:
        def aliases(batch: pl.Series) -> pl.Series:
            distinct = batch.drop_nulls().unique()
            replacements = pl.Series([self._alias(n, prefix) for n in distinct], dtype=pl.String)
            return batch.replace(distinct, replacements)

        return names.map_batches(aliases, pl.String, is_elementwise=True)

    def _alias(self, name: str, prefix: str) -> str:
        return prefix + hashlib.blake2b(name.encode(), key=self._key, digest_size=8).hexdigest()
