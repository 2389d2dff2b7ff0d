"""The time axis that a chart shares with its neighbours."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, takewhile
from zoneinfo import ZoneInfo

from tagtide.report.wording import period, short_day
from tagtide.windows import Window, parse_duration

_STEPS = [
    parse_duration(step)
    for step in (
        "1m", "2m", "5m", "10m", "15m", "30m", "1h", "2h", "3h", "6h", "12h", "1d", "2d", "4d",
        "1w", "2w", "4w", "13w", "26w", "52w", "104w",
    )
]  # fmt: skip
_MOST_TICKS = 8


@dataclass(frozen=True)
class Timeline:
    span: Window
    zone: ZoneInfo
    in_days: bool = False
    """Whether the marks are whole days, which are labelled at their middle."""

    def place(self, moment: datetime) -> float:
        """From 0 at the span's start to 1 at its end."""
        return min(1, max(0, (moment - self.span.start) / self.span.length))

    def extent(self, start: datetime, end: datetime) -> dict[str, float]:
        return {"x": self.place(start), "x2": self.place(end)}

    def describe(self, start: datetime, end: datetime) -> str:
        return period(start, end, self.zone)

    def step(self, most: int, finest: timedelta = _STEPS[0]) -> timedelta:
        """A round length, `finest` if it will do, that cuts the span into `most` parts or fewer."""
        steps = [finest, *(step for step in _STEPS if step > finest)]
        return next((step for step in steps if self.span.length / step <= most), steps[-1])

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Places and labels at round times on the local clock."""
        step = self.step(_MOST_TICKS, timedelta(1) if self.in_days else _STEPS[0])
        shift = timedelta(0.5 * self.in_days)
        midnight = self.span.start.astimezone(self.zone).replace(hour=0, minute=0, second=0)
        moments = takewhile(self.span.end.__gt__, (midnight + step * n for n in count()))
        return [
            (self.place(at + shift), self._label(at)) for at in moments if at >= self.span.start
        ]

    def _label(self, local: datetime) -> str:
        if self.span.length > timedelta(365):
            return f"{local:%b %Y}"
        return f"{local:%H:%M}" if local.hour or local.minute else short_day(local)
