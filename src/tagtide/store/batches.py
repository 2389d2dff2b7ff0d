"""Many small steps checked and committed together, since each statement has a fixed cost.

The steps of a batch share their name, tables and scope, except for the scope's `day`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from tagtide.store.session import Session, where
from tagtide.store.steps import Step


def unfinished(session: Session, steps: Sequence[Step]) -> list[Step]:
    """The steps that are not done, in the sense of `Step.is_done`."""
    sql = "select step, fingerprint, row_counts from steps where step in $keys"
    stored = {key: rest for key, *rest in session.rows(sql, keys=[step.key for step in steps])}
    if not stored:
        return list(steps)
    condition, params = _scope(steps)
    counts = [
        dict(
            session.rows(
                f"select day, count(*) from {table} where {condition} group by day", **params
            )
        )
        for table in steps[0].tables
    ]
    return [
        step
        for step in steps
        if stored.get(step.key)
        != [step.fingerprint, [count.get(step.scope["day"], 0) for count in counts]]
    ]


def commit_all(
    session: Session, steps: Sequence[Step], rows: Sequence[Mapping[str, pl.DataFrame]]
) -> None:
    """As `Step.commit` for each step and its rows, with one statement for each table."""
    condition, params = _scope(steps)
    for table in steps[0].tables:
        session.rows(f"delete from {table} where {condition}", **params)
        frames = [
            made[table].with_columns(day=pl.lit(step.scope["day"]))
            for step, made in zip(steps, rows, strict=True)
            if table in made
        ]
        if frames:
            session.rows(
                f"insert into {table} by name select *, $run as run, $topic as topic from new_rows",
                new_rows=pl.concat(frames),
                run=params["run"],
                topic=params["topic"],
            )
    session.rows("delete from steps where step in $keys", keys=[step.key for step in steps])
    finished = {
        "step": [step.key for step in steps],
        "run": params["run"],
        "fingerprint": [step.fingerprint for step in steps],
        "row_counts": [[len(made.get(table, ())) for table in steps[0].tables] for made in rows],
    }
    session.insert("steps", pl.DataFrame(finished))


def _scope(steps: Sequence[Step]) -> tuple[str, dict[str, Any]]:
    shared = {name: value for name, value in steps[0].scope.items() if name != "day"}
    days: list[Any] = [step.scope["day"] for step in steps]
    return (
        f"{where(shared)} and day between $first and $last and day in $days",
        shared | {"first": min(days), "last": max(days), "days": days},
    )
