"""Keeping one topic's failure from stopping the others, and keeping it in sight."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from tagtide.errors import PassingFault, TagtideError
from tagtide.files import replacing
from tagtide.workspace import Workspace


class TopicFaults:
    def __init__(self) -> None:
        self.causes: dict[str, str] = {}

    @contextmanager
    def guard(self, topic: str) -> Iterator[None]:
        """A topic's classifier may be anyone's code, so any error of its own is caught."""
        try:
            yield
        except PassingFault:
            raise
        except Exception as error:
            known = isinstance(error, TagtideError)
            self.causes[topic] = str(error) if known else f"{type(error).__name__}: {error}"

    def save(self, workspace: Workspace) -> None:
        """Leave them for `status` and alerts, in place of the last run's."""
        with replacing(workspace.state / "topic-faults.json") as draft:
            draft.write_text(json.dumps(self.causes))

    def raise_any(self) -> None:
        if self.causes:
            listed = " ".join(f"Topic {name!r} failed: {why}" for name, why in self.causes.items())
            raise TagtideError(f"{listed}\nAny other topics went on, and the next run tries again.")


def saved_faults(workspace: Workspace) -> dict[str, str]:
    path = workspace.state / "topic-faults.json"
    return dict(json.loads(path.read_text())) if path.exists() else {}
