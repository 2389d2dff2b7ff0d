"""A hundred kills at random points."""

from benchmarks.harness import Page, running_prefect, scratch
from tests.kills import kill_runs

KILLS = 100


def main() -> None:
    page = Page("kills", "Killed runs")
    with scratch() as folder, running_prefect(folder):
        answers = kill_runs(folder, KILLS)
    page.text("""
        A workspace gets a replay with its daily steps and report, a `forget` with its purge, and
        a second replay. Each is sent SIGKILL at a random moment, often several times, and then
        run to its end. Meanwhile another process queries for duplicates, rows that refer to no
        post, and counts that disagree with their rows. This page is written only if none is found,
        and if every table then equals an unbroken run's, apart from four that hold clock times or
        counters. [Live collection](../live.md) is killed in a benchmark of its own.
    """)
    page.table([{"kills": KILLS, "queries answered meanwhile, all rightly": answers}])
    page.save()


if __name__ == "__main__":
    main()
