"""Training the built-in classifier."""

from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import precision_score, recall_score
from sklearn.model_selection import cross_val_predict

from tagtide.errors import TagtideError
from tagtide.topics.linear import Weights, WordFeatures, new_regression, tokenise


def train(examples: pl.DataFrame) -> tuple[Weights, dict[str, Any]]:
    labels = examples["on_topic"].to_numpy()
    if labels.all() or not labels.any():
        raise TagtideError("The examples are all of one class. Give some of each.")
    lists = tokenise(examples["text"])
    features = WordFeatures().fit(lists)
    matrix = features.transform(lists)
    quality: dict[str, Any] = {"on_topic": int(labels.sum()), "off_topic": int((~labels).sum())}
    groups = lists.list.join(" ").rank("dense").to_numpy()
    if min(len(np.unique(groups[labels == side])) for side in (True, False)) >= 10:
        folds = [
            (np.flatnonzero(groups % 3 != k), np.flatnonzero(groups % 3 == k)) for k in range(3)
        ]
        guessed = cross_val_predict(new_regression(), matrix, labels, cv=folds)
        quality["precision"] = float(precision_score(labels, guessed, zero_division=0))
        quality["recall"] = float(recall_score(labels, guessed))
    return Weights.of(features, new_regression().fit(matrix, labels)), quality
