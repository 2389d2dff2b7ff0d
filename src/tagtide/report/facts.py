"""Everything that a report says, as read from the workspace."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from tagtide.collector import Health
from tagtide.settings import Settings
from tagtide.store import ALL
from tagtide.windows import Window

Row = dict[str, Any]


@dataclass(frozen=True)
class Facts:
    """Each frame is the result of the query `report_NAME`."""

    run: str
    first_day: date
    last_day: date
    span: Window
    settings: Settings
    recording: str | None
    """The name of the file that was played, if the posts were not collected live."""
    collector: Health | None
    """The collector's state when the report was written, where the run is live."""
    written_at: datetime
    outdated_days: int
    audits: dict[str, Row | None]
    """Each topic's latest."""
    topics: pl.DataFrame
    windows: pl.DataFrame
    imports: pl.DataFrame
    gaps: pl.DataFrame
    keywords: pl.DataFrame
    days: pl.DataFrame
    events: pl.DataFrame
    examples: pl.DataFrame
    tag_pairs: pl.DataFrame
    stories: pl.DataFrame

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.settings.time_zone)

    @property
    def topic_names(self) -> list[str]:
        """The topics with anything to show. `all` is not a topic."""
        frames = (self.windows, self.imports, self.days)
        return sorted({name for frame in frames for name in frame["topic"]} - {ALL})

    @property
    def price(self) -> float | None:
        """Dollars a post, where posts are paid for."""
        source = self.settings.source
        return source.post_price if source and source.kind == "x" else None
