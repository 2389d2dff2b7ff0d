"""Bringing the store up to where the collector is, and giving it the next keywords."""

from datetime import UTC, datetime, timedelta

from tagtide.collector import collected_until
from tagtide.faults import TopicFaults
from tagtide.jobs.runs import Run, live_run
from tagtide.jobs.topics import load_topic
from tagtide.plan import Plan, TopicPlan, publish, published
from tagtide.tasks.collect import drain
from tagtide.tasks.sample import judge_matches, judge_sample
from tagtide.tasks.score import score
from tagtide.tasks.select import keep_keywords, last_chosen, select
from tagtide.windows import Window
from tagtide.workspace import Workspace

# X can refill a gap for seven days, so a scored window may gain posts for that long.
_LATE_POSTS = timedelta(days=8)
# Past this, the old keywords have caught too much of a window to be replaced in it.
_LATE_PLAN = timedelta(minutes=5)


def settle(
    workspace: Workspace, window: Window | None, length: str | None, faults: TopicFaults
) -> None:
    """Load the inbox and score every finished window in order, then plan `window` if given."""
    with workspace.lock("settle"), workspace.store.lingering():
        reached, plan = collected_until(workspace), published(workspace)
        drain(workspace)
        run, topics = live_run(workspace, length)
        if plan and reached:
            _record_kept_keywords(workspace, run, plan, reached)
            _score_finished(workspace, run, topics, reached, faults)
        if window and not (plan and plan.window_start >= window.start):
            is_late = bool(reached and reached > window.start + max(_LATE_PLAN, window.length / 10))
            _plan(workspace, run, topics, window, plan, is_late, faults)
        faults.save(workspace)


def _record_kept_keywords(workspace: Workspace, run: Run, plan: Plan, reached: datetime) -> None:
    """The collector follows the last plan through windows that got none of their own."""
    for followed in plan.topics:
        last = last_chosen(workspace, run, followed.topic, Window(reached, reached))
        recorded = max(plan.window_start, last.window_start) if last else plan.window_start
        window = Window.containing(recorded, plan.window.length)
        while (window := window.shifted(1)).end <= reached:
            keep_keywords(workspace, run, followed.topic, window, followed.budget)


def _score_finished(
    workspace: Workspace, run: Run, topics: list[str], reached: datetime, faults: TopicFaults
) -> None:
    late_since = min(reached, datetime.now(UTC)) - _LATE_POSTS
    with workspace.store.read() as session:
        due = session.apply("windows_due", collected_until=reached, late_since=late_since)
    for name, start, end in due:
        if name in topics and name not in faults.causes:
            with faults.guard(name):
                topic, window = load_topic(workspace, name), Window(start, end)
                judge_matches(workspace, run, topic, window)
                judge_sample(workspace, run, topic, window)
                score(workspace, run, topic, window)


def _plan(
    workspace: Workspace,
    run: Run,
    topics: list[str],
    window: Window,
    old: Plan | None,
    is_late: bool,
    faults: TopicFaults,
) -> None:
    """A topic whose selection fails goes on with its last keywords."""
    followed = {plan.topic for plan in old.topics} if old else set()
    plans = []
    for name in topics:
        tracking = run.settings.tracking_for(name)
        if not (is_late and name in followed):
            with faults.guard(name):
                select(workspace, run, load_topic(workspace, name), window)
        chosen = last_chosen(workspace, run, name, window)
        if chosen is None:
            continue
        if chosen.window_start < window.start:
            keep_keywords(workspace, run, name, window, tracking.budget)
        plans.append(
            TopicPlan(
                topic=name,
                keywords=chosen.selection.keywords,
                budget=tracking.budget,
                languages=list(tracking.languages),
                selection=chosen.selection.to_dict(),
            )
        )
    publish(
        workspace,
        Plan(
            window_start=window.start,
            window_end=window.end,
            sampling=run.settings.sampling,
            topics=plans,
        ),
    )
