"""The scenario player, on a few scenarios of our own."""

import json

from tests import settle_replay


def scenario(id, resources, *steps):
    """Each step names only the parts of the state that it changes."""
    state = {"emit": None, "values": dict.fromkeys(resources), "required": [], "settlements": [], "attempts": []}
    written = []
    for op, arguments, result, changes in steps:
        state = state | changes
        written.append({"op": op, **arguments, "result": result, "state": state})
    return {"id": id, "resources": resources, "steps": written}


LATE = scenario(
    "a late result",
    {"a": ["x"]},
    ("receive", {"input": {"x": 1}}, 0, {"required": ["a"]}),
    ("run", {"resource": "a", "rev": 0}, {"attempt": 0, "input": [1]}, {"attempts": ["running"]}),
    ("settle", {"rev": 0}, 0, {"settlements": ["pending"]}),
    ("receive", {"input": {"x": 2}}, 1, {"attempts": ["cancelling"], "settlements": ["superseded:1"]}),
    ("finish", {"attempt": 0, "value": 5}, None, {"attempts": ["superseded:1"]}),
    ("run", {"resource": "a", "rev": -1}, "foreign-revision", {}),
)
FAILURE = scenario(
    "a failure",
    {"a": ["x"], "b": ["a"]},
    ("receive", {"input": {"x": 1}}, 0, {"required": ["a", "b"]}),
    ("run", {"resource": "b", "rev": 0}, {"attempt": 0, "input": [None]}, {"attempts": ["running"]}),
    ("fail", {"attempt": 0}, None, {"attempts": ["failed"]}),
    ("settle", {"rev": 0}, 0, {"settlements": ["failed:0"]}),
    ("dispose", {}, None, {}),
    ("restore", {}, "disposed", {}),
)
RESTORE = scenario(
    "a restore",
    {},
    ("receive", {"input": {}}, 0, {}),
    ("require", {"rev": 0}, 0, {}),
    ("associate", {"rev": 0, "required": True}, 0, {}),
    ("restore", {}, {"obligations": 1, "slots": 1}, {}),
    ("settle", {"rev": 0}, 0, {"settlements": ["pending"]}),
    ("claim", {"slot": 0}, 0, {}),
    ("submit", {"execution": 0, "value": 7}, "committed", {"emit": 7}),
    ("satisfy", {"obligation": 0}, None, {"settlements": ["settled"]}),
)


def play(tmp_path, capsys, *scenarios):
    path = tmp_path / "scenarios.jsonl"
    path.write_text("\n".join(map(json.dumps, scenarios)))
    return settle_replay.main(path), capsys.readouterr().out.splitlines()


def test_true_scenarios_agree(tmp_path, capsys):
    assert play(tmp_path, capsys, LATE, FAILURE, RESTORE) == (0, ["3 of 3 agree"])


def test_a_false_one_is_reported_with_its_step(tmp_path, capsys):
    false = scenario("false", {}, ("receive", {"input": {}}, 0, {"emit": 7}))
    complaint = "false, step 0, {'op': 'receive', 'input': {}}: emit is None, not 7"
    assert play(tmp_path, capsys, LATE, false) == (1, [complaint, "1 of 2 agree"])


def test_a_step_that_raises_costs_only_its_own_scenario(tmp_path, capsys):
    status, printed = play(tmp_path, capsys, scenario("broken", {}, ("satisfy", {"obligation": 0}, None, {})), LATE)
    assert (status, printed[-1]) == (1, "1 of 2 agree")
    assert "raised IndexError" in printed[0]


def test_an_empty_or_missing_file_is_no_agreement(tmp_path, capsys):
    assert play(tmp_path, capsys) == (f"{tmp_path / 'scenarios.jsonl'} holds no scenarios", [])
    assert settle_replay.main(tmp_path / "missing").startswith("cannot read")
