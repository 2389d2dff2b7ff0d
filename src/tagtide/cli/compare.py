"""`tagtide compare`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

import typer

from tagtide.cli.common import Format, FormatOption, listed, show, workspace_of
from tagtide.cli.file_options import reads_files
from tagtide.cli.tracking_options import TrackingOptions, tracks
from tagtide.errors import TagtideError
from tagtide.messages import say
from tagtide.windows import format_duration, parse_duration

if TYPE_CHECKING:
    from tagtide.comparison import Advice, Sweep
    from tagtide.readers import ColumnNames

app = typer.Typer()
_CHART_ENDINGS = (".svg", ".png", ".pdf", ".html")


def _advising(*flags: str, text: str, **checks: Any) -> Any:
    return typer.Option(*flags, help=text, rich_help_panel="Recommending", **checks)


@app.command()
@reads_files
@tracks
def compare(
    context: typer.Context,
    file: Annotated[str, typer.Argument(help="A file of posts with times, a folder or a glob.")],
    tracking: TrackingOptions,
    method: Annotated[
        list[str] | None, typer.Option(help="Compare only these methods, such as auto,atm.")
    ] = None,
    sweep: Annotated[
        Literal["max-keywords", "budget", "sample-rate", "window"] | None,
        typer.Option(help="Compare at several values of this setting."),
    ] = None,
    values: Annotated[
        str | None, typer.Option(help="The values to sweep, such as 5,20,100.")
    ] = None,
    chart: Annotated[
        Path | None,
        typer.Option(help="Draw the result: .svg, .png, .pdf or .html.", dir_okay=False),
    ] = None,
    price: Annotated[
        float | None, typer.Option(help="Dollars for a post. Default: X's price.", min=0, max=10)
    ] = None,
    recommend: Annotated[
        bool, _advising("--recommend", text="Find a window length and a split of the budget.")
    ] = False,
    dollars: Annotated[float | None, _advising(text="Money for each period.", min=0.01)] = None,
    posts: Annotated[int | None, _advising(text="Or posts for each period.", min=1)] = None,
    period: Annotated[str, _advising(text="The time that they must last.")] = "30d",
    output: FormatOption = Format.table,
    *,
    columns: "ColumnNames",
) -> None:
    """Try every keyword method on a file, where the true coverage is known.

    Example: tagtide compare posts.csv --topic floods --window 1d --max-keywords 20 --budget 500
    """
    recommend = recommend or bool(dollars or posts)
    names = listed(method)
    parse_duration(period)
    if chart and chart.suffix.lower() not in _CHART_ENDINGS:
        raise TagtideError(f"--chart needs a file that ends in {', '.join(_CHART_ENDINGS)}.")
    if values and not sweep:
        raise TagtideError("--values needs --sweep, to say which setting they are for.")
    if recommend and (sweep or len(names) > 1):
        raise TagtideError("--recommend tries its own settings, with one method and no --sweep.")

    from tagtide.jobs.compare import SCALING, Comparison, WholeStream

    workspace = workspace_of(context)
    topic, settings = tracking.applied(workspace, names[0] if recommend and names else None)
    comparison = Comparison(workspace, file, topic, settings, columns=columns, price=price)
    advice = None
    if recommend:
        try:
            advice = comparison.recommend(posts=posts, dollars=dollars, period=period)
        except WholeStream as good_news:
            say(str(good_news))
            return
        results = advice.tried
    elif sweep:
        setting = cast("Sweep", sweep.replace("-", "_"))
        results = comparison.sweep(setting, listed([values or ""]), names)
    else:
        results = comparison.methods(names)
    show(results, output)
    say(
        "Coverage is relative to the classifier. Counts and cost are of the scored windows, at "
        f"${comparison.post_price:g} a post."
    )
    if advice:
        say(f"{_in_words(advice, topic, file, columns)}\n{SCALING}")
    else:
        say("`hindsight` chose its keywords after seeing each window: a ceiling, not an option.")
    if chart:
        from tagtide.comparison.charts import save_chart

        save_chart(results, chart)
        say(f"Drew {chart}")


def _in_words(advice: "Advice", topic: str, file: str, columns: "ColumnNames") -> str:
    setup, window = advice.setup, format_duration(advice.setup.window)
    share = advice.sample_posts / (advice.sample_posts + (setup.budget or 0))
    low, high = advice.usual_range
    read = f"{shlex.quote(file)} {columns.as_options()}".strip()
    return (
        f"Recommended: windows of {window}, with {share:.0%} of the spending on sampling: about "
        f"{advice.sample_posts:,} sampled and up to {setup.budget:,} tracked in each.\n"
        f"Expect a recall of about {advice.recall:.0%}, and {low:.0%} to {high:.0%} in four "
        "windows out of five.\n"
        f"Your estimate of it will be good to about ±{advice.margin:.0%} in one window, and "
        f"±{advice.period_margin:.0%} over the period.\n"
        f"To try it: tagtide replay {read} --topic {topic} --window {window} "
        f"--sample-rate {setup.sample_rate:g} --budget {setup.budget} "
        f"--max-keywords {setup.max_keywords}\n"
        f"To collect so: tagtide settings window={window} sampling.rate={setup.sample_rate:g} "
        f"sampling.max_posts={advice.sample_posts} topics.{topic}.budget={setup.budget}"
    )
