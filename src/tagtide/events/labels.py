"""A label that reads like the posts: an event's key words, phrased as a post has them."""

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_WORDS, _LABEL_WORDS = 8, 5
_LEAST_RATE, _LEAST_TAG_RATE = 0.15, 0.3
_NAME_WEIGHT = 0.5
_LONGEST_ACRONYM = 5
_PIECE = re.compile(r"https?://\S+|@\w+|#?[^\s\x00-\x2f:-@\[-^`{-\xbf\u2000-\u2bff\u3000-\u3004]+")
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_BRIDGE = re.compile(r"(?:['’]s)?[ -]?(?:(?:[^\W\d_]{1,3}|&)\.?[ -])?|[\u3041-\u3096・]")


class Key(NamedTuple):
    """A telling term: its spellings, commonest first, and the share of texts that hold it."""

    forms: list[str]
    rate: float
    is_tag: bool
    weight: float
    is_vague: bool


class _Span(NamedTuple):
    start: int
    end: int
    key: Key


def words_of(keys: Sequence[Key]) -> list[str]:
    """The telling words, less the tags and the pieces of longer words."""
    words = [key.forms[0] for key in keys if not key.is_tag and _stands_alone(key)]
    whole = [w for w in words if not (_UNSPACED.match(w) and sum(w in o for o in words) > 1)]
    return whole[:_WORDS]


def label_of(keys: Sequence[Key], texts: Sequence[str], tags: Sequence[str]) -> str:
    """The event's main hashtag if it has one, then phrases from the text that holds most keys."""
    texts = [unicodedata.normalize("NFKC", html.unescape(text)) for text in texts]
    tag = next((key for key in keys[:3] if key.is_tag and key.rate >= _LEAST_TAG_RATE), None)
    least = max(_LEAST_RATE, 0.3 * max((key.rate for key in keys), default=0))
    words = [key for key in keys if not key.is_tag and key.rate >= least]
    leading = [key for key in words if _stands_alone(key)]
    leading = [key for key in leading if not (tag and key.forms[0] in tag.forms[0])]
    drafts = []
    for text in texts:
        spans = _best(_spans(text, words), leading, _LABEL_WORDS - bool(tag))
        pieces = _phrases(text, spans)
        drafts.append((sum(span.key.rate for span in spans) - 0.1 * len(pieces), pieces))
    _, pieces = max(drafts, key=lambda draft: draft[0], default=(0, []))
    phrases = ", ".join(pieces or words_of(leading)[:3])
    if tag:
        return ": ".join(filter(None, [_as_written("#" + tag.forms[0], texts), phrases]))
    if phrases:
        # A name such as iPhone keeps its own capitals.
        return phrases[0].upper() + phrases[1:] if not phrases[1:2].isupper() else phrases
    plain = ", ".join(key.forms[0] for key in keys[:3])
    return " ".join(f"#{tag}" for tag in tags[:3]) or plain or "(no words in common)"


def _spans(text: str, keys: Sequence[Key]) -> list[_Span]:
    """Where the text first has each key, in the order of the keys."""
    pieces: dict[str, tuple[int, int]] = {}
    for piece in _PIECE.finditer(text):
        word = piece[0].removeprefix("#")
        pieces.setdefault(word.lower(), (piece.end() - len(word), piece.end()))
    spans = []
    for key in keys:
        word = key.forms[0]
        if _UNSPACED.match(word) and word in text:
            spans.append(_Span(text.index(word), text.index(word) + len(word), key))
        elif form := next((form for form in key.forms if form in pieces), None):
            spans.append(_Span(*pieces[form], key))
    return spans


def _best(spans: Sequence[_Span], leading: Sequence[Key], count: int) -> list[_Span]:
    """The first few leading keys, and any that complete one of them, as "New" does "York"."""
    first = [span for span in spans if span.key in leading][:count]
    edges = {edge for span in first for edge in (span.start - 1, span.end + 1)}
    return first + [span for span in spans if span not in first and edges & {*span[:2]}][:2]


def _stands_alone(key: Key) -> bool:
    return not key.is_vague or key.rate >= 0.6


def _phrases(text: str, spans: Sequence[_Span]) -> list[str]:
    """Join neighbours, across one short word too, and put the main phrase first."""
    phrases: list[str] = []
    rates: list[float] = []
    reached = 0
    for start, end, key in sorted(spans):
        word, gap = text[max(start, reached) : end], text[reached:start].replace("#", "")
        if key.weight < _NAME_WEIGHT and not (word.istitle() and _is_sentence(text)):
            word = word.lower()
        elif word.isupper() and len(word) > _LONGEST_ACRONYM:
            word = word.title()
        is_abbreviation = gap == ". " and phrases and len(phrases[-1].split()[-1]) <= 2
        if is_abbreviation or (phrases and _BRIDGE.fullmatch(gap)):
            phrases[-1] += gap + word
            rates[-1] += key.rate
        else:
            phrases.append(word)
            rates.append(key.rate)
        reached = max(reached, end)
    return [phrase for _, phrase in sorted(zip(rates, phrases, strict=True), key=lambda p: -p[0])]


def _is_sentence(text: str) -> bool:
    """False for headlines, in which every word has a capital."""
    words = [word for word in text.split() if len(word) > 3 and word.isalpha()]
    return 3 * sum(word.islower() for word in words) >= len(words)


def _as_written(tag: str, texts: Sequence[str]) -> str:
    pieces = (piece for text in texts for piece in _PIECE.findall(text))
    return next((piece for piece in pieces if piece.lower() == tag), tag)
