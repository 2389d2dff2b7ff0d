"""Which posts an export is of."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from tagtide.errors import TagtideError
from tagtide.windows import Window

_EARLIEST, _LATEST = date(1900, 1, 1), date(9000, 1, 1)


@dataclass(frozen=True)
class Selection:
    """Days are in `time_zone`, and both ends are included."""

    run: str
    time_zone: str
    topic: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    event: int | None = None
    story: str | None = None

    def __post_init__(self) -> None:
        first, last = self._days
        if not _EARLIEST <= first <= last <= _LATEST:
            raise TagtideError("--from must not come after --to, and neither before 1900.")
        if self.event is not None and first != last:
            raise TagtideError("Events are numbered within their day, so --event needs --day.")

    @property
    def is_whole(self) -> bool:
        return not (self.topic or self.first_day or self.last_day or self.story)

    @property
    def since(self) -> datetime:
        return Window.of_day(self._days[0], self.time_zone).start

    @property
    def until(self) -> datetime:
        return Window.of_day(self._days[1], self.time_zone).end

    def bound_to(self, sql: str) -> dict[str, Any]:
        """The parameters that a query names."""
        first, last = self._days
        span = {"since": self.since, "until": self.until, "first_day": first, "last_day": last}
        values = vars(self) | span | {"topic": self.topic or "all"}
        return {name: value for name, value in values.items() if f"${name}" in sql}

    @property
    def _days(self) -> tuple[date, date]:
        return self.first_day or _EARLIEST, self.last_day or _LATEST
