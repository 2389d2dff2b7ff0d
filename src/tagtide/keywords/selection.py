"""What every method is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tagtide.text import normalise

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
YIELD = pl.Schema(
    {"keyword": pl.String(), "expected_posts": pl.Float64(), "expected_on_topic": pl.Float64()}
)


class Request(NamedTuple):
    """The user's limits. `budget` is infinite if there is none."""

    max_keywords: int
    budget: float = np.inf
    pin: tuple[str, ...] = ()
    taken: frozenset[str] = frozenset()
    """The `spellings` of the banned and pinned keywords, which no method may add."""
    tags_only: bool = False

    def allows(self, vocabulary: pl.Series) -> NDArray[np.bool_]:
        if not self.taken:
            return np.ones(len(vocabulary), np.bool_)
        spelt = [sign + keyword for keyword in self.taken for sign in ("", "#")]
        return ~vocabulary.is_in(pl.Series(spelt, dtype=pl.String).implode()).to_numpy()


def spellings(keywords: Sequence[str]) -> list[str]:
    """One form for keywords that mean the same: `#Flood Warning` and `warning flood`."""
    if not keywords:
        return []
    folded = pl.select(normalise(pl.lit(pl.Series(keywords)))).to_series()
    return [" ".join(sorted({part.lstrip("#") for part in text.split()})) for text in folded]


@dataclass(frozen=True)
class Selection:
    """A window's keywords: the pinned ones, then the most useful first.

    `frame` has each keyword's own expected yield. A post can match several keywords, so the
    two totals, which count it once, are smaller than the frame's sums. All are 0 until the
    stream has been seen. `precisions` is the share on topic of what each keyword alone brings in.
    """

    frame: pl.DataFrame
    expected_matches: float
    expected_on_topic: float
    precisions: Sequence[float] = ()

    @property
    def keywords(self) -> list[str]:
        return self.frame["keyword"].to_list()

    @classmethod
    def of(
        cls,
        keywords: Sequence[str],
        yields: Floats,
        totals: Floats,
        precisions: Floats,
    ) -> "Selection":
        """`totals`, and each row of `yields`, hold expected posts and those of them on topic."""
        frame = pl.DataFrame(
            dict(zip(YIELD, [list(keywords), *yields.round(3).T], strict=True)), YIELD
        )
        matches, on_topic = totals.round(3).tolist()
        return cls(frame, matches, on_topic, precisions.round(4).tolist())

    @classmethod
    def unmeasured(cls, keywords: Sequence[str]) -> "Selection":
        return cls.of(keywords, np.zeros((len(keywords), 2)), np.zeros(2), np.empty(0))

    def to_dict(self) -> dict[str, Any]:
        """Plain values that JSON can hold."""
        return {**vars(self), "frame": self.frame.to_dict(as_series=False)}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Selection":
        return cls(**{**saved, "frame": pl.DataFrame(saved["frame"], YIELD)})
