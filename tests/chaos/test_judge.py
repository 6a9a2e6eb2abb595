"""The judge catches each kind of violation, and lets pass what the promise allows."""

import json
from datetime import date

import pytest

from tests.chaos.judge import Fate, Offence, fates, violations
from tests.chaos.plans import BASELINE, DATABASES, SITES, Fault, deal
from tests.chaos.product.evidence import NOTHING, Approval, Arrival, Dossier, Question
from tests.chaos.product.sites import FolderReader, Receiver
from tests.chaos.summary import failures, tally

LATER = 100


def dossier(approved, arrived, site="plain", asked=(), **facts):
    """The nth approval is given at time n, and arrivals are (text, version) or (text, version, time)."""
    return Dossier(
        "e0000",
        {site: [Arrival(*(*arrival, LATER)[:3]) for arrival in arrived]},
        [Approval(text, at) for at, text in enumerate(approved, 1)],
        asked={Question(site, version): at for version, at in asked},
        waiting={Question(site, version) for version, _ in asked},
        **facts,
    )


def offences(*args, **facts):
    return [violation.offence for violation in violations(dossier(*args, **facts))]


@pytest.mark.parametrize(
    ("approved", "arrived"),
    [
        (["a"], [("a", 1)]),
        (["a", "b"], [("a", 1), ("b", 2)]),
        (["a", "b"], [("b", 2)]),
        (["a", "b", "a"], [("a", 1), ("b", 2), ("a", 3)]),
        (["a", "b", "a"], [("b", 2), ("a", 3)]),
        (["a", NOTHING], [("a", 1), (NOTHING, 2)]),
        (["a", NOTHING], []),
    ],
)
def test_approvals_that_arrive_once_and_in_order_or_are_skipped_pass(approved, arrived):
    assert offences(approved, arrived) == []


@pytest.mark.parametrize(
    ("approved", "arrived"),
    [
        (["a"], [("a", 1), ("a", 1)]),
        (["a"], [("a", 1), ("a", 2)]),
        (["a", "b", "a"], [("a", 1), ("a", 1)]),
    ],
)
def test_a_second_arrival_is_a_duplicate_whatever_it_is_numbered(approved, arrived):
    assert offences(approved, arrived) == [Offence.DUPLICATE]


def test_text_that_the_editor_never_approved_is_caught_even_if_it_is_replaced():
    assert offences(["b"], [("a", 1), ("b", 2)]) == [Offence.UNAPPROVED]


def test_text_that_arrived_before_its_approval_is_unapproved():
    assert offences(["a"], [("a", 1, 0.5)]) == [Offence.UNAPPROVED]


@pytest.mark.parametrize("number_of_the_old", [1, 3])
def test_an_old_version_over_a_new_one_is_caught_whatever_it_is_numbered(number_of_the_old):
    assert offences(["a", "b"], [("b", 2), ("a", number_of_the_old)]) == [Offence.OLD_OVER_NEW, Offence.LOST]


@pytest.mark.parametrize("newest", ["b", NOTHING])
def test_the_newest_approval_is_lost_unless_it_arrived_or_a_person_is_asked(newest):
    assert offences(["a", newest], [("a", 1)]) == [Offence.LOST]
    assert fates(dossier(["a", newest], [], asked=[(1, LATER)]), "plain")[0] is Fate.SUPERSEDED
    assert fates(dossier(["a", newest], [("a", 1)], asked=[(2, LATER)]), "plain") == [Fate.ARRIVED, Fate.WAITING]


def test_a_question_about_another_site_or_one_that_has_closed_excuses_nothing():
    unexplained = dossier(["a"], [], asked=[(1, LATER)])
    unexplained.waiting = {Question("keyed", 1)}
    assert [violation.offence for violation in violations(unexplained)] == [Offence.LOST]


@pytest.mark.parametrize(
    ("site", "asked_at", "needless"),
    [("plain", 1.5, False), ("keyed", 1.5, True), ("keyed", 2.5, False), ("fenced", 2.5, True), ("folder", 2.5, True)],
)
def test_only_a_plain_site_or_a_superseded_keyed_one_may_ask(site, asked_at, needless):
    found = offences(["a", "b"], [("b", 2)], site, asked=[(1, asked_at)])
    assert found == [Offence.NEEDLESS_QUESTION] * needless


def test_an_edition_that_never_reached_its_editor_is_not_a_pass():
    assert offences([], [], stalled="no draft came") == [Offence.STALLED]


@pytest.mark.parametrize(("guarantee", "shown"), [("plain", [2, 2, 1]), ("keyed", [2, 1]), ("fenced", [2])])
def test_a_site_gives_its_guarantee_and_no_more(guarantee, shown):
    site = Receiver(guarantee)
    for version in (2, 2, 1):
        site.take(f"key {version}", {"version": version, "topics": []})
    assert [arrival.version for arrival in site.arrivals] == shown


def test_a_folder_has_not_got_a_version_until_its_page_shows_that_and_nothing_older(tmp_path):
    folder = FolderReader(tmp_path, date(2026, 3, 2))
    for version, text in enumerate(["first", "second"], 1):
        topics = [{"sentences": [{"text": text}]}]
        folder.record.write_text(json.dumps({"version": version, "briefing": {"topics": topics}}))
        folder.read()
        folder.read()
    assert [arrival.version for arrival in folder.arrivals] == [1, 2]
    for page, agrees in ("first", False), ("first second", False), ("second", True):
        folder.page.write_text(page)
        assert (folder.disagreement() is None) is agrees
    assert offences(["a"], [("a", 1)], "folder", half_written={"folder": "no page"}) == [Offence.LOST]


def run_failures(*, copies=1, baseline_copies=2, struck_by=frozenset({Fault.KILL}), kills=20, crashes=0):
    def trial(copies, crashes):
        edition = dossier(["a"], [("a", 1)] * copies, struck_by=struck_by)
        edition.arrivals |= {site: [Arrival("a", 1, LATER)] for site in SITES if site != "plain"}
        return tally([edition], {Fault.KILL: kills}, crashes)

    return failures({"sqlite": trial(copies, crashes), BASELINE: trial(baseline_copies, 0)}, 1, [Fault.KILL], 20)


@pytest.mark.parametrize(
    ("flaw", "reason"),
    [
        ({"copies": 2}, "duplicate in edition e0000 on sqlite, at plain"),
        ({"baseline_copies": 1}, "the baseline did not duplicate"),
        ({"struck_by": set()}, "only 0 editions of 1 were struck"),
        ({"kills": 19}, "kill fired 19 times"),
        ({"crashes": 1}, "ended without being killed"),
    ],
)
def test_a_run_fails_for_each_flaw_alone(flaw, reason):
    assert run_failures() == []
    (given,) = run_failures(**flaw)
    assert reason in given


def test_a_seed_decides_the_plans_and_a_full_run_aims_every_fault_at_each_webhook_on_each_database():
    def plans(seed):
        return [deal(seed, number, DATABASES, list(Fault)) for number in range(500)]

    assert plans(1) == plans(1)
    assert [plan.faults for plan in plans(1)] != [plan.faults for plan in plans(2)]
    aimed = {(fault, site, plan.database) for plan in plans(1) for fault, site in plan.faults.items()}
    assert aimed >= {(fault, site, name) for fault in Fault for site in SITES[:3] for name in DATABASES}
    assert {(Fault.FREEZE_BEFORE_REQUEST, "folder", name) for name in DATABASES} <= aimed
