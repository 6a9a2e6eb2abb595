"""The gate and grouping as the nodes call them, with a real model."""

from types import SimpleNamespace

import numpy as np
import pytest

from activities.edition.nodes.subject import judge_subject
from activities.models.local import Embedder
from briefing.policy import Policy
from tests.briefing.editorial import reports as r

MODEL = "Xenova/all-MiniLM-L6-v2"
ARTICLES = r.day(bridge=r.BRIDGE, comet=r.COMET, bakery=r.BAKERY)
EVENTS = [r.event(name) for name in ("bridge", "comet", "bakery")]


@pytest.fixture
def node(tmp_path):
    gaps = []
    return SimpleNamespace(home=tmp_path, gaps=gaps, vectors=None)


def policy(model, **keys):
    return Policy(sources=["https://gazette.example/feed"], local_models={"embeddings": model}, **keys)


def test_a_text_has_the_same_vector_whatever_it_is_batched_with(tmp_path):
    embed = Embedder(MODEL, tmp_path)
    together = embed(["word " * 5000, r.COMET[0], ""])
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert np.allclose(together[1], embed([r.COMET[0]])[0], atol=1e-4)


async def test_the_model_finds_a_subject_in_other_words(node):
    about = "Contaminated bread withdrawn from sale"
    assert (await judge_subject(node, policy(None, about=about), EVENTS, ARTICLES)).kept == ()
    (kept,) = (await judge_subject(node, policy(MODEL, about=about), EVENTS, ARTICLES)).kept
    assert kept.id == "bakery"
    assert "0.00 by words" in kept.why_relevant
    assert node.gaps == []
