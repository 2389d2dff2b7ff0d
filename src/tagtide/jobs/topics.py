"""Adding, changing, removing and loading topics."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypedDict, Unpack

import polars as pl

from tagtide.errors import TagtideError
from tagtide.messages import say
from tagtide.store import topics as stored
from tagtide.store.topics import Heading, Version
from tagtide.topics import Classifier, Definition, Topic, trust
from tagtide.topics.functions import Function
from tagtide.topics.plugged import load_model, runs_code
from tagtide.workspace import Workspace

_NAME = r"[^\W_][\w-]{0,59}"


class Start(TypedDict, total=False):
    """What a topic is made from: one of the first six, and what goes with it."""

    examples: pl.DataFrame | None
    """`text`, and `on_topic` unless they all are."""
    match: Sequence[str] | None
    words: Sequence[str] | None
    describe: str | None
    model: Path | str | None
    function: str | None
    exclude: Sequence[str] | None
    background: pl.DataFrame | None
    """Unlabelled posts to learn from, beside the workspace's imported and live ones."""
    positive: str | None
    """The model's on-topic class."""


def topic_names(workspace: Workspace, followed_only: bool = False) -> list[str]:
    """The workspace's topics, or only those that live collection follows."""
    headings = topic_headings(workspace).values()
    return [one.topic for one in headings if one.status == "followed" or not followed_only]


def sole_topic(workspace: Workspace) -> str:
    """The only topic's name, for commands in which `--topic` may be left out."""
    names = topic_names(workspace)
    if not names:
        raise TagtideError("There is no topic yet. `tagtide topic add` makes one.")
    if len(names) > 1:
        raise TagtideError(f"Choose a topic with --topic: {', '.join(names)}.")
    return names[0]


def topic_headings(workspace: Workspace) -> dict[str, Heading]:
    if not workspace.store.exists():
        return {}
    with workspace.store.read() as session:
        return stored.headings(session)


def topic_heading(workspace: Workspace, name: str) -> Heading:
    headings = topic_headings(workspace)
    if name not in headings:
        known = ", ".join(headings) or "none; `tagtide topic add` makes one"
        raise TagtideError(f"There is no topic {name!r}. Topics: {known}.")
    return headings[name]


def current_version(workspace: Workspace, name: str) -> Version:
    heading = topic_heading(workspace, name)
    with workspace.store.read() as session:
        return stored.read_version(session, heading)


def add_topic(
    workspace: Workspace,
    name: str,
    *,
    followed: bool = True,
    replace: bool = False,
    **start: Unpack[Start],
) -> Topic:
    """Add a topic. Live collection skips one that is not `followed`."""
    from tagtide.jobs.topic_training import make_version

    if not re.fullmatch(_NAME, name) or name.lower() == "all":
        raise TagtideError(
            f"{name[:80]!r} cannot name a topic. Use up to 60 letters, digits, - and _, and not "
            "`all`, which stands for every post."
        )
    for taken in topic_names(workspace):
        if taken.lower() == name.lower() and not (replace and taken == name):
            raise TagtideError(
                f"There is already a topic {taken!r}. Use `tagtide topic change`, or another name."
            )
    version, examples = make_version(workspace, name, start)
    with workspace.create().store.write() as session:
        stored.write_version(session, name, version, "followed" if followed else "paused")
        stored.write_examples(session, name, examples)
    return load_topic(workspace, name)


def change_topic(workspace: Workspace, name: str, **changes: Unpack[Start]) -> Topic:
    """Replace the parts that are given, and train again on the posts and labels there now are."""
    from tagtide.jobs.topic_training import change_version

    version, examples = change_version(workspace, name, current_version(workspace, name), changes)
    with workspace.store.write() as session:
        stored.write_version(session, name, version)
        stored.write_examples(session, name, examples)
    return load_topic(workspace, name)


def learn_when_ready(workspace: Workspace, name: str) -> bool:
    """Train a topic that still only matches its words, and say whether it now does more.

    A topic that has learned is left alone, so that its counts stay comparable from day to day.
    """
    if not _only_matches(topic_heading(workspace, name)):
        return False
    topic = change_topic(workspace, name)
    if _only_matches(topic_heading(workspace, name)):
        return False
    say(
        f"{name} has learned from the posts so far, and is now version {topic.version}. "
        f"Check it with `tagtide topic show {name}`."
    )
    return True


