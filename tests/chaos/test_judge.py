"""The judge catches each kind of violation, and lets pass what the promise allows."""

import json
import subprocess
from dataclasses import replace
from datetime import date
from email.message import EmailMessage
from itertools import product

import pytest

from tests.chaos.judge import Fate, Offence, fates, violations
from tests.chaos.plans import AIMED_AT_A_SEND, BASELINE, DATABASES, TARGETS, WEBHOOKS, Dealer, Fault
from tests.chaos.product.evidence import NOTHING, Approval, Arrival, Dossier, Question, Send, Stop, text_of
from tests.chaos.product.sites import BRANCH, FolderReader, Mailbox, Receiver, Repository
from tests.chaos.summary import added, failures, tally

LATER = 100


def approval(text, **facts):
    return text if isinstance(text, Approval) else Approval(text, 0, **facts)


def dossier(approved, arrived, site="plain", asked=(), **facts):
    """The nth approval is given at time n, and arrivals are (text, version) or (text, version, time)."""
    return Dossier(
        "e0000",
        {site: [Arrival(*(*arrival, LATER)[:3]) for arrival in arrived]},
        [replace(each, at=at) for at, each in enumerate(map(approval, approved), 1)],
        asked={Question(site, version): at for version, at in asked},
        waiting={Question(site, version) for version, _ in asked},
        **facts,
    )


def offences(*args, others=None, **facts):
    """`others` has the arrivals at further sites."""
    case = dossier(*args, **facts)
    case.arrivals |= {site: [Arrival(*each) for each in arrived] for site, arrived in (others or {}).items()}
    return [violation.offence for violation in violations(case)]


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


@pytest.mark.parametrize(("arrived_at", "found"), [(49, [Offence.EARLY]), (50, [])])
def test_a_timed_approval_may_not_arrive_before_its_time(arrived_at, found):
    assert offences([approval("a", due=50)], [("a", 1, arrived_at)]) == found
    assert offences([approval("a", due=50)], []) == [Offence.LOST]


@pytest.mark.parametrize(
    ("sends", "found"),
    [
        ([], [Offence.VOID]),
        ([Send("plain", 1, 11)], [Offence.VOID]),
        ([Send("plain", 7, 9)], [Offence.VOID]),
        ([Send("keyed", 1, 9), Send("plain", 1, 11)], []),
    ],
)
def test_a_change_voids_an_approval_unless_a_send_of_it_had_begun_somewhere(sends, found):
    assert offences([approval("a", changed_at=10), "b"], [("a", 1, 12), ("b", 2)], sends=sends) == found


@pytest.mark.parametrize(
    ("sends", "arrived_at", "is_stopped"),
    [
        ([], 15, True),
        ([Send("plain", 1, 15)], 25, True),
        ([Send("keyed", 1, 9)], 15, True),
        ([Send("plain", 1, 9), Send("plain", 1, 14)], 15, True),
        ([Send("plain", 1, 9)], 15, False),
        ([Send("plain", 1, 21)], 22, False),
    ],
)
def test_no_send_may_begin_during_a_stop(sends, arrived_at, is_stopped):
    found = offences(["a"], [("a", 1, arrived_at)], sends=sends, stops=[Stop(10, 20)])
    assert found == [Offence.STOPPED] * is_stopped


def test_a_withdrawal_passes_a_pause_but_not_a_restores_hold_and_an_undo_passes_neither():
    def found(stop, **facts):
        return offences(["a", NOTHING], [("a", 1, 5), (NOTHING, 2, 15)], stops=[stop], **facts)

    assert found(Stop(10, 20)) == []
    assert found(Stop(10, 20, of_withdrawals=True)) == found(Stop(10, 20), is_script=True) == [Offence.STOPPED]


