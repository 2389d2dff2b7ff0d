"""The workspace's DuckDB file. Nothing outside this package opens it."""

from tagtide.store.database import Store, StoreBusy, store_at
from tagtide.store.session import Session

LIVE = "live"
"""The run of everything that is not a replay or the demo."""
ALL = "all"
"""The topic that stands for every post of a run."""

__all__ = ["ALL", "LIVE", "Session", "Store", "StoreBusy", "store_at"]
