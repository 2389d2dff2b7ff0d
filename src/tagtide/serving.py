"""Whether `tagtide serve` is running on a workspace, and where."""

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
