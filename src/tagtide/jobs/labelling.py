"""Asking the user about posts: to teach a topic's classifier, or to audit it."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl

from tagtide.errors import TagtideError
from tagtide.files import replacing
from tagtide.jobs.examples import plain_answer
from tagtide.jobs.judging import judge
from tagtide.jobs.topic_training import with_labels
from tagtide.jobs.topics import current_version, load_topic
from tagtide.messages import say
from tagtide.readers import ColumnNames, read_posts
from tagtide.store import LIVE
from tagtide.store import topics as stored
from tagtide.store.runs import resolve_run, sample_run
from tagtide.topics import Topic
from tagtide.topics.corpus import gist, unlike
from tagtide.topics.linear import WordClassifier
from tagtide.topics.plugged import NO, YES
from tagtide.topics.refining import most_useful
from tagtide.workspace import Workspace

_POST = ["source", "post_id"]
_POOL = 100_000
# Few enough to classify again between one answer and the next question.
_SHORTLIST = 5_000


class Questions:
    """The posts worth a label, best first. Each answer changes which comes next."""

    def __init__(self, workspace: Workspace, topic: str, run: str | None = None) -> None:
        self._workspace, self._name = workspace, topic
        self._version = current_version(workspace, topic)
        if not self._version.weights:
            raise TagtideError(
                f"{topic} is your own classifier, which labels cannot train. "
                "`tagtide label --audit` can measure it."
            )
        self._topic = load_topic(workspace, topic)
        run, stream, tracked = _draw(workspace, topic, run, "label")
        if run != LIVE:
            say(f"These posts are from the replay {run}. Replaying it again will look ahead.")
        with workspace.store.read() as session:
            asked = stored.read_labels(session, topic)
            examples = stored.read_examples(session, topic).drop_nulls("on_topic")
        posts = unlike(unlike(pl.concat([tracked, stream]), asked), examples)
        posts = posts.filter(gist(posts).is_first_distinct())
        weights = self._version.weights
        posts = posts.filter(
            WordClassifier(weights, self._version.definition).allows(posts["text"])
        )
        if posts.is_empty():
            raise TagtideError(f"No stored post is left to label for {topic}. Get more first.")
        self._posts = posts[most_useful(weights, posts["text"])[:_SHORTLIST]]

    def next(self, count: int = 1) -> pl.DataFrame:
        with self._workspace.store.read() as session:
            asked = stored.read_labels(session, self._name)
        posts = self._posts.join(asked, on=_POST, how="anti", maintain_order="left")
        weights = with_labels(self._version, asked).weights
        assert weights
        chosen = posts[most_useful(weights, posts["text"])[:count]] if posts.height else posts
        return _as_questions(judge(self._topic, chosen), self._topic, is_audit=False)


def audit_questions(
    workspace: Workspace, topic: str, count: int, run: str | None = None
) -> pl.DataFrame:
    """Random accepted and rejected posts, half of each, mixed so that the order gives no hint."""
    judged_by = load_topic(workspace, topic)
    _, stream, tracked = _draw(workspace, topic, run, "audit")
    with workspace.store.read() as session:
        asked = stored.read_labels(session, topic)
        examples = stored.read_examples(session, topic).drop_nulls("on_topic")
    taught = pl.concat([examples.select("text"), asked.filter(~pl.col("is_audit")).select("text")])
    stream = judge(judged_by, unlike(stream, taught))
    accepted, rejected = stream.filter("on_topic"), stream.filter(~pl.col("on_topic"))
    sizes = accepted.height, rejected.height
    if judged_by.keywords and tracked.height:
        # A name is too rare to turn up in samples, and tracking it catches every post with it.
        accepted = judge(judged_by, unlike(tracked, taught)).filter("on_topic")
    drawn = pl.concat(
        posts.join(asked, on=_POST, how="anti", maintain_order="left")
        .head(share)
        .with_columns(stratum_size=pl.lit(size, pl.Int64))
        for posts, size, share in zip(
            (accepted, rejected), sizes, (count - count // 2, count // 2), strict=True
        )
    )
    if drawn.is_empty():
        raise TagtideError(f"{topic} was trained on or asked about every sampled or imported post.")
    mixed = drawn[np.random.default_rng(asked.height).permutation(drawn.height)]
    return _as_questions(mixed, judged_by, is_audit=True)


def record_questions(workspace: Workspace, topic: str, questions: pl.DataFrame) -> None:
    """Store posts as asked, with their `on_topic` and `answered_at` if they have them."""
    with workspace.store.write() as session:
        asked = stored.read_labels(session, topic)
        session.insert("labels", questions.join(asked, on=_POST, how="anti"))


def withdraw_questions(workspace: Workspace, topic: str, questions: pl.DataFrame) -> None:
    with workspace.store.write() as session:
        for source, post_id in questions.select(_POST).iter_rows():
            session.delete("labels", topic=topic, source=source, post_id=post_id)


def write_sheet(workspace: Workspace, topic: str, questions: pl.DataFrame, path: Path) -> None:
    """Write a CSV or xlsx file in which to fill in `on_topic`."""
    from tagtide.export.tables import write_table

    form = path.suffix.lower().removeprefix(".")
    if form not in ("csv", "xlsx"):
        raise TagtideError(f"Name the sheet .csv or .xlsx, not {path.name}.")
    if path.exists():
        raise TagtideError(f"{path} exists, and may hold answers. Choose another name.")
    sheet = questions.select(_keys(questions), pl.lit(None, pl.String).alias("on_topic"), "text")
    with replacing(path) as draft:
        write_table(sheet.lazy(), draft, form)
    record_questions(workspace, topic, questions)


def read_sheet(
    workspace: Workspace, topic: str, path: Path, encoding: str = "utf-8"
) -> pl.DataFrame:
    """Store a sheet's answers, and return the posts that it answered."""
    current_version(workspace, topic)
    columns = ColumnNames(text="key", encoding=encoding)
    rows = read_posts(path, columns=columns, need=["text"], keep=["on_topic"]).posts
    answer = pl.col("answer")
    rows = rows.select(
        key=pl.col("text").str.strip_chars(), answer=plain_answer(pl.col("on_topic"))
    )
    rows = rows.filter(~answer.is_in(["s", "skip", "?"]))
    if (unclear := rows.filter(~answer.is_in([*YES, *NO]))).height:
        key, written = unclear.row(0)
        raise TagtideError(f"{path}: {written!r} beside {key} is not yes, no or blank.")
    if rows.is_empty():
        raise TagtideError(f"{path} has no answers. Write yes or no in its column on_topic.")
    rows = rows.select("key", on_topic=answer.is_in(YES)).unique()
    if (torn := rows.filter(pl.col("key").is_duplicated())).height:
        raise TagtideError(f"{path} has both yes and no beside {torn['key'][0]}.")
    with workspace.store.write() as session:
        asked = stored.read_labels(session, topic)
        answers = asked.select(_keys(asked), *_POST, "is_audit").join(rows, on="key")
        if answers.is_empty():
            raise TagtideError(f"{path} is not a sheet that `label --out` wrote for {topic}.")
        session.apply("answer_labels", answers=answers, topic=topic)
    if strangers := rows.height - answers.height:
        say(f"Left out {strangers:,} rows whose posts were since deleted, or never asked about.")
    return answers


