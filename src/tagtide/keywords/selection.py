"""What every method returns."""

from dataclasses import dataclass
from typing import Any

import polars as pl

YIELD = pl.Schema(
    {"keyword": pl.String(), "expected_posts": pl.Float64(), "expected_on_topic": pl.Float64()}
)


@dataclass(frozen=True)
class Selection:
    """A window's keywords, most useful first.

    `frame` has each keyword's own expected yield. A post can match several keywords, so the
    two totals, which count it once, are smaller than the frame's sums.
    """

    frame: pl.DataFrame
    expected_matches: float
    expected_on_topic: float

    @property
    def keywords(self) -> list[str]:
        return self.frame["keyword"].to_list()

    def to_dict(self) -> dict[str, Any]:
        """Plain values that JSON can hold."""
        return {**vars(self), "frame": self.frame.to_dict(as_series=False)}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Selection":
        return cls(**{**saved, "frame": pl.DataFrame(saved["frame"], YIELD)})
