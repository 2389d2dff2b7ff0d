"""Times as programs and people write them."""

import polars as pl


def _parsed(text: pl.Expr, pattern: str) -> pl.Expr:
    return text.str.to_datetime(pattern, time_unit="us", time_zone="UTC", strict=False, cache=False)


def iso_time(text: pl.Expr) -> pl.Expr:
    return _parsed(text, "%Y-%m-%dT%H:%M:%S%.f%#z")


def twitter_time(text: pl.Expr) -> pl.Expr:
    return _parsed(text, "%a %b %d %H:%M:%S %z %Y")
