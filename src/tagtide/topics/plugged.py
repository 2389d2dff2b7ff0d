"""Classifiers from elsewhere."""

import io
import sys
from importlib import import_module
from pathlib import Path

import joblib
import numpy as np

from tagtide.topics.topic import Classifier


def load_model(content: bytes) -> Classifier:
    model = joblib.load(io.BytesIO(content))
    return lambda texts: np.asarray(model.predict_proba(texts.to_list())[:, 1])


def load_function(reference: str, folder: Path) -> Classifier:
    module, name = reference.split(":")
    sys.path.append(str(folder))
    function = getattr(import_module(module), name)
    return lambda texts: np.asarray(function(texts.to_list()), float)
