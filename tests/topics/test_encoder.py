import json
import math
from types import SimpleNamespace

import numpy as np

from tagtide.topics.encoder import Encoder

WIDTH, HEADS, INNER, LAYERS = 12, 3, 20, 2
CONFIG = {
    "hidden_size": WIDTH,
    "num_attention_heads": HEADS,
    "num_hidden_layers": LAYERS,
    "layer_norm_eps": 1e-12,
}


class Digits:
    """A tokenizer whose tokens are a text's digits."""

    def to_str(self):
        return json.dumps({"model": {"vocab": [[str(digit), 0] for digit in range(10)]}})

    def compile(self):
        return self

    def encode_batch(self, texts):
        return [SimpleNamespace(ids=[int(digit) for digit in text]) for text in texts]


def random_weights():
    shapes = {
        "embeddings.word_embeddings": (10, WIDTH),
        "embeddings.position_embeddings": (16, WIDTH),
        "embeddings.token_type_embeddings": (2, WIDTH),
        "embeddings.LayerNorm": (WIDTH,),
    }
    square = ("self.query", "self.key", "self.value", "output.dense")
    in_a_layer = {f"attention.{name}": (WIDTH, WIDTH) for name in square} | {
        "attention.output.LayerNorm": (WIDTH,),
        "intermediate.dense": (INNER, WIDTH),
        "output.dense": (WIDTH, INNER),
        "output.LayerNorm": (WIDTH,),
    }
    for layer in range(LAYERS):
        shapes |= {f"encoder.layer.{layer}.{name}": shape for name, shape in in_a_layer.items()}
    random = np.random.default_rng(0)
    return {
        f"{name}.{part}": random.normal(len(shape) == 1 and part == "weight", 0.4, size).astype("f")
        for name, shape in shapes.items()
        for part, size in (("weight", shape), ("bias", shape[:1]))
    }


def plain_bert(weights, tokens):
    """One text, one token and one head at a time, with the exact GELU."""

    def dense(name, vector):
        return weights[f"{name}.weight"] @ vector + weights[f"{name}.bias"]

    def norm(name, vector):
        standard = (vector - vector.mean()) / vector.std()
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def step(layer, own, states):
        query, heard = dense(f"{layer}.attention.self.query", own), np.zeros(WIDTH)
        keys = [dense(f"{layer}.attention.self.key", state) for state in states]
        values = [dense(f"{layer}.attention.self.value", state) for state in states]
        for head in np.split(np.arange(WIDTH), HEADS):
            shares = [math.exp(query[head] @ key[head] / math.sqrt(len(head))) for key in keys]
            heard[head] = np.average([value[head] for value in values], axis=0, weights=shares)
        name = f"{layer}.attention.output"
        own = norm(name, own + dense(f"{name}.dense", heard))
        inner = dense(f"{layer}.intermediate.dense", own)
        inner = np.array([x * (1 + math.erf(x / math.sqrt(2))) / 2 for x in inner])
        return norm(f"{layer}.output", own + dense(f"{layer}.output.dense", inner))

    word, place, kind = (
        weights[f"embeddings.{name}_embeddings.weight"].astype(float)
        for name in ("word", "position", "token_type")
    )
    states = [norm("embeddings", word[one] + place[at] + kind[0]) for at, one in enumerate(tokens)]
    for layer in range(LAYERS):
        states = [step(f"encoder.layer.{layer}", own, states) for own in states]
    mean = np.mean(states, axis=0)
    return mean / np.linalg.norm(mean)


def test_the_batched_encoder_agrees_with_a_plain_one():
    weights, texts = random_weights(), ["0123", "9", "3210", "55555555", "18", "4477"]
    plain = np.array([plain_bert(weights, [int(digit) for digit in text]) for text in texts])
    # So many that texts of one length fill more than one batch.
    vectors = Encoder(CONFIG, Digits(), weights).encode(texts * 70)
    assert np.allclose(vectors, np.tile(plain, (70, 1)), atol=5e-4)
    assert not np.allclose(plain[0], plain[2], atol=5e-3)
