"""One spelling for text that looks the same to a reader."""

import html

import polars as pl

_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
_PATH = r"[!-~]*"
LINK = rf"(?i-u:https?://{_PATH}|\bwww\.{_PATH}|\b[a-z0-9][a-z0-9.-]*\.[a-z]{{2,6}}/{_PATH})"


def decode_entities(text: pl.Expr) -> pl.Expr:
    """Turn `&amp;`, `&#39;` and their like into the characters that they stand for."""
    return text.map_batches(_decode, pl.String, is_elementwise=True)


def _decode(texts: pl.Series) -> pl.Series:
    if not texts.str.contains("&", literal=True).any():
        return texts
    # Some archives escape twice (`&amp;amp;`), so the ampersand goes first.
    texts = texts.str.replace_all("&amp;", "&", literal=True)
    escaped = texts.filter(texts.str.contains(_ENTITY))
    if escaped.is_empty():
        return texts
    entities = escaped.str.extract_all(_ENTITY).explode().unique().to_list()
    return texts.str.replace_many(entities, [html.unescape(entity) for entity in entities])


def fold(text: pl.Expr) -> pl.Expr:
    """Normalise widths and letter case. Accents stay, as they do in X's filtered stream."""
    # Normalising is the dearest step of tokenising, and leaves ASCII as it is.
    wide = pl.when(text.str.len_bytes() > text.str.len_chars()).then(text)
    return wide.str.normalize("NFKC").fill_null(text).str.to_lowercase()


def normalise(text: pl.Expr) -> pl.Expr:
    """Decode HTML entities, then normalise widths and letter case."""
    return fold(decode_entities(text))
