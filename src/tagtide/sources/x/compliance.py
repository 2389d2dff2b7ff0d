"""Batch compliance: which stored posts are gone from X, without buying them again."""

import json
import time
from collections.abc import Sequence

import httpx

from tagtide.errors import PassingFault, TagtideError
from tagtide.sources import feed, web
from tagtide.sources.x.api import Api
from tagtide.sources.x.ledger import RECHECK, Ledger

PATH = "/2/compliance/jobs"
_POLLS, _POLL_SECONDS = 120, 5


def gone(api: Api, ledger: Ledger, ids: Sequence[str]) -> list[str]:
    """Those of the ids whose posts were deleted, protected, suspended or withheld."""
    if not ledger.take(ledger.source.request_price, RECHECK):
        raise TagtideError(
            "The spending limit is used up, so X was not asked which posts are deleted. "
            "Raise it with `tagtide source add x`."
        )
    job = api.call("POST", PATH, {"type": "tweets"})["data"]
    _transfer("PUT", job["upload_url"], "\n".join(ids))
    for _ in range(_POLLS):
        status = api.call("GET", f"{PATH}/{job['id']}")["data"]["status"]
        if status == "complete":
            lines = _transfer("GET", job["download_url"]).split("\n")
            events = [json.loads(line) for line in lines if line.strip()]
            # No location is stored, so there is none to scrub.
            return [event["id"] for event in events if event.get("reason") != "scrub_geo"]
        if status in ("failed", "expired"):
            break
        time.sleep(_POLL_SECONDS * feed.SECOND)
    raise PassingFault(f"X's compliance job {job['id']} is {status}. The next run asks again.")


def _transfer(method: str, url: str, text: str | None = None) -> str:
    """These addresses are signed and on another host, which must not get the token."""
    with web.reaching("X's file store"):
        headers = {"Content-Type": "text/plain"} if text else {}
        response = httpx.request(method, url, content=text, headers=headers, timeout=300)
        return response.raise_for_status().text
