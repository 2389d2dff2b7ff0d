"""`tagtide label`."""

import sys
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagtide.cli.common import Format, FormatOption, RunOption, show, workspace_of
from tagtide.errors import TagtideError
from tagtide.messages import say

if TYPE_CHECKING:
    import polars as pl

    from tagtide.workspace import Workspace

app = typer.Typer()

_CHOICES = ("yes", "no", "skip", "undo", "quit")


@app.command()
def label(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="The topic, if there are several.")] = None,
    topic: Annotated[str | None, typer.Option(help="The same as NAME.")] = None,
    count: Annotated[int, typer.Option(min=1, max=5000, help="How many posts to ask about.")] = 100,
    audit: Annotated[
        bool, typer.Option("--audit", help="Measure the classifier on random posts instead.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(help="Write the posts to a .csv or .xlsx sheet to fill in.")
    ] = None,
    answers: Annotated[
        Path | None, typer.Option("--from", help="Read the answers in a sheet that --out wrote.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="That sheet's, such as cp1252.")] = "utf-8",
    run: RunOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Say which posts are on topic, to teach a topic's classifier or to audit it.

    Example: tagtide label floods --count 50
    """
    from tagtide.jobs import labelling
    from tagtide.jobs.topic_details import audit_results
    from tagtide.jobs.topics import sole_topic
    from tagtide.topics.audits import audit_warnings

    workspace = workspace_of(context)
    name = name or topic or sole_topic(workspace)
    if answers and out:
        raise TagtideError("Give --out or --from, not both.")
    if answers:
        audited = labelling.read_sheet(workspace, name, answers, encoding)["is_audit"].to_list()
    else:
        questions = _questions(workspace, name, count, audit, run)
        if out:
            labelling.write_sheet(workspace, name, (chosen := questions(0, count)), out)
            say(f"Wrote {chosen.height} posts. Put yes or no in the column on_topic, then run:")
            say(f"  tagtide label {name} --from {out}")
            return
        audited = [audit] * _ask(workspace, name, questions, count)
    say(f"Saved {len(audited)} answers.")
    if not all(audited):
        version = labelling.learn_from_labels(workspace, name).version
        say(f"{name} is at version {version}. For old posts: tagtide topic rejudge {name}")
    if any(audited):
        show(audits := audit_results(workspace, name), output)
        for warning in audit_warnings(audits.row(0, named=True)):
            say(warning)


def _questions(
    workspace: "Workspace", topic: str, count: int, audit: bool, run: str | None
) -> Callable[[int, int], "pl.DataFrame"]:
    """A function from how many posts were asked about, and how many are wanted, to the next."""
    from tagtide.jobs.labelling import Questions, audit_questions

    if audit:
        return audit_questions(workspace, topic, count, run).slice
    useful = Questions(workspace, topic, run)
    return lambda _, wanted: useful.next(wanted)


def _ask(
    workspace: "Workspace", topic: str, questions: Callable[[int, int], "pl.DataFrame"], count: int
) -> int:
    """Ask until told to stop, storing each answer at once. Returns how many were yes or no."""
    import polars as pl

    from tagtide.jobs.labelling import record_questions, withdraw_questions

    done: list[tuple[pl.DataFrame, str]] = []
    post = questions(0, 1)
    while post.height:
        say(f"\n[{len(done) + 1}/{count}] {' '.join(post['text'][0].split())}")
        choice = _choice(topic)
        if choice == "quit":
            break
        if choice == "undo":
            if done:
                post, _ = done.pop()
                withdraw_questions(workspace, topic, post)
            continue
        answer = pl.lit({"yes": True, "no": False}.get(choice), pl.Boolean)
        answered = post.with_columns(on_topic=answer, answered_at=datetime.now(UTC))
        record_questions(workspace, topic, answered)
        done.append((post, choice))
        post = questions(len(done), 1) if len(done) < count else post.clear()
    return sum(choice != "skip" for _, choice in done)


def _choice(topic: str) -> str:
    while True:
        print(
            f"About {topic}? [y]es [n]o [s]kip [u]ndo [q]uit: ", end="", file=sys.stderr, flush=True
        )
        try:
            typed = input().strip().lower()
        except (EOFError, KeyboardInterrupt):
            say("")
            return "quit"
        for choice in _CHOICES:
            if typed and choice.startswith(typed):
                return choice
