"""Spreading a window's budget over the window."""

from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from tagtide.chance import lottery
from tagtide.keywords.selection import Selection
from tagtide.windows import Window


class Pacer:
    """Decides which of a window's matches to collect."""

    def __init__(
        self,
        window: Window,
        budget: int | None,
        selection: Selection,
        state: dict[str, Any] | None = None,
    ) -> None:
        self.window, self.budget, self.selection = window, budget, selection
        self.spent: int = state["spent"] if state else 0
        self.seen: int = state["seen"] if state else 0

    def admit(self, matches: pl.DataFrame) -> pl.DataFrame:
        """The rows to collect, each with its `chance`. Give each match once, in arrival order."""
        chance, kept = np.ones(matches.height), np.ones(matches.height, bool)
        draws = lottery(matches["id"], "pace")
        for row, moment in enumerate(matches["created_at"]):
            self.seen += 1
            if self.budget is not None:
                gone = (moment - self.window.start) / self.window.length
                coming = 1 + self.seen * (1 - gone) / (gone + 0.05)
                chance[row] = min(1, (self.budget - self.spent) / coming)
                kept[row] = draws[row] < chance[row]
            self.spent += int(kept[row])
        return matches.with_columns(chance=chance).filter(kept)

    def paused(self, now: datetime) -> list[str]:
        """The keywords whose rules a source that bills on delivery should not hold just now."""
        spent_all = self.budget is not None and self.spent >= self.budget
        return self.selection.keywords if spent_all else []

    def state(self) -> dict[str, Any]:
        """Plain values that JSON can hold, from which a new pacer carries on."""
        return {"spent": self.spent, "seen": self.seen}
