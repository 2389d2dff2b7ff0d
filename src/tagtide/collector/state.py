"""What a collector has done so far. It is saved with each batch, so a new one can carry on."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from tagtide.plan import Plan
from tagtide.windows import EPOCH

Lane = Literal["source", "sample_source"]
"""The setting that names a source. Each has a reader and a state of its own."""
LANES: tuple[Lane, ...] = ("source", "sample_source")


class SampleTally(BaseModel):
    seen: int = 0
    expected: float = 0
    """The sum of the chances given so far."""
    first: float | None = None
    """How far into the window the first post came, from 0 to 1."""


class Tally(BaseModel):
    """One window's plan, and how much of its budgets is used."""

    start: datetime
    end: datetime
    plan: Plan
    pacers: dict[str, dict[str, Any]] = {}
    sample: SampleTally = SampleTally()


class State(BaseModel):
    batches: int = 0
    """How many batches have been committed to the inbox."""
    identity: str = ""
    """The source that the cursor belongs to."""
    until: datetime | None = None
    cursor: dict[str, Any] = {}
    tallies: list[Tally] = []
    forgotten: datetime = EPOCH
    """The end of the last window whose tally was dropped."""

    last_post: datetime | None = None
    error: str | None = None
    is_final: bool = False
    skipped: int = 0
    late: int = 0
    spent: float | None = None
    refused: dict[str, str] = {}
    notes: list[str] = []
