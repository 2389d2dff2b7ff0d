"""Every command, public function and ready-made query, at three sizes."""

import math
import shlex
import sys
from itertools import pairwise
from pathlib import Path

from benchmarks.harness import TAGTIDE, Page, cost_of, running_prefect, scratch
from benchmarks.synthetic import WORDS, synthetic_posts
from tagtide.events.corpus import MOST_POSTS_READ
from tagtide.jobs.sql import analyses

SIZES = (1_000, 100_000, 10_000_000)
DAYS = 10
TRACKING = "--topic news --window 1d --max-keywords 20 --budget {budget}"
FIRST_ID = 10**17
COMMANDS = {
    "--help": "--help",
    "import": "import {posts}",
    "topic add --examples": "topic add news --examples {examples} --label-column on_topic --positive true",
    "topic add --words": "topic add words --words {words}",
    "topic change": "topic change words --exclude hello",
    "topic train": "topic train words",
    "topic list": "topic list",
    "topic show": "topic show news",
    "topic try": "topic try news hello",
    "topic pause": "topic pause words",
    "topic resume": "topic resume words",
    "topic trust": "topic trust words",
    "topic remove": "topic remove words",
    "label --out": "label news --out {folder}/sheet.csv",
    "label --audit --out": "label news --audit --out {folder}/audit.csv",
    "events FILE --method mst": "events {posts} --method mst",
    "events FILE": "events {head}",
    "compare, seven methods": f"compare {{posts}} {TRACKING}",
    "replay --no-events": f"replay {{posts}} {TRACKING} --no-events",
    "keywords": "keywords --topic news",
    "run daily, one day": "run daily --day 2026-01-01",
    "backfill, the other days": "backfill",
    "events, stored": "events --topic news",
    "report": f"report --from 2026-01-01 --to 2026-01-{DAYS}",
    "export, Parquet": "export {folder}/out.parquet --topic news",
    "export, CSV": "export {folder}/out.csv --topic news",
    "export, GEXF": "export {folder}/out.gexf --topic news",
    "export, DuckDB": "export {folder}/out.duckdb --topic news",
    "export --share": "export {folder}/dataset --share --topic news",
    "topic rejudge, one day": "topic rejudge news --day 2026-01-01",
    "source add FILE": "source add {posts}",
    "source show": "source show",
    "run hourly, a recording": "run hourly",
    "status": "status",
    "source off": "source off",
    "settings": "settings",
    "sql": "sql 'select count(*) from posts'",
    **{f"sql {name}": f"sql {name}" for name in analyses()},
    "forget": f"forget {FIRST_ID + 7}",
}
FUNCTIONS = {
    "read_posts": "read_posts(posts)",
    "find_events, mst": "find_events(posts, method='mst')",
    "sweep_events, amsp": "sweep_events(posts, 'min_size', method='amsp')",
    "import_files": "import_files(workspace, posts)",
    "add_topic, examples": "add_topic(workspace, 'news', examples=pl.read_parquet(examples))",
    "change_topic": "change_topic(workspace, 'news')",
    "list_topics": "list_topics(workspace)",
    "describe_topic": "describe_topic(workspace, 'news')",
    "try_topic, every post": "try_topic(workspace, 'news', pl.read_parquet(posts))",
    "audit_results": "audit_results(workspace, 'news')",
    "Comparison, auto and hindsight": "Comparison(workspace, posts, 'news').methods(['auto'])",
    "replay, no events": "replay(workspace, posts, 'news', events=False)",
    "keyword_set": "keyword_set(workspace)",
    "steer_keywords": "steer_keywords(workspace, ban=['hello'])",
    "topic_recall": "topic_recall(workspace, 'news', run='latest')",
    "run_daily, one day": "run_daily(workspace, date(2026, 1, 1))",
    "backfill, one more day": "backfill(workspace, last=date(2026, 1, 2))",
    "rejudge, one day": "rejudge(workspace, 'news', last=date(2026, 1, 1))",
    "write_report": "write_report(workspace)",
    "export_posts, one day": "export_posts(workspace, workspace.root / 'out.parquet', last_day=date(2026, 1, 1))",
    "run_hourly, a day of a recording": "run_hourly(workspace)",
    "query": "query(workspace, 'from posts limit 1000')",
    "status": "status(workspace)",
    "undo_import": "undo_import(workspace, tagtide.query(workspace, 'from imports')[0, 0])",
    "import_files, again": "import_files(workspace, posts)",
    "forget": f"forget(workspace, posts=['{FIRST_ID + 7}'])",
    "remove_topic": "remove_topic(workspace, 'news')",
}
ELSEWHERE = {
    "demo": "has [its own page](flows_speed.md)",
    "serve": "runs until it is stopped, and [its hourly run](scale_speed.md) is timed on a stream",
    "source release": "is one request to X",
}
_NOTEBOOK = """
import sys, polars as pl, tagtide
from datetime import date
workspace, posts, examples = tagtide.Workspace(sys.argv[1]), *sys.argv[2:]
tagtide.{}
"""


