"""Numbers, times and links as the report writes them."""

import html
import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from tagtide.store import ALL

UNKNOWN = "–"
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))


def number(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def rough(value: float) -> str:
    """An estimate, without digits that it cannot support."""
    return number(float(f"{value:.3g}" if value >= 1000 else f"{value:.2g}"))


def spread(values: Iterable[int | None]) -> str:
    """A setting that may have changed: `500`, `300 to 500`, or nothing if it was never set."""
    known = sorted({value for value in values if value is not None})
    return " to ".join(dict.fromkeys(map(number, known[:1] + known[-1:])))


def percent(share: float | None) -> str:
    """Whole percent, but never 0% or 100% for a share that is not."""
    if share is None:
        return UNKNOWN
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def interval(low: float, high: float) -> str:
    if 0 < high - low < 0.01:
        return f"{low:.1%} to {high:.1%}"
    return f"{percent(low)} to {percent(high)}"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}"


def times(factor: float) -> str:
    return f"{factor:,.0f}×" if factor >= 10 else f"{factor:.1f}×"


def trend(growth: float | None) -> str:
    """A ratio as a change. From next to nothing, its size means little."""
    if growth is None:
        return UNKNOWN
    if growth > 20:
        return "over 20×"
    if growth >= 2:
        return times(growth)
    return f"{max(growth - 1, -0.99):+.0%}".replace("-", "−") if abs(growth - 1) > 0.1 else "flat"


def counted(count: float, noun: str, plural: str | None = None) -> str:
    return f"{number(count)} {noun if round(count) == 1 else plural or noun + 's'}"


def duration(length: timedelta) -> str:
    """The largest unit and, if it is not zero, the next: `2 hours 5 minutes`."""
    rest = max(1, round(length.total_seconds()))
    parts: list[tuple[int, str]] = []
    for unit, seconds in _UNITS:
        count, rest = divmod(rest, seconds)
        if count or parts:
            parts.append((count, unit))
    return " ".join(counted(count, unit) for count, unit in parts[:2] if count)


def per(length: timedelta) -> str:
    return "per " + re.sub(r"^1 (\w+)$", r"\1", duration(length))


def short_day(day: date) -> str:
    return f"{day.day} {day:%b}"


def day_range(first: date, last: date) -> str:
    end = f"{last.day} {last:%B %Y}"
    if first == last:
        return f"{last:%A} {end}"
    if first.year != last.year:
        return f"{first.day} {first:%B %Y} to {end}"
    return f"{first.day}{f' {first:%B}' if first.month != last.month else ''} to {end}"


def moment(when: datetime, zone: ZoneInfo) -> str:
    local = when.astimezone(zone)
    return f"{short_day(local)} {local:%H:%M:%S}".removesuffix(":00")


def period(start: datetime, end: datetime, zone: ZoneInfo) -> str:
    same_day = f"{short_day(start.astimezone(zone))} " if end - start < timedelta(1) else ""
    return f"{moment(start, zone)} to {moment(end, zone).removeprefix(same_day)}"


def topic_title(name: str) -> str:
    return "All posts" if name == ALL else name


def as_posted(text: str) -> str:
    """X and its archives write `&` as `&amp;`. The page escapes the result again."""
    return html.unescape(text)


def web_link(url: str | None) -> str | None:
    """A post's address comes from its file or platform, so only a web address becomes a link."""
    return url if url and re.fullmatch(r"(?i)https?://[^\s/\\]\S*", url) else None
