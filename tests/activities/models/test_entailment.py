"""The entailment model's wiring, with a network that only counts words."""

import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from activities.models.local import load_entailment
from briefing.failure import StepError

pytest.importorskip("onnxruntime", reason="the lock has it only for Linux")

WORDS = ["[UNK]", "yes", "no"]


def save_model(folder, labels, votes):
    """Each word adds its row of `votes` to the scores of the labels."""
    folder.mkdir()
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["votes", "input_ids"], ["each"]),
            helper.make_node("ReduceSum", ["each", "axes"], ["logits"], keepdims=0),
        ],
        "counter",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", "labels"])],
        [
            numpy_helper.from_array(np.array(votes, np.float32), "votes"),
            numpy_helper.from_array(np.array([1], np.int64), "axes"),
        ],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), folder / "model.onnx"
    )
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {word: n for n, word in enumerate(WORDS)}, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps({"id2label": dict(enumerate(labels))} if labels else {}))


@pytest.mark.parametrize(
    ("labels", "votes", "unsure"),
    [
        (["contradiction", "entailment", "neutral"], [[0, 0, 0], [0, 9, 0], [9, 0, 0]], 1 / 3),
        (["ENTAILMENT", "not_entailment"], [[0, 0], [9, 0], [0, 9]], 1 / 2),
    ],
)
def test_the_probability_is_that_of_the_label_which_the_config_calls_entailment(tmp_path, labels, votes, unsure):
    save_model(tmp_path / "model", labels, votes)
    entailment = load_entailment("model", tmp_path)
    pairs = [("yes", "well"), ("well", "no"), ("well", "well"), ("well " * 2000, "yes")]
    assert entailment(pairs) == pytest.approx([1, 0, unsure, 1], abs=0.001)
    assert entailment([]) == []


@pytest.mark.parametrize(("labels", "found"), [(["negative", "positive"], "negative, positive"), (None, "none")])
def test_a_model_with_no_entailment_label_is_refused(tmp_path, labels, found):
    save_model(tmp_path / "model", labels, np.zeros((3, 2)))
    with pytest.raises(StepError, match=f"model is not an entailment model: .* has {found}$"):
        load_entailment("model", tmp_path)


@pytest.mark.parametrize(("shape", "why"), [((3, 5), "one score for each of its 2 labels"), ((1, 2), "model failed: ")])
def test_a_network_that_does_not_fit_its_files_is_a_step_error(tmp_path, shape, why):
    save_model(tmp_path / "model", ["entailment", "neutral"], np.zeros(shape))
    with pytest.raises(StepError, match=why):
        load_entailment("model", tmp_path)([("yes", "no")])
