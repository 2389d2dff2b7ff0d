"""The last published keywords: a file, so that the collector never needs the database."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from tagtide.files import replacing
from tagtide.settings import Sampling
from tagtide.windows import Window
from tagtide.workspace import Workspace


class TopicPlan(BaseModel):
    topic: str
    keywords: list[str]
    budget: int | None
    languages: list[str]
    selection: dict[str, Any]
    """All that the pacer needs, from `Selection.to_dict`."""


class Plan(BaseModel):
    """What to collect in one window, and in every later one until the next plan."""

    window_start: datetime
    window_end: datetime
    sampling: Sampling
    topics: list[TopicPlan]

    @property
    def window(self) -> Window:
        return Window(self.window_start, self.window_end)


def publish(workspace: Workspace, plan: Plan) -> None:
    with replacing(workspace.state / "plan.json") as draft:
        draft.write_text(plan.model_dump_json(), encoding="utf-8")


def published(workspace: Workspace) -> Plan | None:
    path = workspace.state / "plan.json"
    return Plan.model_validate_json(path.read_bytes()) if path.exists() else None
