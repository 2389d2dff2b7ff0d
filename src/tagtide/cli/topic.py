"""`tagtide topic`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tagtide.cli.common import (
    Format,
    FormatOption,
    RunOption,
    show,
    show_rows,
    workspace_of,
)
from tagtide.cli.day_options import Days, takes_days
from tagtide.cli.file_options import reads_files
from tagtide.errors import TagtideError
from tagtide.messages import printable, say

if TYPE_CHECKING:
    import polars as pl

    from tagtide.jobs.topics import Start
    from tagtide.readers import ColumnNames

app = typer.Typer(name="topic", help="Say what to follow, and see how well.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The topic's name.")]


def _list_option(text: str) -> Any:
    return typer.Option(help=f"{text}, with commas between.", metavar="A,B,C")


Examples = Annotated[
    list[Path] | None, typer.Option(help="A file of labelled posts, or of on-topic posts alone.")
]
LabelColumn = Annotated[str | None, typer.Option(help="The examples' column of labels.")]
Positive = Annotated[str | None, typer.Option(help="The label, or model class, that is on topic.")]
Match = Annotated[list[str] | None, _list_option("Exact names, phrases, #tags, @handles, domains")]
Words = Annotated[list[str] | None, _list_option("A few words to learn the topic from")]
Exclude = Annotated[list[str] | None, _list_option("Names or phrases that rule a post out")]
Describe = Annotated[str | None, typer.Option(help="One sentence. Needs the `describe` extra.")]
Model = Annotated[Path | None, typer.Option(help="A scikit-learn pipeline: joblib or skops.")]
Function = Annotated[
    str | None, typer.Option(help="MODULE:NAME, which takes a list of texts and scores each.")
]
Background = Annotated[
    list[Path] | None, typer.Option(help="A file of ordinary posts to learn from, unlabelled.")
]


@app.command("change", help="""Replace the parts of a topic that you give. Its labels stay.

    Example: tagtide topic change acme --exclude "wile e coyote"
    """)  # fmt: skip
@app.command("add")
@reads_files
def define(
    context: typer.Context,
    name: Name,
    examples: Examples = None,
    label_column: LabelColumn = None,
    positive: Positive = None,
    match: Match = None,
    words: Words = None,
    describe: Describe = None,
    model: Model = None,
    function: Function = None,
    exclude: Exclude = None,
    background: Background = None,
    *,
    columns: "ColumnNames",
) -> None:
    """Add a topic, from examples, exact names, a few words, a sentence or your own classifier.

    Example: tagtide topic add floods --words flood,flooding,levee,evacuation
    """
    from tagtide.jobs.examples import read_examples
    from tagtide.jobs.topics import add_topic, change_topic
    from tagtide.topics.functions import Function
    from tagtide.topics.plugged import TRIAL_TEXTS

    workspace = workspace_of(context)
    if (label_column and not examples) or (positive and not (examples or model)):
        raise TagtideError("--label-column and --positive go with --examples.")
    if function:
        Function.find(function, [Path.cwd(), workspace.root]).load()(TRIAL_TEXTS)
    start: Start = {
        "examples": read_examples(examples, label_column, positive, columns) if examples else None,
        "match": _split(match),
        "words": _split(words),
        "describe": describe,
        "model": model,
        "function": function,
        "exclude": _split(exclude),
        "background": _texts_in(background, columns) if background else None,
        "positive": positive,
    }
    (add_topic if context.info_name == "add" else change_topic)(workspace, name, **start)
    _report(context, name)


@app.command()
def train(context: typer.Context, name: Name) -> None:
    """Train a topic again, on the imported and live posts and the labels that there now are.

    Example: tagtide topic train floods
    """
    from tagtide.jobs.topics import change_topic

    change_topic(workspace_of(context), name)
    _report(context, name)


@app.command("list")
def list_(context: typer.Context, output: FormatOption = Format.table) -> None:
    """List the topics.

    Example: tagtide topic list --format json
    """
    from tagtide.jobs.topic_details import list_topics

    show(list_topics(workspace_of(context)), output)


@app.command("show")
def show_(context: typer.Context, name: Name, output: FormatOption = Format.table) -> None:
    """Show a topic's definition, quality, telling words and examples.

    Example: tagtide topic show floods
    """
    from tagtide.jobs.topic_details import describe_topic
    from tagtide.topics.wording import summary

    details = describe_topic(workspace_of(context), name)
    if output is Format.table:
        print(printable(summary(details, in_full=True)))
    else:
        show_rows(list(details), [list(details.values())], output)


@app.command("try")
@reads_files
def try_(
    context: typer.Context,
    name: Name,
    texts: Annotated[list[str] | None, typer.Argument(help="Texts to classify.")] = None,
    file: Annotated[Path | None, typer.Option(help="A file of posts to classify.")] = None,
    output: FormatOption = Format.table,
    *,
    columns: "ColumnNames",
) -> None:
    """Classify some texts, or a file's posts. Nothing is stored.

    Example: tagtide topic try floods "The river is over the bridge"
    """
    from tagtide.jobs.topic_details import try_topic

    if bool(texts) == bool(file):
        raise TagtideError("Give either some texts in quotes or --file FILE.")
    posts = _texts_in([file], columns) if file else texts or []
    judged = try_topic(workspace_of(context), name, posts)
    show(judged.select("^id$", "on_topic", "score", "text"), output)


@app.command()
@takes_days
def rejudge(
    context: typer.Context,
    name: Name,
    days: Days,
    run: RunOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Judge stored posts again with the topic's latest version. Nothing is fetched.

    Example: tagtide topic rejudge floods --from 2025-03-01
    """
    from tagtide.jobs.rejudging import rejudge

    show(rejudge(workspace_of(context), name, run=run, first=days.first, last=days.last), output)


