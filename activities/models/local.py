"""The optional models that run in the worker, as ONNX: one gives texts as vectors, and one judges entailment."""

import json
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from briefing.editorial.checks import Entailment
from briefing.failure import ErrorClass, StepError
from briefing.phrases import Phrase

_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_MOST_TOKENS_OF_A_TEXT = 96
"""A headline and its first sentences. Time grows with it."""
_MOST_TOKENS_OF_A_PAIR = 512
_BATCH = 16
_ENTAILMENT = ("entailment", "entailed", "entails")
_loading = threading.Lock()


class _Network:
    def __init__(self, folder: Path, most_tokens: int) -> None:
        import onnxruntime
        from tokenizers import Padding, Tokenizer, Truncation

        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        if weights is None:
            raise FileNotFoundError(Phrase("it has neither {listed}", " nor ".join(_WEIGHTS)))
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.truncation = Truncation(most_tokens)
        tokenizer.padding = Padding(pad_id=self.config.get("pad_token_id") or 0)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # Its idle threads would otherwise spin on the cores that extraction needs.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def run(self, batch: Sequence[str | tuple[str, str]]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """The network's first output for texts or pairs of texts, and which of their tokens are not padding."""
        encoded = self._tokenizer.encode_batch(batch, encode_special_tokens=True)
        columns = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
        inputs = {name: np.array([getattr(each, key) for each in encoded], np.int64) for name, key in columns.items()}
        output, *_ = self._session.run(None, {each.name: inputs[each.name] for each in self._session.get_inputs()})
        return output, inputs["attention_mask"]


def _load(name: str, home: Path, most_tokens: int) -> _Network:
    """Slow the first time, so call it in a thread. Raises only StepError."""
    try:
        with _loading:
            return _load_once(name, home, most_tokens)
    except ImportError as error:
        detail: str = Phrase(
            "{error} is missing: install Nightdesk with its extra, as nightdesk[local-models]", error.name
        )
    except Exception as error:  # The hub, the tokenizer and the runtime share no narrower class.
        detail = _first_line(error)
    failed = Phrase("the local model {name} could not be loaded: {detail}", name, detail)
    raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, failed)


@lru_cache(maxsize=4)
def _load_once(name: str, home: Path, most_tokens: int) -> _Network:
    folder = home / Path(name).expanduser()
    if not folder.is_dir():
        from huggingface_hub import snapshot_download

        folder = Path(snapshot_download(name, allow_patterns=["config.json", "tokenizer.json", *_WEIGHTS]))
    return _Network(folder, most_tokens)


class Embedder:
    """Gives each text a row of unit length. Loading and calling are slow, and raise only StepError."""

    def __init__(self, name: str, home: Path) -> None:
        self._name = name
        self._network = _load(name, home, _MOST_TOKENS_OF_A_TEXT)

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
            raise self._failure(_first_line(error)) from error
        if tokens.shape[:-1] != mask.shape:
            raise self._failure(Phrase("it gives no vector for each token, so it is not an embedding model"))
        total = (tokens * mask[:, :, None]).sum(axis=1)
        unit: NDArray[np.float32] = (total / np.linalg.norm(total, axis=1, keepdims=True)).astype(np.float32)
        return unit

    def _failure(self, detail: str) -> StepError:
        failed = Phrase("the local model {name} failed: {detail}", self._name, detail)
        return StepError(ErrorClass.DETERMINISTIC_VALIDATION, failed)


def load_entailment(name: str, home: Path) -> Entailment:
    """Blocks, as does the function that it returns. Both raise only StepError."""
    network = _load(name, home, _MOST_TOKENS_OF_A_PAIR)
    given = network.config.get("id2label")
    labels = {str(column): str(label) for column, label in given.items()} if isinstance(given, dict) else {}
    columns = [int(key) for key, label in labels.items() if key.isdecimal() and label.casefold() in _ENTAILMENT]
    if len(columns) != 1 or len(labels) < 2:
        found = ", ".join(labels.values())[:200] or "none"
        why = Phrase("is not an entailment model: it needs a label `entailment` and another, and has {found}", found)
        raise _unusable(name, why)

    def probability(pair: tuple[str, str]) -> float:
        try:
            logits, _ = network.run([pair])
        except Exception as error:  # The tokenizer and the runtime share no narrower class.
            raise _unusable(name, "failed: " + _first_line(error)) from error
        if logits.shape != (1, len(labels)) or columns[0] >= len(labels) or not np.isfinite(logits).all():
            raise _unusable(name, Phrase("does not give one score for each of its {labels} labels", len(labels)))
        odds = np.exp(logits[0] - logits.max())
        return float(odds[columns[0]] / odds.sum())

    def entailment(pairs: Sequence[tuple[str, str]]) -> list[float]:
        # One at a time: on a CPU, padding costs more than a batch saves.
        return [probability(pair) for pair in pairs]

    return entailment


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300]


def _unusable(name: str, why: str) -> StepError:
    return StepError(ErrorClass.DETERMINISTIC_VALIDATION, Phrase("the local model {name} {why}", name, why))
