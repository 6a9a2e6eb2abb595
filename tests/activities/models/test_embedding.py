"""The embedder: with a tiny network for its wiring, and with real ones for its numbers."""

import json
import shutil
from concurrent.futures import CancelledError
from threading import Event

import numpy as np
import pytest
from sqlalchemy import func, select
from threadpoolctl import threadpool_info, threadpool_limits

from activities.models import model_files
from activities.models.local import Embedder
from activities.models.networks import Network
from briefing.failure import StepError
from briefing.policy.models import USUAL_EMBEDDINGS
from store.vectors import VectorStore, vectors
from tests.support.hub import WIDTH, save_bert

TEXTS = ["The ferry is late.", "A comet was seen from the harbour on three nights running.", "", "渡輪誤點了。"]


@pytest.fixture
def folder(tmp_path):
    return save_bert(tmp_path / "model")


@pytest.fixture
def embedded(monkeypatch):
    """Each text that a network is given."""
    texts, run = [], Network.run
    monkeypatch.setattr(Network, "run", lambda network, batch: texts.extend(batch) or run(network, batch))
    return texts


def write(file, value):
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(value))


def test_a_text_has_the_same_vector_whatever_it_is_batched_with(folder):
    texts = [*TEXTS, "word " * 5000, "half a pair \ud83d and a \0"]
    together = Embedder("model", folder.parent)(texts)
    alone = [Embedder("model", folder.parent)([text])[0] for text in texts]
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert np.allclose(together, alone, atol=1e-6)
    assert not np.allclose(together[0], together[1], atol=1e-3)
    assert Embedder("model", folder.parent)([]).shape == (0, WIDTH)


def test_it_reads_as_many_tokens_as_the_model_was_trained_on(folder):
    def tells_apart(letters_in_common):
        first, second = Embedder("model", folder.parent)(["a " * letters_in_common + last for last in "yz"])
        return not np.allclose(first, second, atol=1e-6)

    assert (tells_apart(126), tells_apart(127)) == (True, False)
    write(folder / "sentence_bert_config.json", {"max_seq_length": 10})
    assert (tells_apart(8), tells_apart(9)) == (True, False)


def test_it_pools_as_the_model_says(folder):
    (tokens,) = Network(model_files.ModelFiles(folder), "model.safetensors", "embeddings").run(TEXTS[:1])
    for mode, wanted in {"mean_tokens": tokens.mean(axis=0), "cls_token": tokens[0]}.items():
        write(folder / "1_Pooling/config.json", {f"pooling_mode_{mode}": True})
        assert np.allclose(Embedder("model", folder.parent)(TEXTS[:1]), wanted / np.linalg.norm(wanted))


def test_weights_may_be_halved_or_saved_with_a_head(folder, tmp_path):
    save_bert(tmp_path / "other", prefix="bert.", dtype=np.float16)
    assert np.allclose(Embedder("other", tmp_path)(TEXTS), Embedder("model", tmp_path)(TEXTS), atol=0.01)


def test_blas_is_held_to_one_thread(folder):
    with threadpool_limits(2, "blas"):
        Embedder("model", folder.parent)
        assert {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"} <= {1}


def test_a_model_with_both_kinds_of_weights_needs_no_runtime(folder, monkeypatch):
    monkeypatch.setattr(model_files, "find_spec", lambda _: None)
    (folder / "model.onnx").touch()
    assert Embedder("model", folder.parent)(TEXTS).shape == (len(TEXTS), WIDTH)
    save_bert(folder, model_type="mpnet")
    with pytest.raises(StepError, match=r"onnxruntime is missing: .* nightdesk\[local-models\]"):
        Embedder("model", folder.parent)


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda at: save_bert(at, model_type="mpnet"), "only plain BERT .* it has model_type: mpnet$"),
        (lambda at: save_bert(at, hidden_act="relu"), "it has hidden_act: relu$"),
        (lambda at: write(at / "modules.json", [{"type": "models.Dense"}]), "it has models.Dense$"),
        (lambda at: write(at / "1_Pooling/config.json", {"pooling_mode_max_tokens": True}), "pooling_mode_max_tokens"),
        (lambda at: (at / "model.safetensors").rename(at / "pytorch_model.bin"), "neither model.safetensors nor"),
        (lambda at: (at / "tokenizer.json").unlink(), "it has no tokenizer.json"),
        (lambda at: (at / "config.json").write_text("{"), "its config.json is damaged"),
        (lambda at: (at / "model.safetensors").write_bytes(b"cut short"), "could not be loaded: .*header"),
        (lambda at: save_bert(at, dtype=np.int8), "no direction"),
        (shutil.rmtree, "it is neither a folder nor a name that the model hub could have"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused_with_the_cause(folder, spoil, why):
    spoil(folder)
    with pytest.raises(StepError, match=why):
        Embedder(str(folder), folder.parent)(TEXTS)


def test_a_text_is_embedded_once_and_comes_back_from_the_store_bit_for_bit(folder, database, embedded):
    embed = Embedder("model", folder.parent, VectorStore(database))
    fresh = embed(TEXTS * 2)
    assert np.array_equal(embed(TEXTS * 2), fresh)
    # The name is not what it is kept under.
    shutil.copytree(folder, folder.with_name("copy"))
    assert np.array_equal(Embedder("copy", folder.parent, VectorStore(database))(TEXTS * 2), fresh)
    assert sorted(embedded) == sorted(TEXTS)


def test_other_weights_under_the_same_name_get_vectors_of_their_own(folder, database):
    before = Embedder("model", folder.parent, VectorStore(database))(TEXTS)
    save_bert(folder, seed=1)
    assert not np.allclose(Embedder("model", folder.parent, VectorStore(database))(TEXTS), before, atol=0.01)


def test_work_that_is_stopped_ends_soon_and_keeps_its_whole_batches(folder, database, embedded):
    class StopsPartWay(Event):
        def is_set(self):
            return len(embedded) >= 100

    texts = [f"{'a' * (number // 20)} {'b' * (number % 20)}" for number in range(200)]
    with pytest.raises(CancelledError):
        Embedder("model", folder.parent, VectorStore(database), StopsPartWay())(texts)
    with database.reading() as tx:
        assert tx.db.scalar(select(func.count()).select_from(vectors)) == 64
    assert 100 <= len(embedded) < 128


@pytest.mark.thorough
def test_the_numbers_are_those_that_onnxruntime_gives_for_the_same_model(tmp_path):
    pytest.importorskip("onnxruntime", reason="the lock has it only for Linux")
    texts = [*TEXTS, "The council voted to rebuild the north pier, at a cost of 4.2 million. " * 6]
    ours = Embedder("sentence-transformers/all-MiniLM-L6-v2", tmp_path)(texts)
    assert np.allclose(ours, Embedder("Xenova/all-MiniLM-L6-v2", tmp_path)(texts), atol=5e-4)


@pytest.mark.thorough
def test_the_usual_model_matches_by_meaning_across_languages(tmp_path):
    embed = Embedder(USUAL_EMBEDDINGS, tmp_path)
    english = embed(
        ["The bridge is closed for repairs.", "Bakers recall contaminated bread.", "Astronomers found a new comet."]
    )
    chinese = embed(["這座橋因維修而關閉。", "麵包店回收受污染的麵包。", "天文學家發現一顆新彗星。"])
    assert np.array_equal(english @ chinese.T > 0.6, np.eye(3))
