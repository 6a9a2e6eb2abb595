"""Loads a local model's tokenizer and weights, once in a process, and runs texts through them."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Padding, Tokenizer, Truncation

from activities.models.bert import Bert
from activities.models.model_files import SAFETENSORS, SETTINGS, TOKENIZER, ModelFiles, Purpose

_MOST_TOKENS_OF_A_PAIR = 512
_loading = threading.Lock()


class Network:
    def __init__(self, files: ModelFiles, weights: str, purpose: Purpose) -> None:
        self.config = files.config
        self.pools_first_token = files.pools_first_token
        self.digest = files.digest(weights) if purpose == "embeddings" else ""
        tokenizer = Tokenizer.from_file(files.folder / TOKENIZER)
        tokenizer.truncation = Truncation(files.most_tokens if purpose == "embeddings" else _MOST_TOKENS_OF_A_PAIR)
        self._bert: Bert | None = None
        if weights == SAFETENSORS:
            tokenizer.padding = None
            self._bert = Bert(files.folder / weights, self.config)
        else:
            import onnxruntime

            tokenizer.padding = Padding(pad_id=self.config.get("pad_token_id") or 0)
            options = onnxruntime.SessionOptions()
            # Its idle threads would otherwise spin on the cores that extraction needs.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            self._session = onnxruntime.InferenceSession(files.folder / weights, options, ["CPUExecutionProvider"])
        self._tokenizer = tokenizer.compile()

    def run(self, batch: Sequence[str | tuple[str, str]]) -> list[NDArray[np.float32]]:
        """For each text or pair of texts, a row for each of its tokens, or else a score for each of the labels."""
        encoded = self._tokenizer.encode_batch(batch, encode_special_tokens=True)
        return self._bert([each.ids for each in encoded]) if self._bert else self._run_onnx(encoded)

    def _run_onnx(self, encoded: Sequence[Encoding]) -> list[NDArray[np.float32]]:
        columns = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
        inputs = {name: np.array([getattr(each, key) for each in encoded], np.int64) for name, key in columns.items()}
        output, *_ = self._session.run(None, {each.name: inputs[each.name] for each in self._session.get_inputs()})
        if output.shape[:-1] != inputs["attention_mask"].shape:
            return list(output)
        return [rows[mask == 1] for rows, mask in zip(output, inputs["attention_mask"], strict=True)]


def network_of(files: ModelFiles, purpose: Purpose) -> Network:
    weights = files.weights(purpose)
    used = [files.folder / name for name in (weights, TOKENIZER, *SETTINGS)]
    changed = tuple(file.stat().st_mtime_ns for file in used if file.exists())
    with _loading:
        return _loaded(files.folder, weights, purpose, changed)


@lru_cache(maxsize=4)
def _loaded(folder: Path, weights: str, purpose: Purpose, changed: tuple[int, ...]) -> Network:
    """`changed` is only there so that a model whose files were replaced is loaded afresh."""
    return Network(ModelFiles(folder), weights, purpose)
