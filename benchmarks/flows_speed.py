"""The demo and replays, as a user runs them."""

import os

import polars as pl

from benchmarks.harness import DATA, TAGTIDE, Page, cost_of, scratch


def main() -> None:
    page, rows = Page("flows_speed", "The demo and replays"), []

    def timed(name: str, target: str, *arguments: object, **environment: str) -> None:
        cost = cost_of(*TAGTIDE, *map(str, arguments), env=environment)
        rows.append({"": name, "seconds": cost.seconds, "peak MB": cost.peak_mb, "target": target})
        print(rows[-1], flush=True)

    with scratch() as folder:
        cold = {"NUMBA_CACHE_DIR": os.fspath(folder / "kernels")}
        timed("`demo`, compiling its kernels", "60 s", "-w", folder / "first", "demo", **cold)
        timed("`demo`", "60 s", "-w", folder / "second", "demo", **cold)
        workspace = ("-w", folder / "replays")
        examples = ("--examples", DATA / "labelled_crisislex_t6.parquet")
        labels = ("--label-column", "label", "--positive", "on-topic")
        timed(
            "`topic add`, 60,082 examples",
            "",
            *workspace,
            "topic",
            "add",
            "disaster",
            *examples,
            *labels,
        )
        stream = DATA / "stream_ira_2016.parquet"
        replay = (*workspace, "replay", "--sample-rate", 0.1, "--max-keywords", 20)
        weekly = (*replay, stream, "--window", "7d", "--budget")
        timed("`replay`, 26 weeks and 181 days", "120 s, 2,000 MB", *weekly, 1897)
        timed("the same again", "", *weekly, 1897)
        timed("with another budget", "", *weekly, 569)
        month = pl.read_parquet(stream).filter(pl.col("created_at").dt.month() == 11)
        month.write_parquet(folder / "month.parquet")
        hourly = (*replay, folder / "month.parquet", "--window", "1h", "--budget", 20)
        timed("`replay`, 720 hours and 30 days", "120 s", *hourly)
    page.text("""
        Whole processes, each starting and stopping its own Prefect server, whose memory is counted.
        The replays are of `stream_ira_2016` (506,251 posts; November alone for the hourly one), with
        a 10% sample and 20 keywords, and include events and the report.
    """)
    page.table(rows)
    page.save()


if __name__ == "__main__":
    main()
