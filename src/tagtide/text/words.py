"""The tokenizer."""

import polars as pl

from tagtide.text.normalise import LINK, normalise

_HAN = r"\p{Han}"
_KATAKANA = r"\p{Katakana}ー"
_ABUGIDAS = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = rf"{_HAN}{_KATAKANA}\p{{Hiragana}}{_ABUGIDAS}"
WORD_CHARACTER = rf"[\p{{L}}\p{{M}}\p{{Nd}}_--{UNSPACED}\ufe00-\ufe0f\u20e3]"

_MENTION = r"@[a-z0-9_]+(?:[.@-][a-z0-9_]+)*"
_NOT_WORDS = rf"{LINK}|{_MENTION}|\{{\{{(?:url|username)\}}\}}"
# Short runs of hiragana are nearly always grammar.
_WORD = rf"{WORD_CHARACTER}+|[{_KATAKANA}]{{2,}}|\p{{Hiragana}}{{4,}}|{_HAN}+|[{_ABUGIDAS}]+"
_PIECES = ((_HAN, 2), (_ABUGIDAS, 4))


def plain(text: pl.Expr) -> pl.Expr:
    """Normalised text without its links and mentions: all that a keyword can match."""
    return normalise(text.fill_null("")).str.replace_all(_NOT_WORDS, " ")


def words(text: pl.Expr) -> pl.Expr:
    """Each text's words as a list, stop words and repeats included. `#flood` gives `flood`.

    Scripts without spaces give each run of one script, and its overlapping pieces.
    """
    return split_plain(plain(text))


def split_plain(text: pl.Expr) -> pl.Expr:
    """The words of text that is already `plain`."""
    return text.map_batches(_split, pl.List(pl.String), is_elementwise=True)


def in_parallel(frame: pl.DataFrame, expression: pl.Expr) -> pl.Series:
    """Only a streaming query spreads one column's work over the cores, and it is slow to start."""
    large = frame.height > 10_000
    query = frame.lazy().select(expression)
    return query.collect(engine="streaming" if large else "in-memory").to_series()


def _split(texts: pl.Series) -> pl.Series:
    found = texts.str.extract_all(_WORD)
    rows = texts.str.contains(f"[{_HAN}{_ABUGIDAS}]{{3}}").arg_true()
    if rows.is_empty():
        return found
    # Lists cannot be changed in place, so the few longer ones are appended and gathered back.
    order = pl.int_range(len(texts), eager=True)
    order.scatter(rows, pl.int_range(len(rows), eager=True) + len(texts))
    return pl.concat([found, _with_pieces(found.gather(rows), texts.gather(rows))]).gather(order)


def _with_pieces(found: pl.Series, texts: pl.Series) -> pl.Series:
    for script, width in _PIECES:
        runs = texts.str.extract_all(f"[{script}]{{{width + 1},}}")
        for shift in range(width if runs.list.len().sum() else 0):
            shifted = runs.list.eval(pl.element().str.slice(shift)).list.join(" ")
            found = found.list.concat(shifted.str.extract_all(f"[{script}]{{{width}}}"))
    return found
