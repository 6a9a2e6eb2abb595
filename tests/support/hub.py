"""A tiny BERT with random weights, and a model hub on loopback that serves it."""

import hashlib
import json
import string
import threading
from urllib.parse import urlsplit

import numpy as np
from safetensors.numpy import save_file

from tests.support.server import Reply, Server

NAME = "acme/tiny"
WIDTH = 16
_TOKENS = ["[UNK]", "[CLS]", *string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]


def save_bert(folder, seed=0, prefix="", dtype=np.float32, **config):
    """It reads letter by letter."""
    tables = {"word": 20_000, "position": 256, "token_type": 2}  # The first makes it a download of several chunks.
    shapes = {f"embeddings.{kind}_embeddings.weight": (rows, WIDTH) for kind, rows in tables.items()}
    layer = "encoder.layer.0"
    for norm in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes |= {f"{norm}.LayerNorm.weight": (WIDTH,), f"{norm}.LayerNorm.bias": (WIDTH,)}
    attention = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    for part in (*attention, "intermediate.dense", "output.dense"):
        shapes |= {f"{layer}.{part}.weight": (WIDTH, WIDTH), f"{layer}.{part}.bias": (WIDTH,)}
    random = np.random.default_rng(seed)
    weights = {prefix + name: random.normal(0, 0.3, shape).astype(dtype) for name, shape in shapes.items()}
    folder.mkdir(exist_ok=True)
    save_file(weights, folder / "model.safetensors")

    vocabulary = {token: number for number, token in enumerate(_TOKENS)}
    first = {"SpecialToken": {"id": "[CLS]", "type_id": 0}}
    text = {"Sequence": {"id": "A", "type_id": 0}}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": [first, text],
            "pair": [first, text, {"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": {"[CLS]": {"id": "[CLS]", "ids": [1], "tokens": ["[CLS]"]}},
        },
        "model": {
            "type": "WordPiece",
            "vocab": vocabulary,
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    usual = {"model_type": "bert", "hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(usual | config))
    return folder


class Hub(Server):
    """Serves a folder as the model `NAME`. `trouble` is a status for every answer, or "silent", or "stalls".

    The last sends half of the weights, and the rest only once `released` is set.
    """

    def __init__(self, folder):
        super().__init__()
        handler = self._http.RequestHandlerClass
        self._http.RequestHandlerClass = type("AnswersHead", (handler,), {"do_HEAD": handler.respond})
        self.folder, self.trouble, self.released = folder, None, threading.Event()

    def answer(self, request):
        if self.trouble == "silent":
            self.closing.wait(60)
        if isinstance(self.trouble, int):
            return Reply(status=self.trouble)
        path, files = urlsplit(request.path).path, {file.name: file.read_bytes() for file in self.folder.iterdir()}
        if path == f"/api/models/{NAME}/tree/main":
            listed = [{"type": "file", "path": name, "size": len(body), "oid": "0"} for name, body in files.items()]
            return Reply(json.dumps(listed).encode())
        name = path.removeprefix(f"/{NAME}/resolve/main/")
        if name not in files:
            return Reply(status=404)
        body = files[name]
        headers = {"X-Repo-Commit": "a" * 40, "ETag": hashlib.sha256(body).hexdigest(), "Content-Length": len(body)}
        if request.method == "HEAD":
            return Reply(headers=headers)
        stalls = self.trouble == "stalls" and name == "model.safetensors"
        return Reply(self._in_halves(body) if stalls else body, headers=headers)

    def _in_halves(self, body):
        yield body[: len(body) // 2]
        self.released.wait(60)
        yield body[len(body) // 2 :]

    @property
    def sent(self):
        return [
            each.path.rpartition("/")[2] for each in self.requests if each.method == "GET" and "/resolve/" in each.path
        ]

    def __exit__(self, *_):
        self.released.set()
        super().__exit__()
