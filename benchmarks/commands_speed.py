"""Every command, public function and ready-made query, at three sizes."""

import shlex
import sys
from pathlib import Path

from benchmarks.harness import TAGTIDE, Page, cost_of, running_prefect, scratch
from benchmarks.synthetic import WORDS, synthetic_posts
from tagtide.jobs.sql import analyses

SIZES = (1_000, 100_000, 10_000_000)
DAYS = 10
TRACKING = "--topic news --window 1d --max-keywords 20 --budget {budget}"
COMMANDS = {
    "--help": "--help",
    "import": "import {posts}",
    "topic add --examples": "topic add news --examples {examples} --label-column on_topic --positive true",
    "topic add --words": "topic add words --words {words}",
    "topic list": "topic list",
    "topic show": "topic show news",
    "topic try": "topic try news hello",
    "topic remove": "topic remove words",
    "label --out": "label news --out {folder}/sheet.csv",
    "events FILE --method mst": "events {posts} --method mst",
    "events FILE": "events {file_for_auto}",
    "compare": f"compare {{posts}} {TRACKING}",
    "replay --no-events": f"replay {{posts}} {TRACKING} --no-events",
    "keywords": "keywords --topic news",
    "run daily, one day": "run daily --day 2026-01-01",
    "backfill, the other days": "backfill",
    "events, stored": "events --topic news",
    "report": f"report --from 2026-01-01 --to 2026-01-{DAYS}",
    "export, Parquet": "export {folder}/out.parquet --topic news",
    "export --share": "export {folder}/dataset --share --topic news",
    "source add FILE": "source add {posts}",
    "run hourly, a recording": "run hourly",
    "status": "status",
    "settings": "settings",
    "sql": "sql 'select count(*) from posts'",
    **{f"sql {name}": f"sql {name}" for name in analyses()},
    "forget": "forget 100000000000000007",
}
FUNCTIONS = {
    "read_posts": "read_posts(posts)",
    "find_events, mst": "find_events(posts, method='mst')",
    "sweep_events": "sweep_events(posts, 'min_size', method='amsp')",
    "query": "query(workspace, 'from posts limit 1000')",
    "topic_recall": "topic_recall(workspace, 'news')",
}
AUTO_LIMIT = 3_000_000


def measured(size: int, folder: Path) -> dict[str, tuple[float, float]]:
    folder.mkdir()
    posts = synthetic_posts(size, DAYS)
    posts.drop("on_topic").write_parquet(folder / "posts.parquet")
    posts.drop("on_topic").head(AUTO_LIMIT).write_parquet(folder / "head.parquet")
    examples = synthetic_posts(5_000, DAYS, seed=1).select("text", "on_topic")
    examples.write_parquet(folder / "examples.parquet")
    values = {
        "folder": folder,
        "posts": folder / "posts.parquet",
        "file_for_auto": folder / "head.parquet",
        "examples": folder / "examples.parquet",
        "words": ",".join(WORDS[4_000:4_005]),
        "budget": size // DAYS // 10,
    }
    del posts
    lines = {
        name: (*TAGTIDE, "-w", folder, *shlex.split(line.format(**values)))
        for name, line in COMMANDS.items()
    }
    start = "import sys, tagtide; workspace, posts = tagtide.Workspace(sys.argv[1]), sys.argv[2]"
    for name, call in FUNCTIONS.items():
        lines[f"{name}()"] = (
            sys.executable,
            "-c",
            f"{start}; tagtide.{call}",
            folder,
            values["posts"],
        )
    costs = {}
    for name, command in lines.items():
        costs[name] = cost_of(*command, codes=(0, 1) if name == "status" else (0,))[:2]
        print(size, name, costs[name], flush=True)
    return costs


def main(*sizes: int) -> None:
    page, sizes = Page("commands_speed", "Every command"), sizes or SIZES
    with scratch() as folder, running_prefect(folder):
        costs = {size: measured(size, folder / str(size)) for size in sizes}
    page.text(f"""
        Seconds and peak memory of a whole process, run once, with kernels already compiled and a
        Prefect server running. The posts are generated over {DAYS} days (`benchmarks/synthetic.py`),
        and each row works on the workspace that the rows above it left. `events FILE` gets the first
        {AUTO_LIMIT:,} posts, which is its limit. A public function with no row of its own is what
        its command calls.

        Targets: `--help` in 0.3 s; `sql`, `status` and `keywords` in 1 s; and ten times the input in
        at most twelve times the time, so 144 times from one column to the next.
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
