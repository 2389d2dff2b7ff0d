"""Classifiers from elsewhere: a saved scikit-learn model, or a Python function."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

from tagtide.errors import TagtideError
from tagtide.messages import say
from tagtide.topics.topic import Classifier, Scores

YES = ("1", "1.0", "true", "yes", "y", "on-topic", "on_topic", "on topic", "relevant", "positive")
NO = (
    "0",
    "0.0",
    "false",
    "no",
    "n",
    "off-topic",
    "off_topic",
    "off topic",
    "irrelevant",
    "negative",
)
TRIAL_TEXTS = pl.Series(["The river is rising.", "Good morning!", "Who won last night?"])


def checked(function: Callable[[list[str]], Any], label: str) -> Classifier:
    """Hold someone else's code to the contract: texts in, one probability for each out."""

    def classify(texts: pl.Series) -> Scores:
        try:
            scores = np.asarray(function(texts.to_list()), np.float64)
        except Exception as error:
            raise TagtideError(
                f"{label} failed on a list of texts: {type(error).__name__}: {error}"
            ) from error
        if scores.shape != (len(texts),) or not ((scores >= 0) & (scores <= 1)).all():
            raise TagtideError(
                f"{label} must take a list of texts, and return for each one True, False or a "
                "probability from 0 to 1."
            )
        return scores

    return classify


def runs_code(content: bytes) -> bool:
    """Whether loading a model file could. Only a skops file of known types cannot."""
    return not _is_skops(content) or bool(_unknown_types(content))


def load_model(content: bytes, label: str, positive: str | None) -> Classifier:
    """`positive` names the on-topic class, where that is not plain from the classes' names."""
    model = _unpacked(content, label)
    if not hasattr(model, "classes_"):
        raise TagtideError(f"{label} holds a {type(model).__name__}, not a fitted classifier.")
    classes = [str(name).lower() for name in model.classes_]
    wanted = [name for name in classes if name in ([positive.lower()] if positive else YES)]
    if len(wanted) != 1 or (len(classes) > 2 and not positive):
        raise TagtideError(
            f"Say with --positive which class of {label} is on topic: {', '.join(classes[:50])}."
        )
    column = classes.index(wanted[0])

    def probabilities(texts: list[str]) -> Any:
        if hasattr(model, "predict_proba"):
            return model.predict_proba(texts)[:, column]
        if len(classes) == 2 and hasattr(model, "decision_function"):
            return expit(model.decision_function(texts) * (1 if column else -1))
        return np.asarray(model.predict(texts)) == model.classes_[column]

    return checked(probabilities, label)


def _unpacked(content: bytes, label: str) -> Any:
    import joblib
    from sklearn.exceptions import InconsistentVersionWarning

    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InconsistentVersionWarning)
            if _is_skops(content):
                import skops.io

                model = skops.io.loads(content, trusted=_unknown_types(content))
            else:
                model = joblib.load(io.BytesIO(content))
    except Exception as error:
        raise TagtideError(
            f"Cannot load {label} as a joblib or skops model: {type(error).__name__}: {error}. "
            "Save it with the scikit-learn that tagtide uses, or wrap it with --function."
        ) from None
    if any(warning.category is InconsistentVersionWarning for warning in caught):
        say(f"{label} was saved by another scikit-learn. Check it with `tagtide label --audit`.")
    return model


def _is_skops(content: bytes) -> bool:
    return content.startswith(b"PK")


def _unknown_types(content: bytes) -> list[str]:
    import skops.io

    try:
        return list(skops.io.get_untrusted_types(data=content))
    except Exception as error:
        raise TagtideError(f"The model is a zip archive, but not a skops file: {error}") from None
