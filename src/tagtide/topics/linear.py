"""The built-in classifier: logistic regression over the tokenizer's words."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import expit

from tagtide.topics.features import PIECE, Terms, Vocabulary, weigh
from tagtide.topics.names import Names
from tagtide.topics.topic import Definition, Marks, Scores

WORDS = pl.Schema(
    {"word": pl.String()} | dict.fromkeys(("rarity", "lift", "weight", "from_labels"), pl.Float64())
)
_LITERAL_LOG_ODDS = 6.0


@dataclass(frozen=True, eq=False)
class Weights:
    """A classifier as plain numbers, which no upgrade makes unreadable and which run no code."""

    intercept: float
    words: pl.DataFrame = field(default_factory=WORDS.to_frame)
    lift_weight: float = 0.0
    literals: tuple[str, ...] = ()
    """Words that are taken on trust, because too few posts held them to learn their weight."""
    intercept_from_labels: float = 0.0

    @cached_property
    def _literals(self) -> Names:
        return Names(self.literals)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.words["word"])

    @cached_property
    def _coefficients(self) -> Scores:
        return np.append(self.words["weight"].to_numpy(), self.lift_weight)

    def features(self, texts: pl.Series) -> sparse.csr_array:
        """A row for each text: a column for each of `words`, then its highest lift."""
        rarity, lift = (self.words[name].to_numpy() for name in ("rarity", "lift"))
        return weigh(Terms.of(texts).presence(self._vocabulary), rarity, lift)

    def log_odds(self, texts: pl.Series) -> Scores:
        learned = 0 if self.words.is_empty() else self.features(texts) @ self._coefficients
        literal = _LITERAL_LOG_ODDS * self._literals.found_in(texts)
        return np.asarray(learned + self.intercept + literal)

    def telling_words(self) -> pl.DataFrame:
        """`word` and `weight`, with its pieces' weights added, from most on topic to least."""
        whole = self.words.filter(~pl.col("word").str.starts_with(PIECE))["word"]
        weights = self.log_odds(whole) - self.intercept if len(whole) else np.empty(0)
        table = pl.DataFrame({"word": whole, "weight": weights})
        return table.sort("weight", "word", descending=[True, False])


class WordClassifier:
    """The weights' opinion of the posts that a topic's exact names let through."""

    def __init__(self, weights: Weights, definition: Definition) -> None:
        self.weights = weights
        self._names = Names(definition.match) if definition.match else None
        self._exclusions = Names(definition.exclude)

    def __call__(self, texts: pl.Series) -> Scores:
        scores, allowed = np.zeros(len(texts)), self.allows(texts)
        if allowed.any():
            scores[allowed] = expit(self.weights.log_odds(texts.filter(allowed)))
        return scores

    def allows(self, texts: pl.Series) -> Marks:
        allowed = ~self._exclusions.found_in(texts)
        return allowed & self._names.found_in(texts) if self._names else allowed
