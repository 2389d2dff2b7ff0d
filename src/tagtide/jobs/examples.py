"""Reading a topic's examples from files."""

from contextlib import suppress
from functools import partial

import polars as pl

from tagtide.errors import TagtideError
from tagtide.messages import say
from tagtide.readers import ColumnNames, read_posts
from tagtide.readers.reading import Paths, Reading
from tagtide.topics.plugged import NO, YES

_USUAL_LABEL_COLUMNS = ("on_topic", "label")


def read_examples(
    paths: Paths,
    label_column: str | None = None,
    positive: str | None = None,
    columns: ColumnNames | None = None,
) -> pl.DataFrame:
    """`text`, `lang` and `on_topic`. With no label column, every post is on topic.

    `positive` is the on-topic label, or several with commas between. Yes and no need none.
    """
    reading, label_column = _read(paths, label_column, columns)
    say(str(reading.report))
    posts = reading.posts
    if label_column is None:
        if positive is not None:
            raise TagtideError("--positive needs --label-column, to say where the labels are.")
        say("There is no label column, so every example counts as on topic.")
        return posts.select("text", "lang", on_topic=True)
    if posts.schema[label_column].is_nested():
        raise TagtideError(f"The column {label_column!r} must hold one label a post, not a list.")
    posts = posts.select("text", "lang", label=plain_answer(pl.col(label_column)))
    if unlabelled := posts["label"].null_count():
        say(f"Left out {unlabelled:,} rows with no label.")
    posts = posts.drop_nulls("label")
    found = posts["label"].value_counts(sort=True)["label"].to_list()
    shown = f"The labels in {label_column!r} are: {', '.join(one[:40] for one in found[:30])}."
    if positive is None:
        if not set(found) <= {*YES, *NO}:
            raise TagtideError(f"Say with --positive which label is on topic. {shown}")
        wanted = list(YES)
    else:
        spellings = pl.Series([positive, *positive.split(",")])
        whole, *parts = pl.select(plain_answer(pl.lit(spellings))).to_series().to_list()
        wanted = [whole] if whole in found else parts
        if not set(wanted) <= set(found):
            raise TagtideError(f"No example has the label {positive!r}. {shown}")
    return posts.select("text", "lang", on_topic=pl.col("label").is_in(wanted))


def plain_answer(cell: pl.Expr) -> pl.Expr:
    """One spelling for a label, whatever a spreadsheet made of it. Blanks are null."""
    text = cell.cast(pl.String).str.strip_chars().str.to_lowercase()
    return text.str.replace(r"^(-?\d+)\.0$", "$1").replace("", None)


def _read(
    paths: Paths, label_column: str | None, columns: ColumnNames | None
) -> tuple[Reading, str | None]:
    read = partial(read_posts, paths, columns=columns, need=["text"])
    if label_column:
        return read(keep=[label_column]), label_column
    # Taking a labelled file for on-topic posts alone would train on its off-topic ones.
    for usual in _USUAL_LABEL_COLUMNS:
        with suppress(TagtideError):
            return read(keep=[usual]), usual
    return read(), None