def learn_from_labels(workspace: Workspace, topic: str) -> Topic:
    """Make a version that takes in every answer so far."""
    version = current_version(workspace, topic)
    with workspace.store.read() as session:
        labels = stored.read_labels(session, topic)
    corrected = with_labels(version, labels)
    with workspace.store.write() as session:
        stored.write_version(session, topic, corrected)
    return load_topic(workspace, topic)


def _draw(
    workspace: Workspace, topic: str, run: str | None, seed: str
) -> tuple[str, pl.DataFrame, pl.DataFrame]:
    """The run, and in random order the posts of its stream and those that it tracked."""
    with workspace.store.read() as session:
        run = resolve_run(session, run)
        sampled = sample_run(session, run)
        stream = session.query("random_posts", sample_run=sampled, count=_POOL, seed=seed)
        tracked = session.query("random_matches", run=run, topic=topic, count=_POOL // 5, seed=seed)
    if stream.is_empty() and tracked.is_empty():
        raise TagtideError("There are no posts to label yet. Import, collect or replay some first.")
    return run, stream, tracked


def _as_questions(judged: pl.DataFrame, topic: Topic, is_audit: bool) -> pl.DataFrame:
    return (
        judged.drop("score")
        .rename({"on_topic": "accepted"})
        .with_columns(topic=pl.lit(topic.name), is_audit=is_audit, asked_at=datetime.now(UTC))
    )


def _keys(posts: pl.DataFrame) -> pl.Series:
    """A name for each question that no spreadsheet takes for a number, a date or a formula."""
    names = (repr(row).encode() for row in posts.select("topic", *_POST).iter_rows())
    return pl.Series(
        "key", [f"p{hashlib.sha256(name).hexdigest()[:12]}" for name in names], pl.String
    )
