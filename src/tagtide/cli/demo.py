"""`tagtide demo`."""

import shlex
from typing import TYPE_CHECKING

import typer

from tagtide.cli.common import show
from tagtide.messages import say

if TYPE_CHECKING:
    import polars as pl

    from tagtide.workspace import Workspace

app = typer.Typer()
_FOLDER = "tagtide-demo"


@app.command()
def demo(context: typer.Context) -> None:
    """Run the whole job on two days of generated posts, with no network or account.

    It works in ./tagtide-demo, unless -w names a folder. Example: tagtide demo
    """
    say("The demo follows emergencies through two days of generated posts. None of them is real.")
    from tagtide.flows.launch import demo
    from tagtide.workspace import Workspace

    folder = str(context.find_root().obj or _FOLDER)
    workspace = Workspace(folder)
    _show_results(workspace, demo(workspace))
    command = f"tagtide -w {shlex.quote(folder)}"
    print(f"""
Next, type:
  {command} keywords --run demo
  {command} events --run demo
  {command} sql "select * from windows"
To follow real posts, free, in a new folder:
  tagtide source add bluesky
  tagtide topic add floods --words flood,flooding,floodwater
  tagtide serve""")


def _show_results(workspace: "Workspace", windows: "pl.DataFrame") -> None:
    import polars as pl

    from tagtide.demo import RUN, TOPIC, demo_stream
    from tagtide.jobs.judging import judge
    from tagtide.jobs.topics import load_topic
    from tagtide.sampling import overall_recall

    with workspace.store.read() as session:
        keywords = session.query("demo_keywords", run=RUN, topic=TOPIC)
        days = [day for (day,) in session.rows("select day from days where run = $run", run=RUN)]
        events = session.query("top_events", run=RUN, topics=[TOPIC], days=days, top=4)
    print("\nKeywords follow the stories (generated data, every sixth hour)\n")
    show(keywords)
    caught = int(windows["on_topic"].sum())
    truth = caught / int(judge(load_topic(workspace, TOPIC), demo_stream())["on_topic"].sum())
    print(
        f"\nCoverage: {caught:,} on-topic posts among {windows['tracked'].sum():,} tracked."
        f"\n  Estimated from the sample: {overall_recall(windows.to_dicts())}"
        f"\n  Measured on the whole stream: {truth:.1%}\n\nTop events\n"
    )
    show(
        events.sort("day", "rank").select(
            "day", "rank", event="label", posts="size", story=pl.col("status")
        )
    )
