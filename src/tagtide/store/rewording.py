"""Taking the words that only an erased post supplied out of labels, tags and keywords."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl
from duckdb.sqltypes import DuckDBPyType

from tagtide.store.database import Store
from tagtide.store.session import Session
from tagtide.text import words

ERASED = "[…]"
"""What stands in a word's place. As a keyword it matches nothing."""
_LABEL_COLUMNS = ["label", "tags", "words", "word", "terms", "sub_events", "keyword", "keywords"]
# Whatever the time zone, one of a day's two ends in UTC falls on that day.
_TIMES = {"window_start": "[window_start]", "day": "[day::timestamptz, day + interval 23 hours]"}
_POSTS_AT_ONCE = 100_000


def terms_of(posts: pl.DataFrame) -> pl.Series:
    """For each post, the words of its text and tags, and their stems: all that it can supply."""
    text = pl.concat_str("text", pl.col("tags").list.join(" "), separator=" ", ignore_nulls=True)
    held = posts.select(words(text).list.unique()).to_series()
    spellings = held.explode().drop_nulls().unique()
    stem = pl.element().replace(spellings, _stems(spellings))
    return held.list.set_union(held.list.eval(stem))


def stored_labels(session: Session) -> pl.Series:
    """Every distinct string that was derived from posts."""
    queries = (
        f"select unnest({_strings(name, kind)}) as label from {table}"
        for table, name, kind in _columns(session)
    )
    return session.frame(" union ".join(queries))["label"].drop_nulls()


def unsupplied(store: Store, shown: pl.Series, own_words: str) -> pl.Series:
    """The terms in `shown` that an erased post held, and that no post, example or setting does."""
    with store.read() as session:
        terms = session.query("erased_terms", shown=_terms(shown).to_frame("term"))["term"]
        texts = session.query("own_words")["text"].append(pl.Series([own_words]))
        [(last,)] = session.rows("select coalesce(max(rowid), -1) from posts")
    terms = _not_in(terms, texts)
    # Nearly all terms turn up in the first batch. Only one that is truly gone takes a full pass.
    for end in range(last, -1, -_POSTS_AT_ONCE):
        if terms.is_empty():
            break
        with store.read() as session:
            texts = session.frame(
                "select concat_ws(' ', text, array_to_string(tags, ' ')) as text from posts "
                "where rowid between $start and $end",
                start=end - _POSTS_AT_ONCE + 1,
                end=end,
            )["text"]
        terms = _not_in(terms, texts)
    return terms


def rewordings(labels: pl.Series, gone: pl.Series) -> dict[str, str]:
    """For each label that holds a term that is `gone`, the label without it."""

    def holds_one(text: pl.Expr) -> pl.Expr:
        return words(text).list.eval(pl.element().is_in(gone.implode())).list.any()

    old, piece = pl.col("old"), pl.col("piece")
    reworded = (
        labels.to_frame("old")
        .filter(holds_one(old))
        .with_columns(piece=old.str.split(" "))
        .explode("piece")
        .with_columns(
            pl.when(holds_one(piece)).then(pl.lit(ERASED)).otherwise(piece).alias("piece")
        )
        .group_by("old")
        .agg(piece.str.join(" "))
    )
    return dict(reworded.iter_rows())


def reword(session: Session, changes: Mapping[str, str]) -> None:
    """Apply `rewordings` to every table, and note in `erasures` the times that they touch."""
    if not changes:
        return
    olds = pl.DataFrame({"old": list(changes)})
    for row, detail in session.apply("selections_with_keywords", olds=olds):
        session.rows(
            "update selections set detail = $detail where rowid = $row",
            detail=json.dumps(reworded(json.loads(detail), changes)),
            row=row,
        )
    session.rows("delete from topic_words where word in (from olds)", olds=olds)
    for table, name, kind in _columns(session):
        held = f"(select rowid as place, unnest({_strings(name, kind)}) as old from {table})"
        hit = f"rowid in (select place from {held} semi join olds using (old))"
        for (column,) in session.rows(
            "select column_name from duckdb_columns() where table_name = $table", table=table
        ):
            if column in _TIMES:
                session.rows(
                    "insert into erasures (created_at, is_claimed) "
                    f"select distinct unnest({_TIMES[column]}), true from {table} where {hit}",
                    olds=olds,
                )
        session.rows(
            f"update {table} set {name} = {_changed(name, kind)} where {hit}",
            olds=olds,
            old=list(changes),
            new=list(changes.values()),
        )


def reworded(value: Any, changes: Mapping[str, str]) -> Any:
    """Apply `rewordings` to the strings of a JSON value."""
    if isinstance(value, list):
        return [reworded(item, changes) for item in value]
    if isinstance(value, dict):
        return {key: reworded(item, changes) for key, item in value.items()}
    return changes.get(value, value) if isinstance(value, str) else value


def _terms(texts: pl.Series) -> pl.Series:
    terms = texts.to_frame("text").select(words(pl.col("text"))).to_series()
    return terms.explode().drop_nulls().unique()


def _stems(spellings: pl.Series) -> pl.Series:
    # Imported late, since it brings in numba, and most notices erase nothing.
    from tagtide.events.terms import stems_of

    return stems_of(spellings)


def _not_in(terms: pl.Series, texts: pl.Series) -> pl.Series:
    if terms.is_empty():
        return terms
    held = _terms(texts)
    return terms.filter(~terms.is_in(pl.concat([held, _stems(held)]).implode()))


def _columns(session: Session) -> Iterator[tuple[str, str, DuckDBPyType]]:
    for table, name, kind in session.rows(
        "select table_name, column_name, data_type from duckdb_columns() "
        "semi join duckdb_tables() using (table_oid) "
        "where column_name in $names and table_name <> 'posts' and data_type like '%VARCHAR%'",
        names=_LABEL_COLUMNS,
    ):
        yield table, name, session.connection.sqltype(kind)


def _strings(value: str, kind: Any) -> str:
    """SQL for the list of all strings in a value of any type."""
    if kind.id == "list":
        return f"flatten(list_transform({value}, lambda item: {_strings('item', kind.child)}))"
    if kind.id == "struct":
        return " || ".join(_strings(f'{value}."{name}"', field) for name, field in kind.children)
    return f"[{value}]" if kind.id == "varchar" else "[]::varchar[]"


def _changed(value: str, kind: Any) -> str:
    """SQL for a value of any type, with each string in `$old` swapped for its own in `$new`."""
    if kind.id == "list":
        return f"list_transform({value}, lambda item: {_changed('item', kind.child)})"
    if kind.id == "struct":
        fields = (f"'{name}': " + _changed(f'{value}."{name}"', of) for name, of in kind.children)
        return "{" + ", ".join(fields) + "}"
    return (
        f"coalesce($new[list_position($old, {value})], {value})" if kind.id == "varchar" else value
    )
