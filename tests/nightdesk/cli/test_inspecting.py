"""`graph` and `replay` as a person types them."""

import re

import pytest

from tests.workflows.newsroom import on_sqlite


def test_the_graph_and_a_scripts_calls_need_no_database(shell, monkeypatch):
    drawn = shell("graph").stdout
    assert (drawn.splitlines()[0], shell.json("graph")["mermaid"]) == ("flowchart TB", drawn.rstrip("\n"))
    monkeypatch.setenv("NIGHTDESK_WORKFLOWS", "tests.kernel.bindery")
    for name in ("book", "book@1"):
        assert shell.json("graph", "--script", name)["boxes"][-1]["lines"][0] == "publish ship"
    assert "book@1, cover@1" in shell("graph", "--script", "book@2", status=2).stderr
    assert "not both" in shell("graph", "a-run", "--script", "book", status=2).stderr
    assert "no such run" in shell("graph", "a-run", status=2).stderr
    assert "can start at run_init, " in shell("replay", "a-2026-03-02", "--from", "rank", status=2).stderr
    assert "never replayed" in shell("replay", "a-2026-03-02", "--from", "publish", status=2).stderr
    assert list(shell.home.iterdir()) == []


def test_a_scripts_declared_phases_are_drawn_as_a_chain(shell, monkeypatch):
    (shell.home / "outlined.py").write_text(
        "from nightdesk.kernel import workflow\n"
        "@workflow('outlined', version=1, phases=['fold', 'sew'])\n"
        "async def outlined(run): ...\n"
    )
    monkeypatch.setenv("NIGHTDESK_WORKFLOWS", f"{shell.home / 'outlined.py'},tests.kernel.bindery")
    drawn = shell.json("graph", "--script", "outlined", "--phases")
    assert [box["lines"] for box in drawn["boxes"]] == [["outlined@1"], ["fold"], ["sew"]]
    assert re.findall(r"n\d --> n\d", drawn["mermaid"]) == ["n1 --> n2", "n2 --> n3"]
    assert "declares no phases" in shell("graph", "--script", "book", "--phases", status=2).stderr
    assert "goes with --script" in shell("graph", "--phases", status=2).stderr


@on_sqlite
@pytest.mark.thorough
def test_a_published_edition_is_drawn_and_replayed_with_no_server(embedded, edition, policy, hook, monkeypatch):
    policy.set(review={"mode": "optional"})
    assert embedded.json("run", "coast")["status"] == "COMPLETED"
    monkeypatch.setenv("NIGHTDESK_TEMPORAL_CLI", str(embedded.home / "no-such-program"))
    assert "waived by policy" in embedded("graph", edition).stdout
    assert "no such run" in embedded("graph", f"{edition}.2", status=2).stderr
    assert "from rank_candidates: no difference" in embedded("replay", edition, "--from", "rank_candidates").stdout
    policy.set(topics=2)
    words = ("replay", edition, "--from", "rank_candidates", "--current-policy")
    shown, report = embedded(*words).stdout, embedded.json(*words)
    assert "the first difference is at rank_candidates" in shown
    assert report["differences"][0] in shown
    assert (report["same"], report["checkpoint_id"], len(hook.received)) == (False, f"{edition}.1/8", 1)
