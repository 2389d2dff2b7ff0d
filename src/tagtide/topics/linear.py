"""The built-in classifier: logistic regression over the tokenizer's words."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from tagtide.text import words
from tagtide.topics.topic import Scores


def tokenise(texts: Iterable[str]) -> pl.Series:
    """Each text's words. Lists of words pass through, so that training tokenises only once."""
    series = texts if isinstance(texts, pl.Series) else pl.Series(list(texts), dtype=pl.String)
    if series.dtype != pl.String:
        return series
    return series.to_frame("text").select(words(pl.col("text"))).to_series()


class WordFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Texts to rows of unit length, in which each word that is present counts by its rarity."""

    def __init__(self, min_posts: int = 1) -> None:
        self.min_posts = min_posts

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        lists = tokenise(texts)
        counts = lists.list.unique().explode().rename("word").value_counts().sort("word")
        counts = counts.filter(pl.col("count") >= self.min_posts)
        rarity = 1 + np.log((1 + len(lists)) / (1 + counts["count"].to_numpy()))
        return self.restore(counts["word"], rarity)

    def restore(self, vocabulary: pl.Series, rarity: NDArray[np.float64]) -> Self:
        self.vocabulary_ = pl.Enum(vocabulary)
        self.rarity_ = rarity
        return self

    def transform(self, texts: Iterable[str]) -> sparse.csr_array:
        lists = tokenise(texts)
        known = lists.explode().cast(self.vocabulary_, strict=False).to_physical()
        rows = np.repeat(np.arange(len(lists), dtype=np.int32), lists.list.len().to_numpy())
        rows = rows[known.is_not_null().to_numpy()]
        columns = known.drop_nulls().to_numpy().astype(np.int32)
        shape = (len(lists), len(self.rarity_))
        matrix = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)
        matrix.data = self.rarity_[matrix.indices]
        rows = np.repeat(np.arange(len(lists)), np.diff(matrix.indptr))
        matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2))[rows]
        return matrix


def new_regression() -> LogisticRegression:
    return LogisticRegression(C=10, solver="liblinear", dual=True, random_state=0)


class Weights(NamedTuple):
    """A trained classifier as plain numbers, which no library upgrade can make unreadable."""

    words: pl.DataFrame
    """`word`, `rarity` and `weight`."""
    intercept: float

    @classmethod
    def of(cls, features: WordFeatures, regression: LogisticRegression) -> "Weights":
        table = {
            "word": features.vocabulary_.categories,
            "rarity": features.rarity_,
            "weight": regression.coef_[0].round(6),
        }
        return cls(pl.DataFrame(table), round(float(regression.intercept_[0]), 6))

    def pipeline(self) -> Pipeline:
        features = WordFeatures().restore(self.words["word"], self.words["rarity"].to_numpy())
        regression = new_regression()
        regression.classes_ = np.array([False, True])
        regression.coef_ = self.words["weight"].to_numpy()[np.newaxis]
        regression.intercept_ = np.array([self.intercept])
        return Pipeline([("words", features), ("regression", regression)])


class WordClassifier:
    def __init__(self, weights: Weights) -> None:
        self.pipeline = weights.pipeline()

    def __call__(self, texts: pl.Series) -> Scores:
        return np.asarray(self.pipeline.predict_proba(texts)[:, 1])
