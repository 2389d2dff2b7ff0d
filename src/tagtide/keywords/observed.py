"""What one past window showed."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from tagtide.windows import Window

MEMORY = 168


@dataclass(frozen=True, eq=False)
class Observed:
    """One past window: its sample, its tracked posts and the keywords that tracked them."""

    window: Window
    sample: pl.DataFrame
    tracked: pl.DataFrame
    keywords: Sequence[str]
