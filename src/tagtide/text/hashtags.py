"""Hashtags, by Twitter's rule."""

import polars as pl

from tagtide.text.normalise import LINK, decode_entities, fold

_LETTER = r"\p{L}\p{M}"
# Joiners and the marks that Hebrew, Japanese, Tibetan and Catalan write inside words.
_INNER = r"\p{Nd}_\u200c\u200d\ua67e\u05be\u05f3\u05f4\uff5e\u301c\u309b\u309c\u30a0\u30fb\u3003\u0f0b\u0f0c\u00b7"  # noqa: E501
_BODY = f"[{_LETTER}{_INNER}]"
# The engine has no look-around, so each match takes in what would spoil a tag, and is then
# refused: a word before the sign, or another sign or :// after the tag.
_CANDIDATE = rf"[{_LETTER}\p{{Nd}}_&]?(?:[#＃]{_BODY}+)+(?:://|[#＃])?"
_VALID = rf"^[\ufe0e\ufe0f]?[#＃]{_BODY}*[{_LETTER}]{_BODY}*$"
_KEYCAP = r"[#＃][\ufe0f\u20e3]+"


def written_hashtags(text: pl.Expr) -> pl.Expr:
    """Each text's hashtags in order and as written, without the sign."""
    signed = pl.when(text.str.contains("[#＃]")).then(text).otherwise(pl.lit(""))
    # `#http://…` is a link with a stray sign, so the sign must not be left to start a tag.
    unlinked = decode_entities(signed).str.replace_all(f"{LINK}|{_KEYCAP}", " ")
    candidate = pl.element()
    return unlinked.str.extract_all(_CANDIDATE).list.eval(
        candidate.filter(candidate.str.contains(_VALID)).str.strip_chars_start("\ufe0e\ufe0f#＃")
    )


def normalise_tag(tag: pl.Expr) -> pl.Expr:
    """A tag as it is stored: lower case, normal width, no sign, not stemmed."""
    return fold(tag).str.strip_chars().str.strip_chars_start("#")


def hashtags(text: pl.Expr) -> pl.Expr:
    """Each text's distinct hashtags, as they are stored."""
    folded = written_hashtags(text).list.eval(fold(pl.element()))
    return folded.list.unique(maintain_order=True)
