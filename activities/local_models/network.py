"""A tokenizer and an ONNX network, from a folder or the model hub."""

import json
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from briefing.failure import ErrorClass, StepError

_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_loading = threading.Lock()


class Network:
    def __init__(self, folder: Path, most_tokens: int) -> None:
        import onnxruntime
        from tokenizers import Padding, Tokenizer, Truncation

        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        if weights is None:
            raise FileNotFoundError(f"it has neither {' nor '.join(_WEIGHTS)}")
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


def load(name: str, home: Path, most_tokens: int) -> Network:
    """Slow the first time, so call it in a thread. Raises only StepError."""
    try:
        with _loading:
            return _load(name, home, most_tokens)
    except ImportError as error:
        detail = f"{error.name} is missing: install Nightdesk with its extra, as nightdesk[local-models]"
    except Exception as error:  # The hub, the tokenizer and the runtime share no narrower class.
        detail = str(error).strip().partition("\n")[0][:300]
    raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, f"the local model {name} could not be loaded: {detail}")


@lru_cache(maxsize=4)
def _load(name: str, home: Path, most_tokens: int) -> Network:
    folder = home / Path(name).expanduser()
    if not folder.is_dir():
        from huggingface_hub import snapshot_download

        folder = Path(snapshot_download(name, allow_patterns=["config.json", "tokenizer.json", *_WEIGHTS]))
    return Network(folder, most_tokens)
