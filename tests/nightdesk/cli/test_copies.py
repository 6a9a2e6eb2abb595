"""A copied workspace publishes nothing until a person says which it is."""

import shlex
import shutil

import pytest

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def copy(embedded, policy, tmp_path_factory):
    """Made while a draft was waiting."""
    policy.set(targets=[policy.hook])
    embedded("users", "add", "kim", "--role", "reviewer", "--domain", "coast")
    embedded("tokens", "create", "kim")
    embedded("run", "coast")
    return shutil.copytree(embedded.home, tmp_path_factory.mktemp("elsewhere") / "copy")


def approve(shell, edition, status=0):
    return shell("review", edition, "approve", "--token", shell.json("show", edition)["review"]["token"], status=status)


def test_a_copy_sends_no_second_version_1(embedded, copy, hook, edition, today, monkeypatch):
    approve(embedded, edition)
    monkeypatch.setenv("NIGHTDESK_HOME", str(copy))

    assert "is a copy" in approve(embedded, edition, status=3).output
    assert "--moved" in embedded("reconcile", status=3).stderr
    said = embedded("reconcile", "--copied").stdout
    assert (embedded.json("tokens", "list"), embedded.json("users", "list")[0]["roles"]) == ([], {})
    embedded(*next(shlex.split(line)[1:] for line in said.splitlines() if "users grant" in line))
    embedded("reconcile", "--moved", status=3)
    assert "hold is lifted" in embedded("reconcile", "--copied", "coast", "--target", "hook", "--has", today).stdout

    assert embedded.json("users", "list")[0]["roles"] == {"coast": "reviewer"}
    assert (embedded.json("run", "coast")["review"], [each["version"] for each in hook.received]) == (None, [1])


@pytest.mark.thorough
def test_a_copy_that_was_a_move_goes_on_with_all_that_it_had(embedded, copy, hook, edition, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_HOME", str(copy))
    embedded("reconcile", "--moved", "--copied", status=2)
    embedded("reconcile", "--moved")
    approve(embedded, edition)
    assert (len(hook.received), "token" in [each["kind"] for each in embedded.json("tokens", "list")]) == (1, True)
