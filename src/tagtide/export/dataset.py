"""A folder that is fit to publish: the data, with no one named, and a README that explains it."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import polars as pl

from tagtide.export.pseudonyms import Pseudonyms
from tagtide.export.tables import write_table
from tagtide.readers.platforms.x import time_in_id

# Whole, or as a spreadsheet rounds it.
_LONG_ID = r"^(?:\d{15,19}|\d[.,]\d+[eE]\+?1[4-8])(?:~|$)"
_NEW_MEANINGS = {
    "id": "A pseudonym for the post.",
    "author": "A pseudonym for the author.",
    "text": "The full text, with each mention, e-mail address and profile link as a pseudonym.",
    "created_at": "When it was posted, in UTC; empty if that is unknown.",
    "chance": "If it was tracked, its chance of being collected once it matched a keyword.",
    "sample_weight": "If it was sampled, how many posts of the stream it stands for.",
    "event_label": "The label of that event.",
}


def is_from_x() -> pl.Expr:
    """X's own posts, and a table's rows that have X's links or ids."""
    apart = (time_in_id(pl.col("id")) - pl.col("created_at")).abs() < pl.duration(days=2)
    has_x_id = pl.col("id").str.contains(_LONG_ID) & apart.fill_null(True)
    has_x_link = pl.col("url").str.contains(r"(?i)^(?:https?://)?(?:\w+\.)?(?:twitter|x)\.com/")
    is_table = ~pl.col("source").is_in(["bluesky", "mastodon"])
    return (pl.col("source") == "x") | (is_table & (has_x_id | has_x_link.fill_null(False)))


def write_dataset(
    folder: Path,
    posts: pl.LazyFrame,
    tables: Mapping[str, pl.DataFrame],
    *,
    form: str,
    pseudonyms: Pseudonyms,
    meanings: Mapping[tuple[str, str], str],
    facts: Mapping[str, Any],
) -> None:
    """`tables` go beside the posts. `meanings` describes columns, and `facts` fill the README."""
    counts = (
        posts.group_by("source", is_x=is_from_x())
        .agg(posts=pl.len(), first=pl.min("created_at"), last=pl.max("created_at"))
        .sort("source", "is_x")
        .collect()
    )
    described = {}
    if counts["is_x"].any():
        linked = pl.col("url").str.extract(r"/status(?:es)?/(\d+)")
        ids = posts.filter(is_from_x()).select(
            linked.fill_null(pl.col("id").str.extract(r"^\d+$", 0))
        )
        ids.drop_nulls().sink_csv(folder / "x_ids.txt", include_header=False)
    if not counts["is_x"].all():
        shared = pseudonyms.of_posts(posts.filter(~is_from_x()))
        write_table(shared, folder / f"posts.{form}", form)
        described[f"posts.{form}"] = {
            name: _NEW_MEANINGS.get(name) or _meaning(meanings, name)
            for name in shared.collect_schema()
        }
    for name, table in tables.items():
        write_table(pseudonyms.of_texts(table.lazy()), folder / f"{name}.csv", "csv")
        described[f"{name}.csv"] = {column: meanings[name, column] for column in table.columns}
    template = files("tagtide.export").joinpath("readme.md.jinja").read_text(encoding="utf-8")
    pages = jinja2.Environment(
        trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    pages.filters["code"] = lambda value: _as_code(pseudonyms.in_texts(pl.Series([str(value)]))[0])
    readme = pages.from_string(template).render(
        **facts, counts=counts.to_dicts(), files=described, gaps=tables["gaps"].to_dicts()
    )
    (folder / "README.md").write_text(readme.strip() + "\n", encoding="utf-8")


def _meaning(meanings: Mapping[tuple[str, str], str], column: str) -> str:
    tables = ("posts", "events")
    return next(meanings[table, column] for table in tables if (table, column) in meanings)


def _as_code(text: str) -> str:
    """A Markdown code span that the text cannot break out of, even in a table."""
    return "`" + " ".join(text.replace("`", "'").replace("|", "\\|").split()) + "`"
