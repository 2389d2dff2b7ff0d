"""What a topic is made from, and what the flows see of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

THRESHOLD = 0.5
LEAST_SEED_POSTS = 20
_BATCH = 50_000
Scores = NDArray[np.float64]
Marks = NDArray[np.bool_]
Classifier = Callable[[pl.Series], Scores]


@dataclass(frozen=True)
class Definition:
    """What the user said about a topic, apart from its example posts."""

    match: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    describe: str | None = None
    model: str | None = None
    positive: str | None = None
    """Which of the model's classes is on topic."""
    function: str | None = None
    function_folder: str | None = None
    """Where the function's module lies, relative to the workspace if it is inside it."""

    @property
    def kind(self) -> str:
        kinds = ("model", "function", "match", "describe", "words")
        return next((kind for kind in kinds if getattr(self, kind)), "examples")

    @property
    def is_plugged_in(self) -> bool:
        return self.kind in ("model", "function")


@dataclass(frozen=True, eq=False)
class Topic:
    """One version of a topic, ready to classify."""

    name: str
    version: int
    fingerprint: str
    """Changes whenever the verdicts could."""
    classifier: Classifier = field(repr=False)
    examples: pl.DataFrame | None = field(default=None, repr=False)
    """`text` and `on_topic`, for choosing the first window's keywords."""
    keywords: tuple[str, ...] | None = None
    """For a topic of exact names, the terms to track. They must not be widened."""
    languages: tuple[str, ...] | None = None
    """Those in which it has on-topic examples; None where that does not apply."""

    def classify(self, texts: pl.Series) -> Scores:
        """The probability that each text is on topic."""
        if texts.is_empty():
            return np.empty(0)
        texts = texts.cast(pl.String).fill_null("")
        starts = range(0, len(texts), _BATCH)
        return np.concatenate([self.classifier(texts.slice(start, _BATCH)) for start in starts])

    def knowing(self, texts: pl.Series) -> "Topic":
        """The same topic, which classifies these texts once, when it is first asked about any."""

        @cache
        def known() -> tuple[NDArray[np.uint64], Scores]:
            hashes, first = np.unique(texts.hash().to_numpy(), return_index=True)
            return hashes, self.classify(texts.gather(first))

        def look_up(asked: pl.Series) -> Scores:
            (hashes, scores), sought = known(), asked.hash().to_numpy()
            places = np.searchsorted(hashes[:-1], sought)
            is_known = len(hashes) and (hashes[places] == sought).all()
            return scores[places] if is_known else self.classifier(asked)

        return replace(self, classifier=look_up)
