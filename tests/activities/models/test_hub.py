"""Fetching a model from a hub on loopback, which may be in any state."""

from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

from activities.models import downloads
from activities.models.hub import forget_failures
from activities.models.local import Embedder
from briefing.failure import StepError
from tests.support.hub import NAME, save_bert


@pytest.fixture
def watch(monkeypatch):
    return lambda watcher: monkeypatch.setattr(downloads, "watchers", [watcher])


def test_a_model_is_fetched_once_with_none_of_its_pickles_or_code(hub, tmp_path, watch):
    for other in ("pytorch_model.bin", "modeling.py", "model.onnx"):
        (hub.folder / other).write_text("unwanted")
    watch((seen := []).append)
    with ThreadPoolExecutor() as threads:
        fetched = list(threads.map(lambda _: Embedder(NAME, tmp_path)(["ferry"]), range(3)))
    assert np.allclose(fetched, Embedder(str(hub.folder), tmp_path)(["ferry"]))
    assert hub.sent == ["config.json", "tokenizer.json", "model.safetensors"]
    size = (hub.folder / "model.safetensors").stat().st_size
    assert (0 < seen[-3].done < size, seen[-2].done, seen[-2].total, seen[-1]) == (True, size, size, None)

    hub.requests.clear()
    Embedder(NAME, tmp_path)
    assert hub.requests == []


def test_the_weights_of_a_model_that_cannot_be_run_are_not_fetched(hub, tmp_path):
    save_bert(hub.folder, model_type="mpnet")
    with pytest.raises(StepError, match="it has model_type: mpnet"):
        Embedder(NAME, tmp_path)
    assert hub.sent == ["config.json"]


def test_a_refusal_stands_for_a_while(hub, tmp_path):
    hub.trouble = 403
    for _ in range(2):
        with pytest.raises(StepError, match="the model hub answered with status 403"):
            Embedder(NAME, tmp_path)
        hub.trouble = None
    forget_failures()
    assert Embedder(NAME, tmp_path)(["ferry"]).any()


def test_a_hub_that_is_down_is_named_as_the_cause(hub, tmp_path):
    hub.__exit__()
    with pytest.raises(StepError, match=r"it could not be fetched: .*refused"):
        Embedder(NAME, tmp_path)


def test_a_hub_that_never_answers_is_given_up(hub, tmp_path, monkeypatch):
    hub.trouble = "silent"
    monkeypatch.setattr("activities.models.hub.SECONDS_OF_SILENCE", 2)
    with pytest.raises(StepError, match="the model hub sent nothing for 2 s"):
        Embedder(NAME, tmp_path)


@pytest.mark.parametrize(("limit", "why"), [("SECONDS_OF_SILENCE", "sent nothing"), ("MOST_MINUTES", "took more than")])
def test_a_hub_that_stalls_part_way_is_given_up(hub, tmp_path, monkeypatch, watch, limit, why):
    def lose_patience(download):
        if download and download.file == "model.safetensors" and download.done:
            monkeypatch.setattr(f"activities.models.hub.{limit}", 0)

    hub.trouble = "stalls"
    watch(lose_patience)
    with pytest.raises(StepError, match=why):
        Embedder(NAME, tmp_path)


def test_a_stopped_download_leaves_no_part_behind_and_is_no_failure(hub, tmp_path, watch):
    hub.trouble, stop = "stalls", Event()
    watch(lambda now: now and now.file == "model.safetensors" and now.done and stop.set())
    with pytest.raises(CancelledError):
        Embedder(NAME, tmp_path, stop=stop)
    assert (list(hub.cache.rglob("*.incomplete")), downloads.current()) == ([], None)
    hub.released.set()
    assert Embedder(NAME, tmp_path)(["ferry"]).any()
