"""Looking at topics: their list, their quality, and their verdicts on a few texts."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import polars as pl

from tagtide.jobs.judging import judge
from tagtide.jobs.topics import current_version, load_topic, topic_heading, topic_headings
from tagtide.messages import say
from tagtide.store import topics as stored
from tagtide.topics.audits import Stratum, audited_precision, audited_recall
from tagtide.topics.languages import language_note, note_on
from tagtide.workspace import Workspace

_LISTING = pl.Schema(
    {"topic": pl.String(), "kind": pl.String(), "status": pl.String(), "version": pl.Int64()}
    | dict.fromkeys(("on_topic", "off_topic", "labels"), pl.Int64())
    | dict.fromkeys(("precision", "recall"), pl.Float64())
    | {"measured_by": pl.String()}
)
_WORDS_SHOWN = 15
_EXAMPLES_SHOWN = 3


def list_topics(workspace: Workspace) -> pl.DataFrame:
    """One row a topic, with its numbers of examples, and its audited or cross-validated quality."""
    rows = []
    for heading in topic_headings(workspace).values():
        row = heading._asdict() | json.loads(heading.quality)
        if audit := latest_audit(workspace, heading.topic):
            row |= {key: audit[key] for key in ("precision", "recall")}
            row["measured_by"] = f"audit of version {audit['version']}"
        elif "recall" in row:
            row["measured_by"] = "cross-validation"
        rows.append([row.get(name) for name in _LISTING])
    return pl.DataFrame(rows, _LISTING, orient="row")


def describe_topic(workspace: Workspace, name: str) -> dict[str, Any]:
    """A topic's definition, quality, telling words and some examples. None of its code runs."""
    heading, version = topic_heading(workspace, name), current_version(workspace, name)
    details: dict[str, Any] = {"topic": name, "version": heading.version, "status": heading.status}
    details |= {"kind": heading.kind, "fingerprint": heading.fingerprint}
    details |= {key: value for key, value in asdict(version.definition).items() if value}
    details |= (quality := version.quality)
    met = quality.get("background_languages", {})
    details["language_note"] = note_on(name, quality.get("languages", ()), met)
    if weights := version.weights:
        words = weights.telling_words()
        details["literals"] = list(weights.literals)
        details["words_for"] = words.filter(pl.col("weight") > 0)["word"][:_WORDS_SHOWN].to_list()
        against = words.filter(pl.col("weight") < 0)["word"].reverse()
        details["words_against"] = against[:_WORDS_SHOWN].to_list()
    with workspace.store.read() as session:
        given, labels = stored.read_examples(session, name), stored.read_labels(session, name)
    known = pl.concat([given, labels.select(given.columns)])
    for key, side in (("examples_on_topic", True), ("examples_off_topic", False)):
        texts = known.filter(on_topic=side)["text"]
        details[key] = texts.sample(min(len(texts), _EXAMPLES_SHOWN), seed=0).to_list()
    details["audits"] = audit_results(workspace, name).to_dicts()
    return details


def audit_results(workspace: Workspace, topic: str) -> pl.DataFrame:
    """One row per audited version, newest first: precision and recall with 95% intervals."""
    strata = workspace.store.query("audit_strata", topic=topic)
    rows = []
    for (version,), audit in strata.group_by("topic_version", maintain_order=True):
        found = {verdict: Stratum(*rest) for _, verdict, *rest in audit.iter_rows()}
        accepted, rejected = (found.get(side, Stratum(0, 0, 0)) for side in (True, False))
        estimates = (*audited_precision(accepted), *audited_recall(accepted, rejected))
        rows.append((version, accepted.audited, rejected.audited, *estimates))
    shares = [f"{name}{end}" for name in ("precision", "recall") for end in ("", "_low", "_high")]
    counts = dict.fromkeys(("version", "accepted", "rejected"), pl.Int64())
    return pl.DataFrame(rows, counts | dict.fromkeys(shares, pl.Float64()), orient="row")


def latest_audit(workspace: Workspace, topic: str) -> dict[str, Any] | None:
    return next(audit_results(workspace, topic).iter_rows(named=True), None)


def try_topic(workspace: Workspace, name: str, posts: pl.DataFrame | Sequence[str]) -> pl.DataFrame:
    """The posts or texts with the topic's verdicts. Nothing is stored."""
    if not isinstance(posts, pl.DataFrame):
        posts = pl.DataFrame({"text": [posts] if isinstance(posts, str) else list(posts)})
    topic = load_topic(workspace, name)
    if note := language_note(topic, posts):
        say(note)
    return judge(topic, posts)
