"""A copy of the store, or of part of it, for other tools to hold as long as they like."""

from pathlib import Path

from tagtide.export.selection import Selection
from tagtide.store.session import Session

# These serve erasure, importing and caching, and would tell which posts were erased.
_LEFT_EMPTY = ("erasures", "imports", "post_keys", "steps", "tombstones")
_CONDITIONS = {
    "run": "run in ($run, (select sample_run from runs where run = $run), "
    "if($run = 'live', 'imported', null))",
    "topic": "$topic in (topic, 'all')",
    "day": "day between $first_day and $last_day",
    "gap_start": "gap_end > $since and gap_start < $until",
    "window_start": "window_start in (select window_start from selections "
    "where run = $run and window_end > $since and window_start < $until)",
    "event": "($event::integer is null or event = $event) and ($story::text is null or "
    "(day, event) in (select (day, event) from events where story = $story))",
}


def literal(path: Path) -> str:
    """A path for the statements that take no parameter."""
    return "'" + str(path).replace("'", "''") + "'"


def write_snapshot(session: Session, path: Path, part: tuple[Selection, Path] | None) -> None:
    """`part` is a selection, and a Parquet file of its posts. Rows about other posts stay out."""
    [(store,)] = session.rows("select current_database()")
    tables: dict[str, set[str]] = {}
    for table, column, _ in session.apply("export_columns"):
        tables.setdefault(table, set()).add(column)
    session.rows(f"attach {literal(path)} as snapshot (read_only false)")
    session.rows(f"copy from database {store} to snapshot (schema)")
    for table in tables.keys() - set(_LEFT_EMPTY):
        copy = f"insert into snapshot.{table} from {table}"
        if part:
            copy += " where " + _condition(table, tables[table], part[1])
        session.rows(copy, **part[0].bound_to(copy) if part else {})
    session.rows("commit; detach snapshot; begin")


def _condition(table: str, columns: set[str], posts: Path) -> str:
    conditions = {name: text for name, text in _CONDITIONS.items() if name in columns}
    if table == "posts" or "post_id" in columns:
        key = "id" if table == "posts" else "post_id"
        chosen = f"select (source, id) from read_parquet({literal(posts)})"
        conditions["window_start"] = f"(source, {key}) in ({chosen})"
    return " and ".join(conditions.values()) or "true"
