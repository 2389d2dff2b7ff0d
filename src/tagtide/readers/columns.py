"""Which of a table's columns holds what."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import polars as pl

from tagtide.errors import TagtideError
from tagtide.posts import POST
from tagtide.readers.entries import KEPT
from tagtide.readers.options import COLUMN_OPTIONS, ColumnNames, Need

TITLE_ROWS = 50
"""How far down a table its header is sought."""

# Best first. Letter case, spaces and punctuation do not count.
_USUAL_NAMES = {
    "text": "full_text text tweet_text post_text raw_content content tweet_content body message "
    "tweet post caption comment comment_text",
    "created_at": "created_at datetime date timestamp created created_time date_created "
    "created_date creation_date published_at published publish_date posted_at posted post_date "
    "date_posted tweet_created_at tweet_time tweet_date timestamp_ms time",
    "id": "id_str id tweet_id post_id status_id",
    "tags": "hashtags tags entities.hashtags hashtag",
    "lang": "lang language tweet_language",
    "author": "author_id author user_id user.id username screen_name user_screen_name "
    "user.username author.username handle user account",
    "url": "permalink post_url tweet_url url",
    "reply_to": "reply_to referenced_tweets.replied_to.id in_reply_to_status_id in_reply_to_id",
    "quote_of": "quote_of referenced_tweets.quoted.id quoted_status_id",
    "repost_of": "repost_of referenced_tweets.retweeted.id retweeted_status_id",
    "retweeted_handle": "retweeted_username",
}


def by_role(cells: pl.DataFrame, roles: dict[str, int], line: pl.Expr) -> pl.DataFrame:
    """A sheet's cells as `line`, a column for each role, and whether the row `is_blank`."""
    is_blank = ~pl.any_horizontal(pl.all().str.contains(r"\S").fill_null(False))
    columns = {role: pl.nth(place) for role, place in roles.items()}
    return cells.select(**columns, line=line.cast(pl.Int64), is_blank=is_blank)


class NoPosts(TagtideError):
    """A file that is not one of posts. In a folder, it is passed over."""


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()).removesuffix("utc") or name


@dataclass(frozen=True)
class Wanted:
    """What the user said of the columns, and what the job must have."""

    columns: ColumnNames
    need: Sequence[Need]
    keep: Sequence[str]
    tell: Callable[[str], None] = lambda _: None

    def found_in(self, names: Sequence[str]) -> dict[str, int]:
        """The position of each role's column, for the roles that have one."""
        plain = [_plain(name) for name in names]

        def position(*candidates: str) -> int | None:
            for name in candidates:
                if name in names:
                    return names.index(name)
                if _plain(name) in plain:
                    return plain.index(_plain(name))
            return None

        found = {role: position(*usual.split()) for role, usual in _USUAL_NAMES.items()}
        given = {role: position(name) for role, name in self._named().items()}
        # A column that the user gave one role does not take another by its name.
        taken = {place for role, place in given.items() if not role.startswith(KEPT)}
        found = {role: place for role, place in found.items() if place not in taken} | given
        if (day := found.get("created_at")) is not None:
            clock = position(_plain(names[day]).replace("date", "") + "time", "time", "time_of_day")
            found["clock"] = clock if clock != day else None
        if POST.keys() <= set(names):
            found["source"] = names.index("source")
        return {role: place for role, place in found.items() if place is not None}

    def checked_in(self, names: Sequence[str], file: str) -> dict[str, int]:
        """The same, or an error that lists the columns and names the option."""
        found = self.found_in(names)
        shown = ", ".join(name[:40] for name in names[:100] if name)
        for role, name in self._named().items():
            if role not in found:
                raise NoPosts(f"{file} has no column {name!r}. Its columns are: {shown}.")
        for need in self.need:
            roles = need.split(" or ")
            if need != "created_at if given" and not found.keys() & roles:
                raise NoPosts(
                    f"{file} has no {need.replace('created_at', 'time')} column by a usual name. "
                    f"Its columns are: {shown}. "
                    f"Name it with {' or '.join(COLUMN_OPTIONS[role] for role in roles)}."
                )
        chosen: dict[str, Any] = {
            role: names[found[role]] for role in COLUMN_OPTIONS if role in found
        }
        if any(_plain(name) != _plain(role) for role, name in chosen.items()):
            self.tell(f"Columns: {ColumnNames(**chosen).as_options()}")
        return found

    def likeness_to_header(self, cells: Sequence[str]) -> int:
        return len(set(self.found_in(cells).values()))

    def header_among(self, rows: Sequence[Sequence[str]]) -> int:
        """The row with most known names, else the first that is about as full as any."""
        filled = [sum(map(bool, row)) for row in rows]
        wide = [place for place, count in enumerate(filled) if 2 * count > max(filled)]
        likeness = [self.likeness_to_header(row) for row in rows]
        # One known word is as likely to be a title, or a post, as a header.
        if max(likeness) < 2:
            return wide[0] if wide else 0
        return likeness.index(max(likeness))

    def _named(self) -> dict[str, str]:
        named = {role: name for role in COLUMN_OPTIONS if (name := getattr(self.columns, role))}
        return named | {KEPT + name: name for name in self.keep}
