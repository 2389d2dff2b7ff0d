"""Checking the optimiser against the best possible, on a workspace's own sample."""

import polars as pl

from tagtide.errors import TagtideError
from tagtide.jobs.keywords import KeywordSet
from tagtide.jobs.observing import window_sample
from tagtide.jobs.runs import stored_run
from tagtide.keywords import optimality_gap
from tagtide.windows import Window
from tagtide.workspace import Workspace


def optimiser_gap(workspace: Workspace, shown: KeywordSet) -> pl.DataFrame:
    """One row: the paper's problem, solved on the last sample before a set was chosen.

    Coverage is of that one sample, with single words whose summed volumes fit the budget.
    `bound` is the exact optimum if `is_exact`, and else that of the linear relaxation.
    """
    run = stored_run(workspace, shown.run)
    with workspace.store.read() as session:
        [(start,)] = session.rows(
            "select max(window_start) from verdicts "
            "where run = $run and topic = $topic and on_topic and window_start < $before",
            run=run.sample_name,
            topic=shown.topic,
            before=shown.window.start,
        )
        if start is None:
            raise TagtideError(
                "No earlier sample holds an on-topic post, so there is nothing to cover yet."
            )
        window = Window(start, start + shown.window.length)
        sample = window_sample(session, run, shown.topic, window).drop_nulls("on_topic")
    found = optimality_gap(sample, max_keywords=shown.max_keywords, budget=shown.budget)
    row = {
        "sample_start": start,
        "sampled_on_topic": sample["on_topic"].sum(),
        "coverage": found.coverage,
        "atm_coverage": found.atm_coverage,
        "bound": found.bound,
        "is_exact": found.is_exact,
        "gap": round(found.gap, 6),
    }
    return pl.DataFrame([row])