def measured(size: int, folder: Path) -> dict[str, tuple[float, float]]:
    folder.mkdir()
    files = {name: folder / f"{name}.parquet" for name in ("posts", "head", "examples")}
    posts = synthetic_posts(size, DAYS).drop("on_topic")
    posts.write_parquet(files["posts"])
    posts.head(MOST_POSTS_READ).write_parquet(files["head"])
    del posts
    examples = synthetic_posts(5_000, DAYS, seed=1).select("text", "on_topic")
    examples.write_parquet(files["examples"])
    budget, words = size // DAYS // 10, ",".join(WORDS[4_000:4_005])
    values = files | {"folder": folder, "words": words, "budget": budget}
    lines = {
        name: (*TAGTIDE, "-w", folder, *shlex.split(line.format(**values)))
        for name, line in COMMANDS.items()
    }

    notebook = folder / "notebook"
    settings = ("window=1d", "tracking.max_keywords=20", f"tracking.budget={budget}")
    source = ("source.kind=recording", f"source.path={files['posts']}")
    cost_of(*TAGTIDE, "-w", notebook, "settings", *settings, *source)
    for name, call in FUNCTIONS.items():
        arguments = (_NOTEBOOK.format(call), notebook, files["posts"], files["examples"])
        lines[f"tagtide.{name}"] = (sys.executable, "-c", *arguments)
    costs = {}
    for name, command in lines.items():
        costs[name] = cost_of(*command, codes=(0, 1) if name == "status" else (0,))[:2]
        print(size, name, costs[name], flush=True)
    return costs


def _growth(small: float, large: float, times: float) -> float:
    """How many times longer it takes for each tenfold input."""
    return (large / small) ** (1 / math.log10(times))


def main(*sizes: int) -> None:
    page, sizes = Page("commands_speed", "Every command"), sizes or SIZES
    with scratch() as folder, running_prefect(folder):
        costs = {size: measured(size, folder / str(size)) for size in sizes}
    steepest = max(
        (_growth(costs[small][name][0], costs[large][name][0], large / small), name)
        for small, large in pairwise(sizes)
        for name in costs[small]
    )
    page.text(f"""
        Seconds and peak memory of a whole process, run once, with a Prefect server running. In a new
        install, the first column includes compiling the kernels. The posts are generated over {DAYS} days (`benchmarks/synthetic.py`),
        and each row works on the workspace that the rows above it left; the functions have one of
        their own. `events FILE` gets the first {MOST_POSTS_READ:,} posts, which is its limit.
        {" ".join(f"`{name}` {why}." for name, why in ELSEWHERE.items())}

        Targets: `--help` in 0.3 s; `sql`, `status` and `keywords` in 1 s; and ten times the input in
        at most twelve times the time. The steepest row, `{steepest[1]}`, takes
        {steepest[0]:.1f} times as long for each tenfold input.
    """)
    page.table(
        [
            {"": f"`{name}`"}
            | {
                f"{size:,} posts": "{:.2f} s, {:,.0f} MB".format(*costs[size][name])
                for size in sizes
            }
            for name in costs[sizes[0]]
        ]
    )
    page.save()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
