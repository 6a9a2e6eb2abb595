"""The models that run in the worker: one gives texts as vectors, and one judges entailment."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from threading import Event

import numpy as np
from numpy.typing import NDArray

from activities.models import hub
from activities.models.hub import first_line
from activities.models.model_files import ModelFiles, Purpose, UnusableModel
from activities.models.networks import Network, network_of
from briefing.editorial.checks import Entailment
from briefing.failure import ErrorClass, StepError
from briefing.phrases import Phrase
from store.database import in_batches
from store.vectors import VectorStore

_METHOD = 1
"""Raise it when the same files would give a text another vector."""
_TEXTS_RUN_AT_ONCE = 4
_TEXTS_KEPT_AT_ONCE = 64
_THREADS = min(4, os.cpu_count() or 1)
_AS_STORED = np.dtype("<f4")
_ENTAILMENT = ("entailment", "entailed", "entails")


def _load(name: str, home: Path, purpose: Purpose, checkpoint: Callable[[], None] = lambda: None) -> Network:
    """Slow the first time, so call it in a thread."""
    try:
        folder = home / Path(name).expanduser()
        return network_of(ModelFiles(folder) if folder.is_dir() else hub.files_of(name, purpose, checkpoint), purpose)
    except CancelledError:
        raise
    except UnusableModel as error:
        detail = str(error)
    except Exception as error:  # The tokenizer and the runtimes share no narrower class.
        detail = first_line(error)
    failed = Phrase("the local model {name} could not be loaded: {detail}", name, detail)
    raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, failed)


def is_at_hand(name: str, home: Path, purpose: Purpose) -> bool:
    """Whether it can be loaded with no download."""
    return (home / Path(name).expanduser()).is_dir() or hub.is_cached(name, purpose)


class Embedder:
    """Gives each text a row of unit length, and works none out twice. Loading and calling are slow.

    `name` is a folder under `home`, or a name on the model hub. Whatever is wrong with the model is a StepError.
    Once `stop` is set, the work in hand soon raises CancelledError.
    """

    def __init__(self, name: str, home: Path, store: VectorStore | None = None, stop: Event | None = None) -> None:
        self._name, self._store, self._stop = name, store, stop
        self._network = _load(name, home, "embeddings", self._check_wanted)
        self._identity = f"{_METHOD}:{self._network.digest}"
        self._known: dict[str, bytes] = {}

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # Half a surrogate pair is more than a tokenizer takes.
        encoded = [text.encode(errors="replace") for text in texts]
        digests = [sha256(text).hexdigest() for text in encoded]
        new = {
            digest: text.decode() for digest, text in zip(digests, encoded, strict=True) if digest not in self._known
        }
        if new and self._store:
            self._known |= self._store.find(self._identity, list(new))
        # By length, as ONNX pads a batch to its longest text.
        missing = sorted(new.keys() - self._known.keys(), key=lambda digest: (len(new[digest]), digest))
        for batch in in_batches(missing, _TEXTS_KEPT_AT_ONCE):
            fresh = dict(zip(batch, self._embed([new[digest] for digest in batch]), strict=True))
            self._known |= self._store.keep(self._identity, fresh) if self._store else fresh
        rows = [np.frombuffer(self._known[digest], _AS_STORED) for digest in digests]
        return np.array(rows, np.float32) if rows else np.empty((0, self._network.config.get("hidden_size", 0)), "f")

    def _embed(self, texts: Sequence[str]) -> list[bytes]:
        with ThreadPoolExecutor(_THREADS) as threads:
            batches = threads.map(self._run, in_batches(texts, _TEXTS_RUN_AT_ONCE))
            return [self._pooled(tokens) for batch in batches for tokens in batch]

    def _run(self, batch: Sequence[str]) -> list[NDArray[np.float32]]:
        self._check_wanted()
        try:
            return self._network.run(batch)
        except Exception as error:  # The tokenizer and the runtimes share no narrower class.
            raise self._failure(first_line(error)) from error

    def _pooled(self, tokens: NDArray[np.float32]) -> bytes:
        if tokens.ndim != 2:
            raise self._failure(Phrase("it gives no vector for each token, so it is not an embedding model"))
        vector: NDArray[np.float32] = tokens[0] if self._network.pools_first_token else tokens.mean(axis=0)
        length = np.linalg.norm(vector)
        if not 0 < length < np.inf:
            raise self._failure(Phrase("it gives a vector with no direction, so its weights may be damaged"))
        return (vector / length).astype(_AS_STORED).tobytes()

    def _check_wanted(self) -> None:
        if self._stop and self._stop.is_set():
            raise CancelledError

    def _failure(self, detail: str) -> StepError:
        failed = Phrase("the local model {name} failed: {detail}", self._name, detail)
        return StepError(ErrorClass.DETERMINISTIC_VALIDATION, failed)


def load_entailment(name: str, home: Path) -> Entailment:
    """Blocks, as does the function that it returns. Both raise only StepError."""
    network = _load(name, home, "entailment")
    given = network.config.get("id2label")
    labels = {str(column): str(label) for column, label in given.items()} if isinstance(given, dict) else {}
    columns = [int(key) for key, label in labels.items() if key.isdecimal() and label.casefold() in _ENTAILMENT]
    if len(columns) != 1 or len(labels) < 2:
        found = ", ".join(labels.values())[:200] or "none"
        why = Phrase("is not an entailment model: it needs a label `entailment` and another, and has {found}", found)
        raise _unusable(name, why)

    def probability(pair: tuple[str, str]) -> float:
        try:
            (logits,) = network.run([pair])
        except Exception as error:  # The tokenizer and the runtime share no narrower class.
            raise _unusable(name, "failed: " + first_line(error)) from error
        if logits.shape != (len(labels),) or columns[0] >= len(labels) or not np.isfinite(logits).all():
            raise _unusable(name, Phrase("does not give one score for each of its {labels} labels", len(labels)))
        odds = np.exp(logits - logits.max())
        return float(odds[columns[0]] / odds.sum())

    def entailment(pairs: Sequence[tuple[str, str]]) -> list[float]:
        # One at a time: on a CPU, padding costs more than a batch saves.
        return [probability(pair) for pair in pairs]

    return entailment


def _unusable(name: str, why: str) -> StepError:
    return StepError(ErrorClass.DETERMINISTIC_VALIDATION, Phrase("the local model {name} {why}", name, why))
