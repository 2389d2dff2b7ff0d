"""Batch compliance: which stored posts are gone from X, without buying them again."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import httpx

from tagtide.errors import TagtideError
from tagtide.files import replacing
from tagtide.messages import say
from tagtide.sources import feed, web
from tagtide.sources.x.api import Api
from tagtide.sources.x.ledger import RECHECK, Ledger

PATH = "/2/compliance/jobs"
_POLLS, _POLL_SECONDS = 120, 5


def gone(api: Api, ledger: Ledger, ids: Sequence[str], pending: Path) -> Iterator[list[str]]:
    """Those of the ids whose posts were deleted, protected, suspended or withheld.

    `pending` names a job until its result has been used, so one that outlasts a run is finished
    by the next, and its result comes first.
    """
    try:
        yield from _results(api, ledger, ids, pending)
    except _Unfinished as slow:
        # Not a fault to retry, since each try would wait as long and then buy another job.
        say(f"X's compliance job {slow} is not done yet. The next daily run waits for it.")


class _Unfinished(Exception):
    pass


def _results(api: Api, ledger: Ledger, ids: Sequence[str], pending: Path) -> Iterator[list[str]]:
    if pending.exists():
        # X forgets a job after a while, and the token may be another app's by now.
        with suppress(web.Refused):
            yield _result(api, pending.read_text())
        pending.unlink()
    if not ledger.take(ledger.source.request_price, RECHECK):
        raise TagtideError(
            "The spending limit is used up, so X was not asked which posts are deleted. "
            "Raise it with `tagtide source add x`."
        )
    job = api.call("POST", PATH, {"type": "tweets"})["data"]
    _transfer("PUT", job["upload_url"], "\n".join(ids))
    with replacing(pending) as draft:
        draft.write_text(job["id"])
    yield _result(api, job["id"])
    pending.unlink()


def _result(api: Api, name: str) -> list[str]:
    for _ in range(_POLLS):
        job = api.call("GET", f"{PATH}/{name}").get("data", {"status": "unknown"})
        if job["status"] == "complete":
            lines = _transfer("GET", job["download_url"]).split("\n")
            events = [json.loads(line) for line in lines if line.strip()]
            # No location is stored, so there is none to scrub.
            return [event["id"] for event in events if event.get("reason") != "scrub_geo"]
        if job["status"] not in ("created", "in_progress"):
            cause = f"X's compliance job {name} is {job['status']}"
            raise web.Refused(f"{cause}. The next daily run starts another.")
        time.sleep(_POLL_SECONDS * feed.SECOND)
    raise _Unfinished(name)


def _transfer(method: str, url: str, text: str | None = None) -> str:
    """These addresses are signed and on another host, which must not get the token."""
    with web.reaching("X's file store"):
        headers = {"Content-Type": "text/plain"} if text else {}
        response = httpx.request(method, url, content=text, headers=headers, timeout=300)
    if response.is_server_error:
        raise web.Busy(f"X's file store answered {response.status_code}", response.status_code)
    if not response.is_success:
        raise web.Refused(f"X's file store answered {response.status_code}")
    return response.text
