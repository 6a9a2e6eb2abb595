"""Each check of the conformance suite catches a target that breaks its promise, and passes one that keeps it."""

import inspect

import pytest

from nightdesk.targets.conformance import Conformance, Receiver, Trial
from tests.activities.targets import faulty

CHECKS = {name: check for name, check in vars(Conformance).items() if name.startswith("test_")}
CAUGHT_BY = [
    ("drops everything", "a_receipt_means"),
    ("names parts at random", "a_long_edition"),
    ("truncates", "a_long_edition"),
    ("checks by sending", "a_check"),
    ("ignores corrections", "a_correction"),
    ("ignores withdrawals", "a_withdrawal"),
    ("shows only topics", "the_editors_own"),
    ("ignores withdrawals", "the_editors_own"),
    ("refuses repeats", "a_repeat"),
    ("adds a page each time", "a_repeat"),
    ("adds a page each time", "a_withdrawal"),
    ("adds a page each time", "racing_repeats"),
    ("has no fence", "a_lower_version"),
    ("keeps no tombstone", "a_tombstone"),
    ("compares, then writes", "the_highest_of_racing"),
    ("finds any version", "a_look_up"),
    ("keeps no tombstone", "holdings"),
    ("lists while unreachable", "holdings"),
    ("hides failure", "an_unreachable"),
    ("takes silence for refusal", "a_lost_reply"),
    ("does not escape", "hostile_text"),
    ("shows its secret", "no_secret"),
    ("logs its secret", "no_secret"),
]


@pytest.fixture
def run(install, tmp_path, caplog, monkeypatch):
    install("faulty", faulty="tests.activities.targets.faulty:Faulty")

    def run(fault, start):
        monkeypatch.setattr(faulty, "board", board := faulty.Board())
        receiver = Receiver(
            settings={"kind": "faulty", "guarantee": "fenced", "fault": fault},
            unreachable={"reachable": False},
            read=board.pages.values,
            interprets={"html": board.pages.values},
            lose_replies=lambda: setattr(board, "answers", False),
            secrets=[faulty.SECRET],
        )
        (check,) = (check for name, check in CHECKS.items() if name.startswith(f"test_{start}"))
        extra = [caplog] if "caplog" in inspect.signature(check).parameters else []
        check(Conformance(), Trial(receiver, tmp_path), *extra)

    return run


@pytest.mark.parametrize(("fault", "check"), CAUGHT_BY)
def test_a_fault_fails_a_check_that_passes_without_it(run, fault, check):
    run("none", check)
    with pytest.raises(AssertionError):
        run(fault, check)


def test_every_check_is_seen_to_fail():
    assert [name for name in CHECKS if not any(name.startswith(f"test_{start}") for _, start in CAUGHT_BY)] == []
