"""What the collector asks of a live platform, and what the platforms' readers share."""

import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple, Protocol

import polars as pl

from tagtide.errors import TagtideError
from tagtide.settings.source import SourceSettings

READ_SECONDS = 1.0
"""How long one read gathers messages, and so how often the collector saves and can stop."""
SECOND = 1.0
"""The unit of every wait before a retry."""


class Gap(NamedTuple):
    start: datetime
    end: datetime
    cause: str
    refilled: bool


@dataclass
class Arrivals:
    """What one read brought. The frames hold the readers' entries: posts, notices and faults."""

    position: datetime | None = None
    """Everything before this has now been handed over, or lies in a gap."""
    stream: pl.DataFrame | None = None
    """Unfiltered entries, to sample and match here."""
    filtered: pl.DataFrame | None = None
    """Entries that the platform matched. On X, they have their `keywords`."""
    sample: pl.DataFrame | None = None
    """Posts that were sampled at the platform, each with its `weight`."""
    gaps: list[Gap] = field(default_factory=list)


class Feed(Protocol):
    @property
    def fault(self) -> str | None:
        """The passing fault that it is retrying, if any."""

    def read(self, before: datetime) -> Arrivals:
        """Return within about a second. A feed that can replay holds back from `before` on."""

    def cursor(self) -> dict[str, Any]:
        """JSON values from which a new feed resumes, just after the last read."""

    def close(self, for_good: bool) -> Arrivals | None:
        """Disconnect, and give what was paid for but not yet read.

        `for_good` is false when the next window's run is about to take over.
        """


class Link:
    """Whether a connection is down, why, and when to try it again."""

    def __init__(self) -> None:
        self.fault: str | None = None
        self.failures = 0
        self._down_since = now()
        self._retry_at = 0.0
        self._downtime: list[Gap] = []

    def resume(self, stopped: datetime, restarted: datetime) -> None:
        """Note the windows that no run read, for `mend` to report."""
        self._downtime = [Gap(stopped, restarted, "collection was not running", True)]

    def fail(self, cause: str, wait: float) -> None:
        if not self.fault:
            self._down_since = now()
        self.fault = cause
        self.failures += 1
        self._retry_at = time.monotonic() + wait * SECOND

    def doubling(self, first: float, most: float) -> float:
        return float(min(most, first * 2 ** min(self.failures, 20)))

    def is_due(self) -> bool:
        return time.monotonic() >= self._retry_at

    def pause(self) -> None:
        time.sleep(min(READ_SECONDS, max(0, self._retry_at - time.monotonic())))

    def mend(self) -> list[Gap]:
        """Forget the fault. Gives the outages, for a platform that replays them."""
        outage = [Gap(self._down_since, now(), self.fault, True)] if self.fault else []
        gaps = self._downtime + outage
        self.fault, self.failures, self._downtime = None, 0, []
        return gaps


def now() -> datetime:
    return datetime.now(UTC)


def token_of(source: SourceSettings) -> str:
    token = os.environ.get(source.token_name, "").strip()
    # An HTTP library that refuses a header quotes it in its error.
    if not re.fullmatch(r"[!-~]+", token):
        raise TagtideError(
            f"Set the environment variable {source.token_name} to your token, and nothing else. "
            "tagtide never stores it."
        )
    return token


def joined(frames: Sequence[pl.DataFrame]) -> pl.DataFrame | None:
    return pl.concat(frames, how="diagonal") if frames else None