def _only_matches(heading: Heading) -> bool:
    return heading.kind in ("words", "describe") and "background" not in json.loads(heading.quality)


def follow_topic(workspace: Workspace, name: str, followed: bool = True) -> None:
    """Start or stop collecting a topic live, from the next window."""
    topic_heading(workspace, name)
    with workspace.store.write() as session:
        stored.set_status(session, name, "followed" if followed else "paused")


def remove_topic(workspace: Workspace, name: str, with_labels: bool = False) -> None:
    """Delete a topic's classifier and examples. Its posts and results stay."""
    topic_heading(workspace, name)
    with workspace.store.write() as session:
        answers = stored.read_labels(session, name)["on_topic"].count()
        if answers and not with_labels:
            raise TagtideError(
                f"{name} has {answers:,} labels, which would be lost. Add --yes to remove it "
                f"anyway, or keep them with `tagtide topic pause {name}`."
            )
        stored.set_status(session, name, "removed")
        session.rows("update topics set model = null where topic = $name", name=name)
        for table in ("topic_words", "examples", "labels"):
            session.delete(table, topic=name)


def trust_topic(workspace: Workspace, name: str) -> None:
    """Agree to run the model or function of a topic that someone else added."""
    version = current_version(workspace, name)
    if version.definition.function:
        trust.grant(function_of(workspace, version.definition).trust_keys)
    elif version.model:
        trust.grant([version.model_digest])


def load_topic(workspace: Workspace, name: str) -> Topic:
    """The topic's latest version. An edit to a function's code makes a new one."""
    heading = topic_heading(workspace, name)
    definition, folder = stored.parse_definition(heading), None
    if definition.function:
        function = function_of(workspace, definition)
        if not trust.is_trusted(function.trust_keys):
            raise trust.Untrusted(name, f"{function.reference} from {function.folder}")
        trust.grant(function.trust_keys)
        if function.digest != json.loads(heading.quality)["code"]:
            function.load()
            with workspace.store.write() as session:
                stored.write_version(session, name, Version(definition, {"code": function.digest}))
            heading = topic_heading(workspace, name)
        folder = function.folder
    return _loaded(workspace.root, heading, folder)


def function_of(workspace: Workspace, definition: Definition) -> Function:
    folders = [workspace.root / (definition.function_folder or ""), workspace.root]
    return Function.find(definition.function or "", folders)


@lru_cache(maxsize=32)
def _loaded(root: Path, heading: Heading, function_folder: Path | None) -> Topic:
    workspace, name = Workspace(root), heading.topic
    with workspace.store.read() as session:
        version = stored.read_version(session, heading)
        examples, labels = stored.read_examples(session, name), stored.read_labels(session, name)
    definition, literals = version.definition, version.weights.literals if version.weights else ()
    seeds = pl.Series("text", [*dict.fromkeys(definition.words or literals)], pl.String)
    known = pl.concat(
        posts.select("text", "on_topic").drop_nulls()
        for posts in (
            examples,
            labels.filter(~pl.col("is_audit")),
            seeds.to_frame().with_columns(on_topic=True),
        )
    )
    return Topic(
        name,
        heading.version,
        heading.fingerprint,
        _classifier(workspace, name, version),
        examples=known if known["on_topic"].any() else None,
        keywords=definition.match or None,
        languages=tuple(version.quality.get("languages", ())) or None,
    )


def _classifier(workspace: Workspace, name: str, version: Version) -> Classifier:
    definition = version.definition
    if definition.function:
        return function_of(workspace, definition).load()
    if version.weights:
        from tagtide.topics.linear import WordClassifier

        return WordClassifier(version.weights, definition)
    model = version.model or b""
    if not trust.is_trusted([version.model_digest]) and runs_code(model):
        raise trust.Untrusted(name, f"the pickled code in {definition.model}")
    return load_model(model, str(definition.model), definition.positive)
