"""Files in, posts out."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tagtide.errors import TagtideError
from tagtide.posts import TIME, as_posts
from tagtide.readers.options import ColumnNames, Need
from tagtide.readers.report import Report


class Reading(NamedTuple):
    posts: pl.DataFrame
    report: Report
    gaps: pl.DataFrame


def read_posts(
    paths: str | Path | Iterable[str | Path],
    *,
    columns: ColumnNames | None = None,
    need: Sequence[Need] = ("text",),
    keep: Sequence[str] = (),
) -> Reading:
    """Read files into one frame of `POST` columns plus those named in `keep`."""
    paths = [paths] if isinstance(paths, str | Path) else paths
    posts = pl.concat(_table(Path(path), columns or ColumnNames(), need, keep) for path in paths)
    gaps = {"source": pl.String(), "start": TIME, "end": TIME, "cause": pl.String()}
    return Reading(posts, Report(posts.height, posts.height), pl.DataFrame(schema=gaps))


def _table(
    path: Path, columns: ColumnNames, need: Sequence[Need], keep: Sequence[str]
) -> pl.DataFrame:
    if not path.is_file():
        raise TagtideError(f"There is no file {path}.")
    if path.suffix == ".parquet":
        rows = pl.read_parquet(path)
    else:
        rows = pl.read_csv(path) if path.suffix == ".csv" else pl.read_ndjson(path)
    names = {name.lower(): name for name in rows.columns}
    roles = ("id", "text", "created_at", "tags", "lang", "author")
    wanted = {role: getattr(columns, role) or role for role in roles} | {n: n for n in keep}
    found = {role: names[n.lower()] for role, n in wanted.items() if n.lower() in names}
    for role in (*need, *keep):
        if not any(one in found for one in role.split(" or ")):
            raise TagtideError(f"{path} has no {role} column. It has: {', '.join(rows.columns)}.")
    rows = rows.select(**found, source=pl.lit(path.stem))
    if "id" not in found:
        rows = rows.with_row_index("id", 1)
    if rows.schema.get("created_at") == pl.String:
        rows = rows.with_columns(pl.col("created_at").str.to_datetime(time_zone="UTC"))
    return as_posts(rows)
