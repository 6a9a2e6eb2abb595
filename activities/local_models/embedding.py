"""Texts as vectors, from a sentence-transformers model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from activities.local_models.network import load
from briefing.failure import ErrorClass, StepError

MOST_TOKENS = 96
"""A headline and its first sentences. Time grows with it."""
_BATCH = 16


class Embedder:
    """Gives each text a row of unit length. Loading and calling are slow, and raise only StepError."""

    def __init__(self, name: str, home: Path) -> None:
        self._name = name
        self._network = load(name, home, MOST_TOKENS)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        rows: dict[str, NDArray[np.float32]] = {}
        # A batch is padded to its longest text.
        ordered = sorted(set(texts), key=lambda text: (len(text), text))
        for start in range(0, len(ordered), _BATCH):
            batch = ordered[start : start + _BATCH]
            rows.update(zip(batch, self._embed(batch), strict=True))
        return np.array([rows[text] for text in texts], np.float32)

    def _embed(self, batch: Sequence[str]) -> NDArray[np.float32]:
        try:
            tokens, mask = self._network.run(batch)
        except Exception as error:  # The tokenizer and the runtime share no narrower class.
            raise self._failure(str(error).strip().partition("\n")[0][:300]) from error
        if tokens.shape[:-1] != mask.shape:
            raise self._failure("it gives no vector for each token, so it is not an embedding model")
        total = (tokens * mask[:, :, None]).sum(axis=1)
        unit: NDArray[np.float32] = (total / np.linalg.norm(total, axis=1, keepdims=True)).astype(np.float32)
        return unit

    def _failure(self, detail: str) -> StepError:
        return StepError(ErrorClass.DETERMINISTIC_VALIDATION, f"the local model {self._name} failed: {detail}")
