"""Prefect's server as a child process: `python -m tagtide.flows.server_process PORT`."""

import os
import sys
import threading

from tagtide.flows.server_retries import retrying
from tagtide.startup import collect_garbage_less

# The parent has seen its records stored before it lets go.
_SHUTDOWN_SECONDS = 0.5


def main(port: int) -> None:
    collect_garbage_less()
    import uvicorn
    from prefect.server.api.server import create_app

    app = retrying(create_app(final=True))
    config = uvicorn.Config(app, host="127.0.0.1", port=port, log_level="warning")
    server = uvicorn.Server(config)

    def stop_with_parent() -> None:
        # The pipe closes however the parent ends, so no server is ever left behind.
        sys.stdin.read()
        server.should_exit = True
        threading.Event().wait(_SHUTDOWN_SECONDS)
        os._exit(0)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run()


if __name__ == "__main__":
    main(int(sys.argv[1]))
