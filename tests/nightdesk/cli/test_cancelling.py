import pytest

from tests.workflows.newsroom import on_sqlite


@pytest.mark.thorough
@on_sqlite
def test_cancel_waits_for_what_the_correction_was_holding_back(embedded, policy, hook, edition):
    policy.set(review={"mode": "optional"}, targets=[{"id": "hook", "kind": "webhook", "url": hook.url}])
    hook.faults = ["lose the reply"]
    (doubt,) = embedded.json("run", "coast")["effects"]
    embedded("revise", edition, "--reopen", "--no-wait")
    embedded("effects", "resolve", doubt["key"], "resend", "--no-wait")
    assert "goes on with `nightdesk up`." in embedded("cancel", edition, "--no-wait").stderr
    assert len(hook.received) == 1
    assert [each["status"] for each in embedded.json("cancel", edition)["effects"]] == ["COMMITTED"]
