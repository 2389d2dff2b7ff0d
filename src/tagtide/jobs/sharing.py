"""Gathering what a published dataset must say about itself."""

import json
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from tagtide.export.dataset import write_dataset
from tagtide.export.pseudonyms import Pseudonyms
from tagtide.export.selection import Selection
from tagtide.jobs.recall import topic_recall
from tagtide.jobs.runs import stored_run
from tagtide.jobs.topic_details import audit_results
from tagtide.store import LIVE
from tagtide.store.session import query_text
from tagtide.topics import wording
from tagtide.workspace import Workspace

# The others hold paths, servers, spending and the addresses of alerts.
_PUBLIC_SETTINGS = {"window", "time_zone", "sampling", "tracking", "topics", "events"}
_PUBLIC_DEFINITION = ("match", "exclude", "words", "describe", "function")


def share_posts(
    workspace: Workspace, selection: Selection, posts: pl.LazyFrame, folder: Path, form: str
) -> None:
    """Write the dataset of `posts`. The folder appears whole or not at all."""
    with workspace.store.read() as session:
        queries = {n: query_text(f"export_{n}") for n in ("windows", "keywords", "gaps", "events")}
        tables = {n: session.frame(sql, **selection.bound_to(sql)) for n, sql in queries.items()}
        meanings = {(table, name): text for table, name, text in session.apply("export_columns")}
        recording = session.rows("select recording from runs where run = $run", run=selection.run)
        versions = session.frame("select * exclude (model) from topics order by version")
    settings = stored_run(workspace, selection.run).settings
    public = settings.model_dump(include=_PUBLIC_SETTINGS, exclude={"topics"}, exclude_none=True)
    names = [selection.topic] if selection.topic else tables["windows"]["topic"].unique().sort()
    if selection.run == LIVE:
        public["topics"] = {
            n: settings.topics[n].model_dump(exclude_unset=True)
            for n in names
            if n in settings.topics
        }
    is_imported = pl.col("chance").is_null() & pl.col("sample_weight").is_null()
    facts = {
        **vars(selection),
        "version": version("tagtide"),
        "today": datetime.now(UTC).date(),
        "event": selection.story or (selection.event is not None and f"event {selection.event}"),
        "recording": recording[0][0] if recording else None,
        "imported": posts.select(is_imported.sum()).collect().item(),
        "has_windows": not tables["windows"].is_empty(),
        "settings": dict(_dotted(public)),
        "topics": [
            _about_topic(workspace, selection, name, tables["windows"], versions) for name in names
        ],
    }
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
        (draft := Path(scratch, "dataset")).mkdir()
        write_dataset(
            draft,
            posts,
            tables,
            form=form,
            pseudonyms=Pseudonyms(_key(workspace)),
            meanings=meanings,
            facts=facts,
        )
        draft.replace(folder)


def _about_topic(
    workspace: Workspace,
    selection: Selection,
    name: str,
    windows: pl.DataFrame,
    versions: pl.DataFrame,
) -> dict[str, Any]:
    """The versions are those that judged a window, and the latest, which judges imports."""
    windows, versions = windows.filter(topic=name), versions.filter(topic=name)
    used = pl.col("version").is_in(windows["topic_version"].implode())
    is_latest = (pl.col("version") == pl.max("version")) & (selection.run == LIVE)
    described = versions.filter(used | is_latest).to_dicts()
    audits = audit_results(workspace, name)
    for one in described:
        given = json.loads(one["definition"])
        shown = {key: given.get(key) for key in _PUBLIC_DEFINITION} | json.loads(one["quality"])
        own = audits.filter(version=one["version"]).to_dicts()
        one["facts"] = wording.facts(shown | {"kind": one["kind"], "audits": own})
    since: Any = windows["window_start"].min() or selection.since
    return {
        "topic": name,
        "windows": windows.height,
        "tracked": windows["tracked"].sum(),
        "on_topic": windows["on_topic"].sum(),
        "versions": described,
        "recall": topic_recall(
            workspace, name, run=selection.run, since=since, until=selection.until
        ),
    }


def _dotted(settings: dict[str, Any], above: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{above}{name}.")
        elif value != ():
            yield above + name, ", ".join(value) if isinstance(value, tuple) else str(value)


def _key(workspace: Workspace) -> bytes:
    """Made once, so that a workspace's datasets agree on their pseudonyms."""
    return bytes.fromhex(workspace.secret("pseudonyms.key", secrets.token_hex))
