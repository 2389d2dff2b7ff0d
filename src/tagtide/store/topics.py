"""Topics in the store: their versions, weights, examples and labels."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from tagtide.store.session import Session
from tagtide.store.steps import fingerprint
from tagtide.topics import Definition

if TYPE_CHECKING:
    from tagtide.topics.linear import Weights

_NUMBERS = ("intercept", "intercept_from_labels", "lift_weight")
_ONE_VERSION = "where topic = $topic and version = $version"


class Heading(NamedTuple):
    """A row of the query `current_topics`."""

    topic: str
    version: int
    created_at: datetime
    status: str
    kind: str
    definition: str
    quality: str
    fingerprint: str


@dataclass(frozen=True, eq=False)
class Version:
    """All that one version of a topic's classifier is made of."""

    definition: Definition
    quality: dict[str, Any] = field(default_factory=dict)
    weights: "Weights | None" = None
    model: bytes | None = None

    @property
    def model_digest(self) -> str:
        return hashlib.sha256(self.model or b"").hexdigest()

    @property
    def fingerprint(self) -> str:
        parts = [asdict(self.definition), self.model_digest, self.quality.get("code")]
        if weights := self.weights:
            words = weights.words.write_csv(float_precision=5)
            parts += [words, weights.intercept, weights.lift_weight, weights.literals]
        return fingerprint(*parts)


def headings(session: Session) -> dict[str, Heading]:
    return {row[0]: Heading(*row) for row in session.apply("current_topics")}


def parse_definition(heading: Heading) -> Definition:
    given = json.loads(heading.definition)
    lists = {key: tuple(value) for key, value in given.items() if isinstance(value, list)}
    return Definition(**given | lists)


def read_version(session: Session, heading: Heading) -> Version:
    definition, quality = parse_definition(heading), json.loads(heading.quality)
    scope = {"topic": heading.topic, "version": heading.version}
    [(model, literals, *numbers)] = session.rows(
        f"select model, literals, {', '.join(_NUMBERS)} from topics {_ONE_VERSION}", **scope
    )
    if definition.is_plugged_in:
        return Version(definition, quality, model=model)
    from tagtide.topics.linear import Weights

    words = session.frame(
        f"select * exclude (topic, version) from topic_words {_ONE_VERSION}", **scope
    ).sort("word")
    named = dict(zip(_NUMBERS, numbers, strict=True))
    return Version(definition, quality, Weights(words=words, literals=tuple(literals), **named))


def write_version(session: Session, name: str, new: Version, status: str | None = None) -> None:
    """Make it the current one. A classifier that is as it was keeps its number."""
    current, mark = headings(session).get(name), new.fingerprint
    status = status or (current.status if current else "followed")
    row: dict[str, Any] = {"topic": name, "quality": json.dumps(new.quality)}
    if current and current.fingerprint == mark:
        update = f"update topics set quality = $quality {_ONE_VERSION}"
        session.rows(update, **row, version=current.version)
    else:
        # Numbers go on after a removal, since results keep the ones that judged them.
        [(version,)] = session.rows(
            "select coalesce(max(version), 0) + 1 from topics where topic = $name", name=name
        )
        row |= {
            "version": version,
            "created_at": datetime.now(UTC),
            "status": status,
            "kind": new.definition.kind,
            "definition": json.dumps(asdict(new.definition), ensure_ascii=False),
            "fingerprint": mark,
            "model": new.model,
        }
        if weights := new.weights:
            row |= {number: getattr(weights, number) for number in _NUMBERS}
            row["literals"] = list(weights.literals)
            words = weights.words.with_columns(topic=pl.lit(name), version=version)
            session.insert("topic_words", words)
        values = ", ".join(f"${column}" for column in row)
        session.rows(f"insert into topics ({', '.join(row)}) values ({values})", **row)
    set_status(session, name, status)


def set_status(session: Session, name: str, status: str) -> None:
    session.rows("update topics set status = $status where topic = $name", name=name, status=status)


def read_examples(session: Session, name: str) -> pl.DataFrame:
    """The posts that came in files. Those of a background file have no `on_topic`."""
    return session.frame(
        "select text, lang, on_topic from examples where topic = $name order by position", name=name
    )


def write_examples(session: Session, name: str, examples: pl.DataFrame) -> None:
    session.delete("examples", topic=name)
    session.insert("examples", examples.with_row_index("position").with_columns(topic=pl.lit(name)))


def read_labels(session: Session, name: str) -> pl.DataFrame:
    """Every post that was asked about, whether it was answered or not."""
    return session.frame("from labels where topic = $name order by source, post_id", name=name)
