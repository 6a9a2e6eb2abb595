"""A domain with an embedding model, from its first run on."""

import json
import subprocess
from datetime import timedelta

import pytest
from sqlalchemy import delete, func, select

from activities.models.networks import Network
from briefing.policy.models import USUAL_EMBEDDINGS
from store.vectors import vectors
from store.workspace import Workspace
from tests.support.hub import NAME
from tests.support.terminal import Terminal
from tests.workflows.newsroom import on_sqlite


@pytest.fixture
def policy(policy):
    policy.set(about="Tidal power, batteries and the power grid", local_models={"embeddings": NAME})
    return policy


def kept(database):
    with database.reading() as tx:
        return tx.db.scalar(select(func.count()).select_from(vectors))


def lacks(run):
    return [gap["detail"] for gap in run["gaps"] if gap["kind"] == "local_model"]


def test_init_turns_meaning_on_and_its_commented_keys_are_valid(shell):
    shell("init", "harbour", "--source", "https://example.org/feed.xml", "--as-given")
    file = Workspace().policy_file("harbour")
    text = file.read_text()
    for commented in ("tagline:", "examples:", "  - https://example.org/2026", "  - The grid"):
        text = text.replace(f"# {commented}", commented)
    file.write_text(text)
    written = Workspace().read_policy("harbour")
    assert (written.local_models.embeddings, len(written.examples)) == (USUAL_EMBEDDINGS, 2)
    assert written.tagline


@pytest.mark.thorough
def test_nothing_is_fetched_or_embedded_twice_and_a_replay_stores_nothing(embedded, database, hub, today, monkeypatch):
    first = embedded("run", "coast", "--json")
    run = json.loads(first.stdout)
    assert (lacks(run), NAME in first.stderr, kept(database) > 0) == ([], False, True)

    hub.requests.clear()
    with monkeypatch.context() as patch:
        patch.setattr(Network, "run", lambda *_: 1 / 0)
        embedded("cancel", run["run_id"])
        # Another date has the same articles, and none of this edition's results.
        again = embedded.json("run", "coast", "--date", today + timedelta(days=1))
    assert (lacks(again), again["topics"] != [], hub.requests) == ([], True, [])

    with database.writing() as tx:
        tx.db.execute(delete(vectors))
    embedded("replay", run["run_id"])
    assert kept(database) == 0


@on_sqlite
@pytest.mark.thorough
def test_a_model_that_cannot_be_had_is_asked_for_once_and_is_one_gap(embedded, hub):
    hub.trouble = 403
    run = embedded.json("run", "coast")
    cause = f"the local model {NAME} could not be loaded: the model hub answered with status 403"
    assert (lacks(run), run["topics"] != []) == ([f"Words alone decided, as {cause}"], True)
    assert hub.hits.total() == 1

    def examined(status):
        return next(each for each in embedded.json("doctor", status=status) if each["part"] == "models")

    assert examined(status=1)["detail"] == cause
    hub.trouble = None
    assert examined(status=0)["detail"] == "it loads and runs"
    assert lacks(embedded.json("revise", run["run_id"], "--drop-url", run["topics"][-1]["sources"][0]["url"])) == []


def sees_the_bar(shell, hub):
    hub.trouble = "stalls"
    with Terminal() as terminal:
        command = shell.spawn("starter.py", "run", "coast", "--json", **terminal.streams | {"stdout": subprocess.PIPE})
        seen = terminal.read_until("0.5/1.3 MB")
        hub.released.set()
        terminal.read_until("review_gate")
        assert lacks(json.loads(command.communicate()[0])) == []
    return f"Fetching the model {NAME}" in seen and "model.safetensors ━" in seen


@on_sqlite
@pytest.mark.thorough
def test_the_person_at_the_terminal_sees_the_download(embedded, hub):
    assert sees_the_bar(embedded, hub)


@pytest.mark.thorough
@on_sqlite
def test_they_see_it_too_when_another_process_is_the_worker(client, hub):
    client.spawn("worker.py")
    assert sees_the_bar(client, hub)
    client.said(f"(fetched the model {NAME})")


@on_sqlite
@pytest.mark.thorough
def test_an_edit_does_not_redraft_by_meaning_what_words_alone_chose(embedded, hub):
    hub.trouble = 403
    before = embedded.json("run", "coast")
    hub.trouble = None
    embedded("doctor")
    token = before["review"]["token"]
    after = embedded.json("review", before["run_id"], "edit", f"--token={token}", "--topic", "1", "--title", "Tides")
    assert [topic["urls"] for topic in after["topics"]] == [topic["urls"] for topic in before["topics"]]
    assert after["gaps"] == before["gaps"]
