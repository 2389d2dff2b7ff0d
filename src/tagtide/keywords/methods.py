"""The one entry to every method of choosing keywords."""

from collections.abc import Sequence
from functools import lru_cache
from typing import get_args

import numpy as np
import polars as pl

from tagtide.choices import KeywordMethod
from tagtide.errors import TagtideError
from tagtide.keywords.auto import auto
from tagtide.keywords.baselines import ranked, with_yields
from tagtide.keywords.candidates import Classify
from tagtide.keywords.observed import Observed, example_evidence, remembered
from tagtide.keywords.pool import pool_of
from tagtide.keywords.selection import Request, Selection, spellings

METHODS: tuple[str, ...] = get_args(KeywordMethod)


def select_keywords(
    past: Sequence[Observed],
    *,
    method: str = "auto",
    max_keywords: int,
    budget: int | None,
    examples: pl.DataFrame | None = None,
    classify: Classify | None = None,
    pin: Sequence[str] = (),
    ban: Sequence[str] = (),
    manual: Sequence[str] = (),
    tags_only: bool = False,
    min_posts: int | None = None,
) -> Selection:
    """Choose the keywords for the window that follows `past`, which is oldest first.

    `max_keywords` and `budget` are the paper's M and B. `examples` (text, on_topic) stand in for
    the stream until it has been seen. `auto` asks `classify` what it makes of single words.
    `pin` is always chosen and `ban` never. `manual` is that method's list, best first.
    `min_posts` is the rare-word floor of `atm` and BH-1 to BH-3, by default half the square
    root of the sample's on-topic posts.
    """
    if method not in METHODS:
        raise TagtideError(f"There is no method {method!r}. Use one of {', '.join(METHODS)}.")
    request = request_for(max_keywords, budget, tuple(pin), tuple(ban), tags_only)
    past = remembered(past)
    if method == "sample":
        return Selection.unmeasured([])
    if method == "manual":
        return _listed(past, request, tuple(manual))
    start = None
    if examples is not None and examples["on_topic"].any():
        start = example_evidence(examples, tags_only)

    if method == "auto":
        seen = [(one.window, one.seen(tags_only)) for one in past if one.size]
        if seen or start:
            quiet = [one.window for one in past if not one.size]
            return auto(pool_of(seen, quiet, start), request, classify)
    elif latest := next((one for one in reversed(past) if one.has_target), None):
        return ranked(method, latest.sampled(tags_only), request, min_posts)
    elif start:
        chosen = ranked(method, start, request._replace(budget=np.inf), min_posts)
        return Selection.unmeasured(chosen.keywords)
    return Selection.unmeasured(request.pin)


@lru_cache(maxsize=64)
def request_for(
    max_keywords: int,
    budget: int | None,
    pin: tuple[str, ...],
    ban: tuple[str, ...],
    tags_only: bool,
) -> Request:
    if max_keywords < 1 or (budget is not None and budget < 1):
        raise TagtideError("The keyword limit and the budget must each be at least 1.")
    pin = tuple(dict.fromkeys(pin))
    if len(pin) > max_keywords:
        raise TagtideError(
            f"{len(pin)} keywords are pinned, but the limit is {max_keywords}. "
            "Unpin some, or raise the keyword limit."
        )
    taken = frozenset(spellings(pin + ban))
    return Request(max_keywords, budget or np.inf, pin, taken, tags_only)


def _listed(past: Sequence[Observed], request: Request, manual: tuple[str, ...]) -> Selection:
    if not manual and not request.pin:
        raise TagtideError("The method manual has no keywords. Give it a list, or pin some.")
    free = (
        keyword
        for keyword, spelling in zip(manual, spellings(manual), strict=True)
        if spelling and spelling not in request.taken
    )
    keywords = tuple(dict.fromkeys([*request.pin, *free]))[: request.max_keywords]
    latest = next((one for one in reversed(past) if one.sample.height), None)
    if latest is None:
        return Selection.unmeasured(keywords)
    sample = latest.sampled(request.tags_only)
    return with_yields(keywords, sample.matches(keywords), sample)