@app.command()
def pause(context: typer.Context, name: Name) -> None:
    """Stop collecting a topic live, from the next window.

    Example: tagtide topic pause floods
    """
    from tagtide.jobs.topics import follow_topic

    follow_topic(workspace_of(context), name, False)
    say(f"{name} is paused. `tagtide topic resume {name}` follows it again.")


@app.command()
def resume(context: typer.Context, name: Name) -> None:
    """Collect a paused topic again, from the next window.

    Example: tagtide topic resume floods
    """
    from tagtide.jobs.topics import follow_topic

    follow_topic(workspace_of(context), name)
    say(f"{name} is followed.")


@app.command()
def remove(
    context: typer.Context,
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Delete its labels too.")] = False,
) -> None:
    """Remove a topic with its examples and labels. Its posts and results stay.

    Example: tagtide topic remove floods
    """
    from tagtide.jobs.topics import remove_topic

    remove_topic(workspace_of(context), name, with_labels=yes)
    say(f"Removed {name}. Its posts and results are still in the store.")


@app.command()
def trust(context: typer.Context, name: Name) -> None:
    """Agree to run the pickled model or the function of a topic that someone else added.

    Example: tagtide topic trust floods
    """
    from tagtide.jobs.topics import trust_topic

    trust_topic(workspace_of(context), name)
    say(f"{name} may now run on this computer.")


def _texts_in(files: list[Path], columns: "ColumnNames") -> "pl.DataFrame":
    from tagtide.readers import read_posts

    return read_posts(files, columns=columns, need=["text"]).posts


def _split(lists: list[str] | None) -> list[str] | None:
    return [name for names in lists for name in names.split(",")] if lists else None


def _report(context: typer.Context, name: str) -> None:
    from tagtide.jobs.topic_details import describe_topic
    from tagtide.topics.wording import advice, summary

    details = describe_topic(workspace_of(context), name)
    print(printable(summary(details, in_full=False)))
    for line in advice(details):
        say(line)
