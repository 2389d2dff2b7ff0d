"""Spans of time: collection windows in UTC, and days in the workspace's time zone."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from tagtide.errors import TagtideError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNIT_SECONDS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}


def parse_duration(text: str) -> timedelta:
    """Read a length such as `90s`, `15m`, `1h`, `7d` or `2w`."""
    found = re.fullmatch(r"([1-9]\d{0,4})\s*([wdhms])", text.strip().lower())
    if not found:
        raise TagtideError(
            f"{text!r} is not a length of time. Write a whole number and s, m, h, d or w, "
            "such as 1h or 7d."
        )
    return timedelta(seconds=int(found[1]) * _UNIT_SECONDS[found[2]])


def format_duration(length: timedelta) -> str:
    """Write a length in the largest unit, up to days, that divides it."""
    seconds = round(length.total_seconds())
    unit = next(unit for unit in "dhms" if seconds % _UNIT_SECONDS[unit] == 0)
    return f"{seconds // _UNIT_SECONDS[unit]}{unit}"


def rough_duration(length: timedelta) -> str:
    """A length as a person would say it, such as `3 h`."""
    seconds = length.total_seconds()
    names = {"d": "days", "h": "h", "m": "min"}
    unit = next((unit for unit in names if seconds >= 2 * _UNIT_SECONDS[unit]), "s")
    return f"{seconds / _UNIT_SECONDS[unit]:.0f} {names.get(unit, unit)}"


@dataclass(frozen=True, order=True)
class Window:
    """The times from `start` up to, but not including, `end`."""

    start: datetime
    end: datetime

    @classmethod
    def containing(cls, moment: datetime, length: timedelta) -> "Window":
        """Windows start at multiples of their length from the Unix epoch."""
        start = EPOCH + (moment - EPOCH) // length * length
        return cls(start, start + length)

    @classmethod
    def of_day(cls, day: date, time_zone: str = "UTC") -> "Window":
        """A calendar day, which lasts 23 or 25 hours when the clocks change."""
        zone = ZoneInfo(time_zone)
        start, end = (datetime.combine(day + timedelta(days), time(), zone) for days in (0, 1))
        return cls(start.astimezone(UTC), end.astimezone(UTC))

    @property
    def length(self) -> timedelta:
        return self.end - self.start

    def shifted(self, count: int) -> "Window":
        return Window(self.start + count * self.length, self.end + count * self.length)

    def covered_by(self, spans: Iterable["Window"]) -> list["Window"]:
        """The parts of the spans that lie in this window, in order and with no overlap."""
        parts: list[Window] = []
        for span in sorted(spans):
            start = max(span.start, parts[-1].end if parts else self.start)
            if start < (end := min(span.end, self.end)):
                parts.append(Window(start, end))
        return parts

    def days(self, time_zone: str = "UTC") -> list[date]:
        """The calendar days that the window touches."""
        moments = (self.start, self.end - timedelta(microseconds=1))
        first, last = (moment.astimezone(ZoneInfo(time_zone)).date() for moment in moments)
        return [first + timedelta(days) for days in range((last - first).days + 1)]

    def __str__(self) -> str:
        return f"{self.start:%Y-%m-%d %H:%M}" + (f":{self.start:%S}" if self.start.second else "")


def windows_between(first: datetime, last: datetime, length: timedelta) -> Iterator[Window]:
    """Every window from the one that holds `first` to the one that holds `last`."""
    window = Window.containing(first, length)
    while window.start <= last:
        yield window
        window = window.shifted(1)
