"""BERT's forward pass in numpy, from safetensors. It needs no runtime, so it works wherever Nightdesk installs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from threadpoolctl import threadpool_limits

Matrix = NDArray[np.float32]

_WORDS = "embeddings.word_embeddings.weight"


class Bert:
    def __init__(self, file: Path, config: Mapping[str, Any]) -> None:
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._file = file
        # For the whole process. BLAS's threads wait for each other by spinning, which on a busy machine makes these
        # small products several times slower. Call this from several threads instead.
        threadpool_limits(1, "blas")
        with safe_open(file, "numpy") as stored:
            names = stored.keys()
            # A model that was saved with a head has a prefix on each name.
            self._prefix = "" if _WORDS in names else "bert."
            self._weights: dict[str, Matrix] = {
                name.removeprefix(self._prefix): stored.get_tensor(name).astype(np.float32, copy=False)
                for name in names
                if name.endswith(("weight", "bias")) and name != self._prefix + _WORDS
            }

    def __call__(self, texts: Sequence[Sequence[int]]) -> list[Matrix]:
        """For each text, which is given as its tokens, a row for each token.

        The texts lie end to end in one matrix. So nothing is padded, and only attention has to tell them apart.
        """
        starts = np.cumsum([len(text) for text in texts[:-1]], dtype=int)
        rows = self._words([token for text in texts for token in text])
        positions = np.concatenate([np.arange(len(text)) for text in texts])
        rows += self._weights["embeddings.position_embeddings.weight"][positions]
        rows += self._weights["embeddings.token_type_embeddings.weight"][0]
        rows = self._normalized(rows, "embeddings")
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            parts = [self._linear(rows, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
            of_each_text = zip(*(np.split(part, starts) for part in parts), strict=True)
            attended = np.concatenate([self._attention(*each) for each in of_each_text])
            rows = self._added(rows, attended, f"{layer}.attention.output")
            inner = _gelu(self._linear(rows, f"{layer}.intermediate.dense"))
            rows = self._added(rows, inner, f"{layer}.output")
        return np.split(rows, starts)

    def _words(self, tokens: Sequence[int]) -> Matrix:
        """The table is most of a multilingual model, and little of it is ever used, so it stays on the disk."""
        with safe_open(self._file, "numpy") as stored:
            table = stored.get_slice(self._prefix + _WORDS)
            return np.concatenate([table[token : token + 1] for token in tokens], dtype=np.float32)

    def _attention(self, query: Matrix, key: Matrix, value: Matrix) -> Matrix:
        length = len(query)
        query, key, value = (each.reshape(length, self._heads, -1).swapaxes(0, 1) for each in (query, key, value))
        scores = (query * query.shape[-1] ** -0.5) @ key.swapaxes(1, 2)
        scores -= scores.max(axis=-1, keepdims=True)
        np.exp(scores, out=scores)
        mixed: Matrix = (scores @ value) / scores.sum(axis=-1, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(length, -1)

    def _added(self, rows: Matrix, change: Matrix, name: str) -> Matrix:
        return self._normalized(rows + self._linear(change, f"{name}.dense"), name)

    def _linear(self, rows: Matrix, name: str) -> Matrix:
        product = rows @ self._weights[f"{name}.weight"].T
        product += self._weights[f"{name}.bias"]
        return product

    def _normalized(self, rows: Matrix, name: str) -> Matrix:
        """In place."""
        rows -= rows.mean(axis=-1, keepdims=True)
        rows /= np.sqrt(np.square(rows).mean(axis=-1, keepdims=True) + self._epsilon)
        rows *= self._weights[f"{name}.LayerNorm.weight"]
        rows += self._weights[f"{name}.LayerNorm.bias"]
        return rows


def _gelu(rows: Matrix) -> Matrix:
    """The usual approximation, `x * (1 + tanh(a * x + b * x ** 3)) / 2`, in place. Exact `erf` is far slower."""
    result: Matrix = np.square(rows)
    result *= 0.0356774081
    result += 0.7978845608
    result *= rows
    np.tanh(result, out=result)
    result += 1
    result *= rows
    result *= 0.5
    return result
