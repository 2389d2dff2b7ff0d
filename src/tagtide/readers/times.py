"""Times as programs and people write them. The order of day and month is never guessed."""

from zoneinfo import available_timezones

import polars as pl

from tagtide.errors import TagtideError
from tagtide.posts import TIME
from tagtide.readers.options import DateOrder

_ISO = r"^(?:19|2[01])\d\d-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?"
_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
# Abbreviations that several zones share, such as CST, BST and IST, are left unread.
_ZONE_HOURS = {
    "z": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
    "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11,
}  # fmt: skip
_CLOCK = (
    r"(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d)(?<fraction>[.,]\d+)?)?"
    r"\s*(?:(?<half>[ap])\.?m\b\.?)?"
    rf"\s*(?:(?<zone>{'|'.join(_ZONE_HOURS)})\b)?"
    r"\s*(?:(?<sign>[+-])(?<ahead>\d\d?):?(?<ahead_minutes>\d\d)?\b)?"
)
_NOT_OF_THE_DATE = (
    r"\(.*\)|\[.*\]|\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|at|of)\b"
)
_COMPACT = r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)(z?))?$"
_SPREADSHEET_EPOCH_DAY = 25_569


def _parsed(text: pl.Expr, pattern: str) -> pl.Expr:
    return text.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)


def iso_time(text: pl.Expr) -> pl.Expr:
    return _parsed(text.str.replace(" ", "T", literal=True), "%Y-%m-%dT%H:%M:%S%.f%#z")


def twitter_time(text: pl.Expr) -> pl.Expr:
    return _parsed(text, "%a %b %d %H:%M:%S %z %Y")


class UnclearDates(TagtideError):
    """Dates that can be read in more than one order."""


class TimeReader:
    """Reads one file's time column, a batch at a time, keeping to the order its dates showed."""

    def __init__(self, name: str, order: DateOrder | None, zone: str) -> None:
        if zone != "UTC" and zone not in available_timezones():
            raise TagtideError(f"--file-time-zone {zone} is unknown. Use a name like Europe/Paris.")
        self._name, self._zone = name, zone
        self._orders = (order,) if order else _ORDERS
        self._is_told = order is not None

    def read(self, values: pl.Series, lines: pl.Series) -> pl.Series:
        """UTC times, null where a value is missing or unreadable."""
        value = pl.col("value")
        frame = pl.DataFrame({"value": values, "line": lines})
        if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
            return values.dt.convert_time_zone("UTC").cast(TIME)
        if values.dtype in (pl.Datetime, pl.Date):
            return frame.select(self._placed(value.cast(pl.Datetime("us")))).to_series()
        frame = frame.with_columns(value.cast(pl.String))
        frame = frame.with_columns(time=self._read_commonest(frame["value"]))
        left = frame.filter(pl.col("time").is_null() & value.is_not_null())
        if left.is_empty():
            return frame["time"]
        spellings = left.unique("value", keep="first", maintain_order=True)
        spelt = frame["value"].replace_strict(
            spellings["value"], self._read_spellings(spellings), default=None, return_dtype=TIME
        )
        return frame["time"].fill_null(spelt)

    def _read_commonest(self, texts: pl.Series) -> pl.Series:
        """The spellings of most large files, which are read far quicker than the rest."""
        import pyarrow as pa

        example = texts.drop_nulls().head(1)
        if not example.str.contains(_ISO).any():
            return pl.select(twitter_time(pl.lit(texts))).to_series()
        has_zone = example.str.contains(r":\d\d.*[Z+-]").any()
        shape = _ISO + (r"(?:Z|[+-]\d\d(?::?\d\d)?)$" if has_zone else "$")
        fitting = pl.select(pl.when(texts.str.contains(shape)).then(texts)).to_series().to_arrow()
        try:
            times = pl.Series(fitting.cast(pa.timestamp("us", "UTC" if has_zone else None)))
        except pa.ArrowInvalid:
            return pl.repeat(None, len(texts), dtype=TIME, eager=True)
        return times if has_zone else pl.select(self._placed(pl.lit(times))).to_series()

    def _placed(self, local: pl.Expr) -> pl.Expr:
        placed = local.dt.replace_time_zone(self._zone, ambiguous="earliest", non_existent="null")
        return placed.dt.convert_time_zone("UTC")

    def _read_spellings(self, spellings: pl.DataFrame) -> pl.Series:
        text = pl.col("text")
        parts = (
            spellings.with_columns(
                text=pl.col("value").str.normalize("NFKC").str.to_lowercase().str.strip_chars()
            )
            .with_columns(text.str.replace(_COMPACT, "$1-$2-$3 $4:$5:$6$7"))
            .with_columns(text.str.replace(r"(\d)(?:t|st|nd|rd|th)(\d|\b)", "$1 $2"))
            .with_columns(
                clock=text.str.extract_groups(_CLOCK),
                words=text.str.replace(_CLOCK, " ")
                .str.replace_all(_NOT_OF_THE_DATE, " ")
                .str.extract_all(r"\d+|[a-z]+"),
                number=text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False),
            )
            .unnest("clock")
        )
        dates = parts.with_columns(_date_in(order).alias(order) for order in _ORDERS)
        local = self._settled(dates).cast(pl.Datetime("us")) + _time_of_day()
        ahead = _offset()
        written = (
            pl.when(ahead.is_null())
            .then(self._placed(local))
            .otherwise((local - ahead).dt.replace_time_zone("UTC"))
        )
        return dates.select(written.fill_null(self._counted(pl.col("number")))).to_series()

    def _settled(self, dates: pl.DataFrame) -> pl.Expr:
        """Each row's date, once the file's other dates have ruled out all orders but one."""
        words = pl.col("words")
        is_open = words.list.eval(pl.element().str.contains(r"^\d+$")).list.all() & (
            words.list.first().str.len_bytes() <= 2
        )
        open_rows = dates.filter(is_open & pl.coalesce(_ORDERS).is_not_null())
        if not self._is_told and not open_rows.is_empty():
            fitting = tuple(order for order in self._orders if not open_rows[order].has_nulls())
            if not fitting:
                misfits = (open_rows.filter(pl.col(o).is_null()) for o in self._orders[:2])
                raise self._unclear("mixes orders of day and month", *misfits)
            torn = open_rows.filter(pl.min_horizontal(fitting) != pl.max_horizontal(fitting))
            if not torn.is_empty():
                raise self._unclear("does not show the order of day, month and year", torn)
            self._orders = fitting
        return pl.when(is_open).then(self._orders[0]).otherwise(pl.coalesce(_ORDERS))

    def _unclear(self, fault: str, *rows: pl.DataFrame) -> UnclearDates:
        shown = ", and ".join(f"line {r['line'][0]} has {r['value'][0]!r}" for r in rows)
        return UnclearDates(
            f"{self._name} {fault}: {shown}. Say which it is with --date-order dmy, mdy or ymd."
        )

    def _counted(self, number: pl.Expr) -> pl.Expr:
        """Unix times in any unit, and spreadsheets' day numbers, from about 1985 to 2100."""
        days = (number - _SPREADSHEET_EPOCH_DAY) * 86_400
        serial = self._placed(
            (days.round() * 1e6).cast(pl.Int64, strict=False).cast(pl.Datetime("us"))
        )
        units = (
            pl.when((number / unit).is_between(5e8, 4.1e9)).then(number * (1e6 / unit))
            for unit in (1, 1e3, 1e6, 1e9)
        )
        unix = pl.coalesce(units).round().cast(pl.Int64).cast(TIME)
        # A spreadsheet shows a long number as 1.61791E+12, which is hours out.
        is_rounded = pl.col("text").str.contains(r"^\d(?:[.,]\d{0,5})?e")
        return pl.when(days.is_between(5e8, 4.1e9)).then(serial).when(~is_rounded).then(unix)


