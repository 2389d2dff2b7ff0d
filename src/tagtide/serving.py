"""Whether `tagtide serve` is running on a workspace, and where."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from filelock import Timeout

from tagtide.errors import TagtideError
from tagtide.workspace import Workspace

if TYPE_CHECKING:
    import httpx


class Server(NamedTuple):
    """A Prefect API's address, and its `user:password` if it has one."""

    url: str
    auth: str | None

    def client(self) -> "httpx.Client":
        import httpx

        user, _, secret = (self.auth or "").partition(":")
        is_local = httpx.URL(self.url).host in ("127.0.0.1", "localhost")
        return httpx.Client(
            base_url=self.url,
            auth=(user, secret) if self.auth else None,
            timeout=60,
            trust_env=not is_local,
        )

    def next_runs(self, workspace: Workspace) -> str:
        """When each of the workspace's deployments runs next."""
        import httpx

        said = []
        try:
            with self.client() as api:
                for deployment in api.post("/deployments/filter").raise_for_status().json():
                    if deployment["parameters"].get("workspace") != str(workspace.root):
                        continue
                    wanted = {
                        "deployments": {"id": {"any_": [deployment["id"]]}},
                        "flow_runs": {"state": {"type": {"any_": ["SCHEDULED"]}}},
                        "sort": "EXPECTED_START_TIME_ASC",
                        "limit": 1,
                    }
                    runs = api.post("/flow_runs/filter", json=wanted).raise_for_status().json()
                    due = runs and runs[0]["expected_start_time"][:16].replace("T", " ") + " UTC"
                    idle = "paused" if deployment["paused"] else "not scheduled"
                    said.append(f"{deployment['name']} {due or idle}")
        except httpx.HTTPError:
            return f"unknown: Prefect's server at {self.url} does not answer"
        return ", ".join(said) or "none are deployed"


def password(workspace: Workspace) -> str:
    """The `user:password` of the workspace's server, made on first use."""
    return workspace.secret("password", lambda: f"tagtide:{secrets.token_urlsafe(18)}")


@contextmanager
def sole_server(workspace: Workspace) -> Iterator[None]:
    try:
        held = workspace.lock("serve").acquire(timeout=1)
    except Timeout:
        raise TagtideError(
            f"`tagtide serve` is already running on {workspace.root}. One is enough."
        ) from None
    with held:
        (workspace.state / "server-url").unlink(missing_ok=True)
        yield


def announce_server(workspace: Workspace, url: str) -> None:
    (workspace.state / "server-url").write_text(url)


def running_server(workspace: Workspace) -> str | None:
    """The API address that a running `serve` uses. The lock, not the file, shows that it runs."""
    address = workspace.state / "server-url"
    return address.read_text() if workspace.is_locked("serve") and address.exists() else None
