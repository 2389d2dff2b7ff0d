"""The options that choose a day, or a range of days."""

from datetime import date, timedelta
from typing import Annotated, Any, NamedTuple

import typer

from tagtide.cli.common import workspace_of
from tagtide.cli.option_groups import option_group
from tagtide.errors import TagtideError

_NAMED_DAYS = {"today": 0, "yesterday": 1}


class Days(NamedTuple):
    first: date | None
    last: date | None


def _day(context: typer.Context, text: str | None) -> date | None:
    if text is None:
        return None
    if (days_back := _NAMED_DAYS.get(text.lower())) is not None:
        return workspace_of(context).today() - timedelta(days_back)
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter("write a day as 2027-01-31, today or yesterday.") from None


def day_option(flag: str, text: str) -> Any:
    return typer.Option(flag, parser=str, callback=_day, metavar="YYYY-MM-DD", help=text)


def _days(
    day: Annotated[date | None, day_option("--day", "Only this day.")] = None,
    first: Annotated[date | None, day_option("--from", "The first day.")] = None,
    last: Annotated[date | None, day_option("--to", "The last day, included.")] = None,
) -> Days:
    if day and (first or last):
        raise TagtideError("Give either --day, or --from and --to.")
    return Days(day or first, day or last)


takes_days = option_group("days", _days)
