"""Parquet files that wait for the database, and the state that goes with them.

A batch carries the state that follows it, so writing its file commits both. The state is then
copied out, and only after that may the batch be loaded and removed.
"""

from pathlib import Path

import polars as pl

from tagtide.collector.state import LANES, Lane, State
from tagtide.errors import TagtideError
from tagtide.files import replacing
from tagtide.posts import POST, TIME
from tagtide.workspace import Workspace

ROW = pl.Schema(
    {
        # sample, match, candidate (kept only if on topic), keywords (those of a window's
        # candidates), edit, delete, account_gone or gap
        "kind": pl.String(),
        **POST,
        "window_start": TIME,
        "weight": pl.Float64(),
        "topic": pl.String(),
        "keywords": pl.List(pl.String),
        "chance": pl.Float64(),
        "gap_start": TIME,
        "gap_end": TIME,
        "cause": pl.String(),
        "refilled": pl.Boolean(),
    }
)


def as_rows(parts: list[pl.DataFrame]) -> pl.DataFrame:
    known = (part.select(name for name in ROW if name in part.columns) for part in parts)
    return pl.concat([ROW.to_frame(), *known], how="diagonal_relaxed")


def saved_state(workspace: Workspace, lane: Lane) -> State:
    path = _state_path(workspace, lane)
    try:
        return State.model_validate_json(path.read_bytes()) if path.exists() else State()
    except ValueError:
        raise TagtideError(
            f"{path} is damaged. Delete it, and collection starts again from the current window."
        ) from None


def recover(workspace: Workspace, lane: Lane) -> State:
    """The state to resume from. Only the holder of the collector's lock may call this."""
    for draft in workspace.inbox.glob(f".{lane}-*.tmp"):
        draft.unlink()
    state = saved_state(workspace, lane)
    batches = _batches(workspace, lane)
    if batches and _number(batches[-1]) >= state.batches:
        state = State.model_validate_json(pl.read_parquet_metadata(batches[-1])["state"])
        commit(workspace, lane, state)
    return state


def commit(
    workspace: Workspace, lane: Lane, state: State, rows: pl.DataFrame | None = None
) -> None:
    if rows is not None and not rows.is_empty():
        path = workspace.inbox / f"{lane}-{state.batches:012}.parquet"
        state.batches += 1
        with replacing(path) as draft:
            rows.write_parquet(
                draft,
                compression="lz4",
                statistics=False,
                metadata={"state": state.model_dump_json()},
            )
    with replacing(_state_path(workspace, lane)) as draft:
        draft.write_text(state.model_dump_json(), encoding="utf-8")


def waiting(workspace: Workspace) -> list[Path]:
    """The committed batches, each lane's oldest first."""
    committed = {lane: saved_state(workspace, lane).batches for lane in LANES}
    return [
        path
        for lane in LANES
        for path in _batches(workspace, lane)
        if _number(path) < committed[lane]
    ]


def _batches(workspace: Workspace, lane: Lane) -> list[Path]:
    return sorted(workspace.inbox.glob(f"{lane}-{'[0-9]' * 12}.parquet"))


def _number(batch: Path) -> int:
    return int(batch.stem.rpartition("-")[2])


def _state_path(workspace: Workspace, lane: Lane) -> Path:
    return workspace.state / "collector" / f"{lane}.json"