def _date_in(order: DateOrder) -> pl.Expr:
    """The date that a row's three words spell in this order, if they do."""
    words = pl.col("words")
    year, month, day = (words.list.get(order.index(part), null_on_oob=True) for part in "ymd")
    year_number = year.cast(pl.Int32, strict=False)
    full_year = (
        pl.when(year.str.len_bytes() == 2)
        .then(year_number + pl.when(year_number < 70).then(2000).otherwise(1900))
        .when(year_number.is_between(1900, 2200))
        .then(year_number)
    )
    month_number = month.replace_strict(_MONTH_NUMBERS, default=month.cast(pl.Int64, strict=False))
    spelt = pl.format("{}-{}-{}", full_year, month_number, day)
    return pl.when(words.list.len() == 3).then(spelt.str.to_date("%Y-%m-%d", strict=False))


def _whole(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64, strict=False).fill_null(0)


def _time_of_day() -> pl.Expr:
    hour, minute, second = map(_whole, ("hour", "minute", "second"))
    is_valid = (hour <= 24) & (minute < 60) & (second <= 60)
    half = pl.col("half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    microseconds = (
        pl.col("fraction").str.slice(1, 6).str.pad_end(6, "0").cast(pl.Int64, strict=False)
    )
    return pl.when(is_valid).then(
        pl.duration(
            hours=hour, minutes=minute, seconds=second, microseconds=microseconds.fill_null(0)
        )
    )


def _offset() -> pl.Expr:
    """How far ahead of UTC a time says that it is, or null."""
    direction = pl.col("sign").replace_strict({"+": 1, "-": -1}, default=None)
    given = direction * (_whole("ahead") * 60 + _whole("ahead_minutes"))
    named = pl.col("zone").replace_strict(_ZONE_HOURS, default=None) * 60
    return pl.duration(minutes=given.fill_null(named))