@pytest.mark.parametrize(
    ("withdrawn", "at_the_old", "at_the_new", "found"),
    [
        (False, [("a", 1)], [("b", 2)], []),
        (False, [], [("b", 2)], []),
        (False, [("a", 1), ("b", 2)], [("b", 2)], [Offence.WRONG_ADDRESS]),
        (False, [], [("a", 1), ("b", 2)], [Offence.WRONG_ADDRESS]),
        (False, [("a", 1)], [], [Offence.LOST]),
        (True, [("a", 1), (NOTHING, 3)], [("b", 2), (NOTHING, 3)], []),
        (True, [("a", 1)], [("b", 2), (NOTHING, 3)], [Offence.LOST]),
    ],
)
def test_text_goes_only_to_the_address_of_its_time_and_a_withdrawal_to_both(withdrawn, at_the_old, at_the_new, found):
    approved = [approval("a", not_for="plain-2"), approval("b", not_for="plain"), *[NOTHING] * withdrawn]
    assert offences(approved, at_the_old, others={"plain-2": [(*each, LATER) for each in at_the_new]}) == found


def test_a_restore_may_lose_an_approval_only_if_the_backup_lacks_it_and_no_site_has_it():
    approved = ["a", approval("b", forgotten=True)]
    assert offences(approved, [("a", 1)]) == []
    assert offences(approved, []) == [Offence.LOST]
    assert offences(approved, [("a", 1)], others={"keyed": [("b", 2, LATER)]}) == [Offence.LOST]
    assert offences(approved, [("b", 2), ("b", 3)]) == [Offence.DUPLICATE]


@pytest.mark.parametrize(
    ("site", "asked", "facts", "needless"),
    [
        ("git", (1, 5), {"restores": [1.5]}, False),
        ("git", (2, 5), {"restores": [1.5]}, True),
        ("git", (1, 5), {"restores": [6]}, True),
        ("keyed", (2, 5), {"clock_stepped": True}, False),
        ("fenced", (2, 5), {"clock_stepped": True}, True),
        ("fenced", (1, 5), {"is_script": True}, False),
        ("fenced", (2, 5), {"is_script": True}, True),
    ],
)
def test_a_restore_a_step_of_the_clock_and_an_undo_each_excuse_only_some_questions(site, asked, facts, needless):
    assert offences(["a", "b"], [("b", 2)], site, asked=[asked], **facts) == [Offence.NEEDLESS_QUESTION] * needless


@pytest.mark.parametrize(
    ("first", "second", "found"),
    [
        ([("a", 1, 3), (NOTHING, 2, 6)], [("a", 1, 4), (NOTHING, 2, 5)], []),
        ([("a", 1, 3), (NOTHING, 2, 5)], [("a", 1, 4), (NOTHING, 2, 6)], [Offence.WRONG_UNDO]),
        ([("a", 1, 3), (NOTHING, 2, 6)], [(NOTHING, 2, 5)], [Offence.WRONG_UNDO]),
        ([("a", 1, 3), (NOTHING, 2, 5), (NOTHING, 2, 6)], [], [Offence.DUPLICATE]),
        ([("a", 1, 3)], [("a", 1, 4), (NOTHING, 2, 5)], [Offence.LOST]),
    ],
)
def test_a_script_undoes_all_that_arrived_and_nothing_else_once_and_newest_first(first, second, found):
    assert offences(["a", NOTHING], first, others={"keyed": second}, is_script=True) == found


def test_a_doubt_holds_up_a_scripts_other_sends_but_not_an_editions():
    facts = {"asked": [(1, LATER)], "others": {"keyed": []}}
    assert offences(["a"], [], is_script=True, **facts) == []
    assert offences(["a"], [], **facts) == [Offence.LOST]


@pytest.mark.parametrize(
    ("bodies", "found"),
    [
        (["Tide\nIt turned. It rose.\n— The Ledger <http://ledger.invalid>"], []),
        (["Tide\nIt turned. It rose."] * 2, [Offence.DUPLICATE]),
        (["Tide\nIt turned. It fell."], [Offence.UNAPPROVED, Offence.LOST]),
        (["Tide\nIt turned. It rose.\n\nWind\nIt blew."], [Offence.UNAPPROVED, Offence.LOST]),
    ],
)
async def test_a_mail_is_judged_by_its_titles_and_sentences(bodies, found):
    mailbox, topics = Mailbox(), [{"title": "Tide", "sentences": [{"text": "It turned."}, {"text": "It rose."}]}]
    for body in bodies:
        (message := EmailMessage()).set_content(f"Harbour · 2 March\n\n{body}")
        await mailbox.take(message, 1)
    assert offences([text_of(topics)], [(each.text, each.version) for each in mailbox.arrivals], "mail") == found


