"""A small multilingual sentence encoder, run in NumPy so that the extra needs no PyTorch."""

import json
import os
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from tagtide.errors import TagtideError
from tagtide.text.index import index_words

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_BATCH_TOKENS = 512
# SentencePiece marks the start of a word with a low bar.
_WHOLE_WORD = r"^(?:▁[\p{L}\p{M}]{3,}|[\p{Han}\p{Katakana}ー]{2,})$"
_ASIDES = ("post", "posts", "tweet", "tweets", "people", "talking", "related", "topic", "anything")

Vectors = NDArray[np.float32]


@cache
def load_encoder() -> "Encoder":
    """The model in the folder `TAGTIDE_ENCODER`, else from Hugging Face or its local cache."""
    try:
        from huggingface_hub import hf_hub_download
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer
    except ImportError:
        raise TagtideError(
            '--describe needs an extra. In a clone, run: pip install ".[describe]"'
        ) from None
    folder = os.environ.get("TAGTIDE_ENCODER")
    try:
        config, tokenizer, weights = (
            Path(folder, name) if folder else Path(hf_hub_download(MODEL, name)) for name in _FILES
        )
        return Encoder(
            json.loads(config.read_bytes()), Tokenizer.from_file(str(tokenizer)), load_file(weights)
        )
    except Exception as error:  # The hub's client, the tokenizer and the loader share no base.
        raise TagtideError(
            f"Cannot load {folder or MODEL}: {error} To work offline, set TAGTIDE_ENCODER to a "
            f"folder that holds that model's {', '.join(_FILES)}."
        ) from None


class Encoder:
    """BERT with mean pooling."""

    def __init__(self, config: dict[str, Any], tokenizer: Any, weights: dict[str, Vectors]) -> None:
        tokenizer.padding = None
        self._pieces = [piece for piece, _ in json.loads(tokenizer.to_str())["model"]["vocab"]]
        self.config, self.tokenizer, self.weights = config, tokenizer.compile(), weights

    def encode(
        self, texts: Sequence[str], advance: Callable[[float], None] = lambda _: None
    ) -> Vectors:
        """A vector of unit length for each text."""
        tokens = [list(encoding.ids) for encoding in self.tokenizer.encode_batch(list(texts))]
        vectors = np.empty((len(tokens), self.config["hidden_size"]), np.float32)
        by_length = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
        # A batch of one length needs neither padding nor an attention mask.
        for length, group in groupby(by_length, key=lambda row: len(tokens[row])):
            rows, size = list(group), _BATCH_TOKENS // length + 1
            for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
                vectors[batch] = self._forward(np.array([tokens[row] for row in batch]))
                advance(len(batch))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def words_near(self, sentence: str, count: int) -> list[str]:
        """A quick shortlist from the model's own vocabulary: words near any in the sentence."""
        table = self.weights["embeddings.word_embeddings.weight"]
        pieces = pl.DataFrame({"piece": self._pieces}).with_row_index("token")
        whole = pieces.filter(pl.col("piece").str.contains(_WHOLE_WORD))
        own = [
            word for word in index_words(pl.Series([sentence])).vocabulary if word not in _ASIDES
        ]
        tokens = [list(self.tokenizer.encode(word).ids)[1:-1] for word in own or [sentence]]
        wanted = normalize(np.array([table[ids].mean(axis=0) for ids in tokens]))
        nearness = (normalize(table[whole["token"].to_numpy()]) @ wanted.T).max(axis=1)
        nearest = whole["piece"].gather(np.argsort(-nearness, kind="stable")[:count])
        return list(dict.fromkeys([*own, *nearest.str.strip_prefix("▁").str.to_lowercase()]))

    def _forward(self, tokens: NDArray[np.int64]) -> Vectors:
        count, length = tokens.shape
        state = (
            self.weights["embeddings.word_embeddings.weight"][tokens]
            + self.weights["embeddings.position_embeddings.weight"][:length]
            + self.weights["embeddings.token_type_embeddings.weight"][0]
        )
        state = self._norm(state.reshape(count * length, -1), "embeddings")
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attend(state, length, f"{layer}.attention.self")
            state += self._dense(attended, f"{layer}.attention.output.dense")
            state = self._norm(state, f"{layer}.attention.output")
            inner = _gelu(self._dense(state, f"{layer}.intermediate.dense"))
            state += self._dense(inner, f"{layer}.output.dense")
            state = self._norm(state, f"{layer}.output")
        return np.asarray(state.reshape(count, length, -1).mean(axis=1))

    def _attend(self, state: Vectors, length: int, name: str) -> Vectors:
        heads = self.config["num_attention_heads"]
        width = state.shape[1] // heads
        query, key, value = (
            self._dense(state, f"{name}.{part}").reshape(-1, length, heads, width).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / width**0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        attended = shares @ value / shares.sum(axis=-1, keepdims=True)
        return np.asarray(attended.swapaxes(1, 2).reshape(state.shape))

    def _dense(self, state: Vectors, name: str) -> Vectors:
        return state @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _norm(self, state: Vectors, name: str) -> Vectors:
        centred = state - state.mean(axis=1, keepdims=True)
        centred /= np.sqrt((centred**2).mean(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        scale, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return np.asarray(centred * scale + shift)


def _gelu(values: Vectors) -> Vectors:
    """The tanh form, which is several times quicker than `erf` and within 0.0005 of it."""
    return np.asarray(
        0.5 * values * (1 + np.tanh(values * (0.7978846 + 0.0356774 * values * values)))
    )
