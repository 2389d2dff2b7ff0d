"""What keeps a workspace lawful, small and watched."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import ArtifactFilter, FlowFilter, FlowRunFilter

from tagtide.jobs import alerts, compliance, erasure
from tagtide.jobs.report import write_report
from tagtide.jobs.topics import learn_when_ready
from tagtide.messages import say
from tagtide.store import LIVE
from tagtide.tasks.step import step_task
from tagtide.workspace import Workspace

KEEP_RUNS = timedelta(days=30)
_KEEP_DRAFTS = timedelta(days=1)
_REPORTED_DAYS = 7
_PAGE = 200


def finish_daily_run(workspace: Workspace, days: Sequence[date]) -> None:
    """Erasing comes first and does not wait on a platform, since it has a deadline."""
    try:
        check_compliance(workspace)
    finally:
        purge(workspace)
        for day in sorted(days)[-_REPORTED_DAYS:]:
            report(workspace, LIVE, day, day)
        prune(workspace, datetime.now(UTC))


@step_task("learn {topic}")
def learn(workspace: Workspace, topic: str) -> bool:
    return learn_when_ready(workspace, topic)


@step_task("check for removed posts")
def check_compliance(workspace: Workspace) -> int:
    return compliance.check_compliance(workspace)


@step_task("erase deleted posts")
def purge(workspace: Workspace) -> None:
    erasure.purge(workspace)


@step_task("report {first_day}")
def report(workspace: Workspace, run: str, first_day: date, last_day: date) -> None:
    say(f"Report: {write_report(workspace, first_day, last_day, run=run)}")


@step_task("send alerts")
def send_alerts(workspace: Workspace) -> int:
    return len(alerts.send_alerts(workspace))


@step_task("prune")
def prune(workspace: Workspace, now: datetime) -> None:
    """Drop old fingerprints, old run records, and drafts that a killed process left."""
    with workspace.store.write() as session:
        session.apply("prune_steps", before=now - KEEP_RUNS)
    ours = (workspace.state, workspace.inbox, workspace.reports)
    for draft in (path for folder in ours for path in folder.rglob(".*.tmp")):
        if draft.exists() and draft.stat().st_mtime < (now - _KEEP_DRAFTS).timestamp():
            draft.unlink(missing_ok=True)
    _prune_runs(workspace, now - KEEP_RUNS)


def _prune_runs(workspace: Workspace, before: datetime) -> None:
    """A shared server holds other people's runs, which stay."""
    flows = FlowFilter.model_validate({"name": {"any_": ["hourly", "daily"]}})
    old = FlowRunFilter.model_validate({"end_time": {"before_": before}})
    others = 0
    with get_client(sync_client=True) as client:
        while runs := client.read_flow_runs(
            flow_filter=flows, flow_run_filter=old, offset=others, limit=_PAGE
        ):
            for run in runs:
                if run.parameters.get("workspace") != str(workspace.root):
                    others += 1
                    continue
                made = ArtifactFilter.model_validate({"flow_run_id": {"any_": [run.id]}})
                for artifact in client.read_artifacts(artifact_filter=made):
                    client.delete_artifact(artifact.id)
                client.delete_flow_run(run.id)
