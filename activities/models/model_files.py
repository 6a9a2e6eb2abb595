"""Which of a local model's files are used, and what they say of it. No pickle and no code is ever among them."""

import hashlib
import json
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, TypeVar

from briefing.phrases import Phrase

Purpose = Literal["embeddings", "entailment"]
Json = TypeVar("Json")

CONFIG, TOKENIZER = "config.json", "tokenizer.json"
_MODULES, _POOLING, _LENGTH = "modules.json", "1_Pooling/config.json", "sentence_bert_config.json"
SETTINGS = (CONFIG, _MODULES, _POOLING, _LENGTH)
"""All but the first are those of sentence-transformers, and may be absent."""
SAFETENSORS = "model.safetensors"
_ONNX = ("onnx/model.onnx", "model.onnx")
_USUAL_TOKENS = 128
_BERT = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
_KNOWN_MODULES = ("Transformer", "Pooling", "Normalize")
_FIRST_TOKEN, _MEAN = "pooling_mode_cls_token", "pooling_mode_mean_tokens"


class UnusableModel(Exception):
    """Its message says why, as the end of a sentence about the model."""


class ModelFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def weights(self, purpose: Purpose, offered: Collection[str] | None = None) -> str:
        """The file to run, of those that a hub has `offered`, or else of those that are here."""
        if offered is None:
            offered = [name for name in (CONFIG, TOKENIZER, SAFETENSORS, *_ONNX) if (self.folder / name).is_file()]
        usable = (SAFETENSORS, *_ONNX) if purpose == "embeddings" else _ONNX
        found = [name for name in usable if name in offered]
        if not found:
            raise UnusableModel(Phrase("it has neither {listed}", " nor ".join(usable)))
        for needed in (CONFIG, TOKENIZER):
            if needed not in offered:
                raise UnusableModel(Phrase("it has no {file}", needed))
        if SAFETENSORS in found:
            if not (oddity := self._unlike_bert()):
                return SAFETENSORS
            found.remove(SAFETENSORS)
            if not found:
                raise UnusableModel(Phrase("only plain BERT runs without ONNX weights, and it has {oddity}", oddity))
        if find_spec("onnxruntime") is None:
            raise UnusableModel(
                Phrase(
                    "{error} is missing: install Nightdesk with its extra, as nightdesk[local-models]", "onnxruntime"
                )
            )
        return found[0]

    @property
    def config(self) -> dict[str, Any]:
        return self._read(CONFIG, {})

    @property
    def most_tokens(self) -> int:
        """As many as it was trained to embed."""
        trained = self._read(_LENGTH, dict[str, int]()).get("max_seq_length") or _USUAL_TOKENS
        return min(trained, self.config.get("max_position_embeddings", trained))

    @property
    def pools_first_token(self) -> bool:
        """Otherwise a text's vector is the mean of its tokens'."""
        return self._pooling() == [_FIRST_TOKEN]

    def digest(self, weights: str) -> str:
        """Of every file that has a say in its vectors."""
        whole = hashlib.sha256()
        for name in (weights, TOKENIZER, *SETTINGS):
            if (self.folder / name).is_file():
                with (self.folder / name).open("rb") as file:
                    whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.hexdigest()

    def _unlike_bert(self) -> str | None:
        config = {"model_type": None} | self.config
        oddities = [f"{key}: {config[key]}" for key, usual in _BERT.items() if config.get(key, usual) != usual]
        modules = [module["type"] for module in self._read(_MODULES, list[dict[str, str]]())]
        oddities += [module for module in modules if module.rpartition(".")[2] not in _KNOWN_MODULES]
        if self._pooling() not in ([], [_FIRST_TOKEN], [_MEAN]):
            oddities += self._pooling()
        return ", ".join(oddities)[:200]

    def _pooling(self) -> list[str]:
        settings = self._read(_POOLING, dict[str, object]())
        return [key for key, value in settings.items() if key.startswith("pooling_mode_") and value]

    def _read(self, name: str, otherwise: Json) -> Json:
        try:
            value = json.loads((self.folder / name).read_bytes())
        except FileNotFoundError:
            return otherwise
        except ValueError:
            value = None
        if not isinstance(value, type(otherwise)):
            raise UnusableModel(Phrase("its {file} is damaged", name))
        return value
