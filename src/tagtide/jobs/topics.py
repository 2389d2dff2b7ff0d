"""Adding and loading topics."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from tagtide.errors import TagtideError
from tagtide.store.steps import fingerprint
from tagtide.topics import Definition, Topic
from tagtide.workspace import Workspace


def topic_names(workspace: Workspace, followed_only: bool = False) -> list[str]:
    """The workspace's topics, or only those that live collection follows."""
    if not workspace.store.exists():
        return []
    topics = workspace.store.query("current_topics")
    return topics.filter((pl.col("status") == "followed") | (not followed_only))["topic"].to_list()


def add_topic(
    workspace: Workspace,
    name: str,
    *,
    examples: pl.DataFrame | None = None,
    model: Path | None = None,
    function: str | None = None,
    followed: bool = True,
    replace: bool = False,
) -> Topic:
    """Add a topic. `examples` has `text` and `on_topic`."""
    from tagtide.topics.training import train

    if name in topic_names(workspace) and not replace:
        raise TagtideError(f"There is already a topic {name!r}.")
    definition = Definition(
        model=model and model.name, function=function, function_folder=str(Path.cwd())
    )
    weights, quality = (None, {}) if examples is None else train(examples)
    workspace.create()
    with workspace.store.write() as session:
        [(version,)] = session.rows(
            "select coalesce(max(version), 0) + 1 from topics where topic = $name", name=name
        )
        session.delete("examples", topic=name)
        if weights and examples is not None:
            topic = pl.lit(name).alias("topic")
            session.insert("topic_words", weights.words.with_columns(topic, version=version))
            session.insert(
                "examples", examples.select(topic, "text", "on_topic").with_row_index("position")
            )
        row: dict[str, Any] = {
            "topic": name,
            "version": version,
            "created_at": datetime.now(UTC),
            "status": "followed" if followed else "paused",
            "kind": definition.kind,
            "definition": json.dumps(asdict(definition)),
            "quality": json.dumps(quality),
            "fingerprint": fingerprint(version, definition, weights and weights.words.rows()),
            "intercept": weights and weights.intercept,
            "model": model and model.read_bytes(),
        }
        session.insert("topics", pl.DataFrame([row]))
    return load_topic(workspace, name)


def load_topic(workspace: Workspace, name: str) -> Topic:
    """The topic's latest version."""
    found = []
    if workspace.store.exists():
        with workspace.store.read() as session:
            found = [row for row in session.apply("current_topics") if row[0] == name]
    if not found:
        known = ", ".join(topic_names(workspace)) or "none; `tagtide topic add` makes one"
        raise TagtideError(f"There is no topic {name!r}. Topics: {known}.")
    _, version, _, _, _, definition, _, mark, intercept = found[0]
    return _load(workspace.root, name, version, mark, definition, intercept)


@lru_cache(maxsize=32)
def _load(root: Path, name: str, version: int, mark: str, text: str, intercept: float) -> Topic:
    from tagtide.topics.linear import Weights, WordClassifier
    from tagtide.topics.plugged import load_function, load_model

    definition = Definition(**json.loads(text))
    scope = "where topic = $name and version = $version"
    with Workspace(root).store.read() as session:
        [(model,)] = session.rows(f"select model from topics {scope}", name=name, version=version)
        words = session.frame(f"from topic_words {scope} order by word", name=name, version=version)
        examples = session.frame(
            "select text, on_topic from examples where topic = $name order by position", name=name
        )
    if model:
        return Topic(name, version, mark, load_model(model))
    if definition.function:
        folder = Path(definition.function_folder or ".")
        return Topic(name, version, mark, load_function(definition.function, folder))
    return Topic(name, version, mark, WordClassifier(Weights(words, intercept)), examples)


def sole_topic(workspace: Workspace) -> str:
    """The only topic's name, for commands in which `--topic` may be left out."""
    names = topic_names(workspace)
    if not names:
        raise TagtideError("There is no topic yet. `tagtide topic add` makes one.")
    if len(names) > 1:
        raise TagtideError(f"Choose a topic with --topic: {', '.join(names)}.")
    return names[0]
