"""The options that choose a day, or a range of days."""

from datetime import date
from typing import Annotated, Any, NamedTuple

import typer

from tagtide.cli.option_groups import option_group
from tagtide.errors import TagtideError


class Days(NamedTuple):
    first: date | None
    last: date | None


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a day. Write it as 2027-01-31.") from None


def day_option(flag: str, text: str) -> Any:
    return typer.Option(flag, parser=_day, metavar="YYYY-MM-DD", help=text)


def _days(
    day: Annotated[date | None, day_option("--day", "Only this day.")] = None,
    first: Annotated[date | None, day_option("--from", "The first day.")] = None,
    last: Annotated[date | None, day_option("--to", "The last day, included.")] = None,
) -> Days:
    if day and (first or last):
        raise TagtideError("Give either --day, or --from and --to.")
    return Days(day or first, day or last)


takes_days = option_group("days", _days)