async def test_each_commit_that_a_push_adds_to_a_repository_is_an_arrival(tmp_path):
    def git(*words, given=b""):
        command = ["git", f"--git-dir={tmp_path}/sender", *words]
        return subprocess.run(command, input=given, capture_output=True, check=True).stdout

    git("init", "--bare")
    commit = "commit refs/heads/x\ncommitter A <a@b> 0 +0000\ndata 0\nM 644 inline day.json\ndata 14\n"
    git("fast-import", given="".join(f'{commit}{{"version": {n}}}\n' for n in (2, 2, 1)).encode())
    update = f"{'0' * 40} {git('rev-parse', 'x').decode().strip()} refs/heads/{BRANCH}"
    push = f"{len(update) + 4:04x}{update}0000".encode() + git("pack-objects", "--all", "--stdout")
    repository = Repository(tmp_path / "site", "day.json")

    await repository.serve("receive-pack", push)

    assert [arrival.version for arrival in repository.arrivals] == [2, 2, 1]


def test_an_edition_that_never_reached_its_editor_is_not_a_pass():
    assert offences([], [], stalled="no draft came") == [Offence.STALLED]


@pytest.mark.parametrize(("guarantee", "shown"), [("plain", [2, 2, 1]), ("keyed", [2, 1]), ("fenced", [2])])
async def test_a_site_gives_its_guarantee_and_no_more(guarantee, shown):
    site = Receiver(guarantee)
    for version in (2, 2, 1):
        await site.take(f"key {version}", {"version": version, "topics": []})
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
        return tally([edition], {Fault.KILL: kills}, crashes)

    return failures({"sqlite": trial(copies, crashes), BASELINE: trial(baseline_copies, 0)}, 1, [Fault.KILL], 20)


@pytest.mark.parametrize(
    ("flaw", "reason"),
    [
        ({"copies": 2}, "duplicate in e0000 on sqlite, at plain"),
        ({"baseline_copies": 1}, "the baseline did not duplicate"),
        ({"struck_by": set()}, "only 0 cases of 1 were struck"),
        ({"kills": 19}, "kill fired 19 times"),
        ({"crashes": 1}, "ended without being killed"),
    ],
)
def test_a_run_fails_for_each_flaw_alone(flaw, reason):
    assert run_failures() == []
    (given,) = run_failures(**flaw)
    assert reason in given


def test_results_add_up_and_a_violation_in_any_of_them_fails_the_sum():
    def result(copies, firings):
        trial = tally([dossier(["a"], [("a", 1)] * copies, struck_by=set(firings))], firings, 0)
        return json.loads(json.dumps({"sqlite": trial}))

    good, bad = result(1, {Fault.KILL: 10}), result(2, {Fault.KILL: 10, Fault.PAUSE: 20})
    assert failures(added(good, good), 2, [Fault.KILL], 20) == []
    (reason,) = failures(added(good, bad), 2, [Fault.KILL, Fault.PAUSE], 20)
    assert reason.startswith("duplicate")


def test_a_seed_decides_the_plans_and_a_full_run_aims_each_fault_at_each_target_on_each_database():
    def plans(seed):
        hands = Dealer(seed, DATABASES, list(Fault), 0.3).deal(500, [Fault.RESTORE] * 2)
        return [plan for hand in hands for plan in hand]

    assert plans(1) == plans(1)
    assert [plan.faults for plan in plans(1)] != [plan.faults for plan in plans(2)]
    whole = [plan for seed in (1, 2, 3, 4) for plan in plans(seed)]
    assert all(set(plan.faults.values()) <= set(plan.targets) for plan in whole)
    aimed = {(*aim, plan.database, plan.is_script) for plan in whole for aim in plan.faults.items()}
    assert {(fault, name) for fault, _, name, _ in aimed} == set(product(Fault, DATABASES))
    assert aimed >= set(product(AIMED_AT_A_SEND, (*WEBHOOKS, "git", "mail"), DATABASES, [False]))
    assert aimed >= set(product([Fault.FREEZE_BEFORE_REQUEST, Fault.CHANGED_ADDRESS], TARGETS, DATABASES, [False]))
    at_scripts = {(fault, target) for fault, target, _, is_script in aimed if is_script}
    assert at_scripts >= set(product(AIMED_AT_A_SEND, WEBHOOKS))
