"""The effect ledger: every send needs its own claim, and a doubt is never resolved by guessing."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from settle import SettleError
from settle.effects import TRANSITIONS, Cause, Destination, Guarantee, Move, Status
from settle.sql import log_of

PLAIN, KEYED, FENCED = Guarantee.PLAIN, Guarantee.KEYED, Guarantee.FENCED


def lose_a_send(ledger):
    """A send gets no answer, and the look-up after it finds nothing."""
    send = ledger.claim("site")
    assert send.move is Move.SEND
    ledger.no_answer(send, "timed out")
    look = ledger.claim("site")
    assert look.move is Move.LOOK_UP
    ledger.looked_up(look, found=False)
    return send


def test_the_same_effect_is_planned_once_and_claimed_once(ledger, approve, statuses):
    key = approve()
    assert ledger.plan(1, by="a second run") == [key]
    send = ledger.claim("site")
    assert (send.move, ledger.claim("site").move) == (Move.SEND, Move.WAIT)
    ledger.receipt(send, "200")
    ledger.plan(1, by="a reset")
    assert (ledger.claim("site"), statuses()) == (None, [Status.COMMITTED])


def test_refusals_are_retried_until_the_sends_run_out(ledger, approve):
    approve()
    ends = [ledger.refusal(ledger.claim("site"), "429").status for _ in range(3)]
    assert (ends, ledger.claim("site")) == ([Status.PLANNED, Status.PLANNED, Status.FAILED], None)


def test_a_claim_that_outlives_its_deadline_is_looked_up(ledger, approve, clock, statuses):
    approve()
    ledger.claim("site")
    clock.advance(seconds=31)
    look = ledger.claim("site")
    assert look.move is Move.LOOK_UP
    ledger.looked_up(look, found=True)
    assert statuses() == [Status.VERIFIED]


def test_an_empty_look_up_never_licenses_a_resend_to_a_plain_target(ledger, approve, statuses):
    approve(PLAIN)
    frozen = lose_a_send(ledger)
    assert (ledger.claim("site"), ledger.orders(), statuses()) == (None, [], [Status.UNKNOWN])
    ledger.receipt(frozen, "200, very late")
    assert statuses() == [Status.COMMITTED]


@pytest.mark.parametrize("guarantee", [KEYED, FENCED])
def test_a_target_that_ignores_repeats_is_sent_the_same_key_three_times(ledger, approve, statuses, guarantee):
    key = approve(guarantee)
    assert [lose_a_send(ledger).effect.key for _ in range(3)] == [key] * 3
    assert (ledger.claim("site"), statuses()) == (None, [Status.UNKNOWN])


def test_a_refusal_does_not_clear_an_earlier_doubt(ledger, approve):
    approve(KEYED)
    lose_a_send(ledger)
    assert ledger.refusal(ledger.claim("site"), "400").status is Status.UNKNOWN


def test_a_stale_senders_refusal_does_not_speak_for_the_newer_send(ledger, approve, clock):
    approve(KEYED)
    frozen = ledger.claim("site")
    clock.advance(seconds=31)
    ledger.looked_up(ledger.claim("site"), found=False)
    ledger.claim("site")
    assert ledger.refusal(frozen, "400").status is Status.IN_FLIGHT


def test_a_newer_version_replaces_one_that_was_never_sent(ledger, approve, statuses):
    approve()
    approve(digest="second")
    assert ledger.claim("site").version.digest == "second"
    assert statuses() == [Status.SUPERSEDED, Status.IN_FLIGHT]


@pytest.mark.parametrize("guarantee", [PLAIN, KEYED])
def test_an_unresolved_effect_holds_back_the_next_version(ledger, approve, statuses, guarantee):
    key = approve(guarantee)
    lose_a_send(ledger)
    approve(guarantee, "second")
    assert (ledger.claim("site"), statuses()) == (None, [Status.UNKNOWN, Status.PLANNED])
    ledger.resolve(key, "arrived", by="editor")
    assert ledger.claim("site").version.digest == "second"


def test_a_fenced_target_needs_nobody_to_move_on(ledger, approve, statuses):
    approve(FENCED)
    lose_a_send(ledger)
    approve(FENCED, "second")
    ledger.looked_up(ledger.claim("site"), found=False)
    assert ledger.claim("site").version.digest == "second"
    assert statuses() == [Status.SUPERSEDED, Status.IN_FLIGHT]


def test_an_open_change_holds_back_what_has_not_been_sent(ledger, scope, approve):
    approve()
    with scope() as held:
        held.receive("a correction")
    assert ledger.claim("site").move is Move.HOLD
    with scope() as held:
        held.lease(None)
    assert ledger.claim("site").move is Move.SEND


def test_a_revoked_version_is_not_claimed_again_after_a_refusal(ledger, approve, statuses):
    approve()
    send = ledger.claim("site")
    ledger.revoke(1)
    ledger.refusal(send, "429")
    assert (ledger.claim("site"), statuses()) == (None, [Status.CANCELLED])


def test_a_revoked_version_in_doubt_is_not_sent_again(ledger, approve, statuses):
    key = approve(KEYED)
    lose_a_send(ledger)
    ledger.revoke(1)
    assert ledger.claim("site") is None
    assert ledger.resolve(key, "resend", by="editor").reason == "not_current"
    assert (ledger.claim("site"), statuses()) == (None, [Status.UNKNOWN])


def test_a_persons_resend_is_good_for_one_send(ledger, approve, statuses):
    key = approve(PLAIN)
    lose_a_send(ledger)
    assert ledger.claim("site") is None
    ledger.resolve(key, "resend", by="editor")
    lose_a_send(ledger)
    assert ledger.claim("site") is None
    assert ledger.resolve(key, "drop", by="editor").status is Status.CANCELLED
    assert ledger.resolve(key, "resend", by="editor").reason == "wrong_status"


def test_no_transition_leads_from_a_doubt_back_to_never_sent():
    from_doubt = {key: to for key, to in TRANSITIONS.items() if key[0] in (Status.UNKNOWN, Status.RECONCILE)}
    assert {cause for (_, cause), to in from_doubt.items() if to in (Status.PLANNED, Status.FAILED)} == {
        Cause.PART_ARRIVED,
        Cause.NEXT_RECIPIENT,  # The doubt is kept among the setbacks.
    }


def test_a_pause_after_a_refusal_is_kept_by_every_sender(ledger, approve, clock):
    approve()
    ledger.refusal(ledger.claim("site"), "429", pause=600)
    assert ledger.claim("site").move is Move.WAIT
    clock.advance(seconds=601)
    assert ledger.claim("site").move is Move.SEND


def test_a_harmless_resend_gets_later_rounds_before_a_person_is_asked(ledger, approve, clock):
    key = approve(KEYED, sends_allowed=1, later_rounds=(100,))
    lose_a_send(ledger)
    assert (ledger.claim("site").move, ledger.questions()) == (Move.WAIT, [])
    clock.advance(seconds=131)
    ledger.looked_up(ledger.claim("site"), found=False)
    lose_a_send(ledger)
    assert (ledger.claim("site"), [each.key for each in ledger.questions()]) == (None, [key])


@pytest.mark.parametrize(("found", "status"), [(True, Status.VERIFIED), (False, Status.COMMITTED)])
def test_a_receipt_is_read_back_once_and_never_sent_again(ledger, approve, statuses, found, status):
    approve(KEYED)
    ledger.receipt(ledger.claim("site"), "200", read_back=True)
    ledger.looked_up(ledger.claim("site"), found=found)
    assert (ledger.claim("site"), statuses()) == (None, [status])


def test_a_split_message_never_repeats_a_part_that_arrived(ledger, approve, statuses):
    key, parts = approve(), ["one", "two", "three"]
    first = ledger.claim("site", parts)
    ledger.receipt(first, "200")
    for _ in range(3):
        ledger.refusal(ledger.claim("site", parts), "429")
    ledger.retry(key, by="editor")
    second = ledger.claim("site", parts)
    ledger.no_answer(second, "timed out")
    ledger.receipt(first, "200, a second time")
    assert statuses() == [Status.UNKNOWN]
    ledger.resolve(key, "arrived", by="editor")
    third = ledger.claim("site", parts)
    ledger.receipt(second, "200, very late")
    assert ([each.effect.part for each in (first, second, third)], statuses()) == (parts, [Status.IN_FLIGHT])
    assert ledger.receipt(third, "200").status is Status.COMMITTED


def test_after_a_restore_all_the_parts_that_were_left_are_in_doubt(ledger, approve):
    key, parts = approve(), ["one", "two", "three"]
    ledger.receipt(ledger.claim("site", parts), "200")
    ledger.forget()
    assert (ledger.resolve(key, "arrived", by="editor").status, ledger.claim("site", parts)) == (Status.COMMITTED, None)


def test_a_failed_effect_can_be_dropped(ledger, approve):
    key = approve(sends_allowed=1)
    ledger.refusal(ledger.claim("site"), "404")
    assert (ledger.resolve(key, "drop", by="editor").status, ledger.questions()) == (Status.CANCELLED, [])


def test_a_withdrawal_compensates_all_before_it_and_a_rollback_only_what_it_undoes(ledger, approve, statuses):
    for digest, restores in [("first", None), ("second", None), ("first", 1)]:
        approve(digest=digest, restores=restores)
        ledger.receipt(ledger.claim("site"), "200")
    assert statuses() == ["COMMITTED", "COMPENSATED", "COMMITTED"]
    approve(digest="nothing", restores=0)
    ledger.receipt(ledger.claim("site"), "200")
    assert statuses() == ["COMPENSATED"] * 3 + ["COMMITTED"]


@pytest.mark.parametrize(("guarantee", "withdrawal"), [(PLAIN, Status.CANCELLED), (FENCED, Status.IN_FLIGHT)])
def test_only_a_plain_target_that_got_nothing_is_spared_a_withdrawal(ledger, approve, statuses, guarantee, withdrawal):
    approve(guarantee)
    ledger.refusal(ledger.claim("site"), "429")
    approve(guarantee, "nothing", restores=0)
    ledger.claim("site")
    assert statuses() == [Status.SUPERSEDED, withdrawal]


def test_a_version_is_sent_after_all_if_its_successor_is_cancelled_unseen(ledger, approve):
    approve()
    approve(digest="second")
    ledger.refusal(ledger.claim("site"), "429")
    ledger.revoke(2)
    assert ledger.claim("site").version.digest == "first"


def test_a_version_is_not_sent_after_a_cancelled_successor_that_arrived(ledger, approve):
    approve()
    approve(digest="second")
    ledger.receipt(ledger.claim("site"), "200")
    ledger.revoke(2)
    assert ledger.claim("site") is None


def test_a_failed_effect_is_retried_with_repaired_settings_on_record(ledger, approve, database):
    key = approve(sends_allowed=1)
    ledger.refusal(ledger.claim("site"), "404")
    ledger.retry(key, by="editor", to=Destination("site", PLAIN, {"url": "repaired"}))
    assert ledger.claim("site").effect.to.settings == {"url": "repaired"}
    assert ledger.retry(key, by="editor").reason == "wrong_status"
    with database.reading() as tx:
        assert "editor said: retry, with new settings" in [entry.detail for entry in log_of(tx.db, key)]


def test_leave_to_overwrite_is_for_the_change_that_was_last_refused(ledger, approve, database):
    key = approve()
    assert ledger.overwrite(key, by="editor").reason == "no_conflict"
    assert ledger.refusal(ledger.claim("site"), "edited", conflict="first").status is Status.FAILED
    ledger.retry(key, by="editor")
    send = ledger.claim("site")
    assert send.effect.may_overwrite == ""
    ledger.refusal(send, "edited again", conflict="second")
    ledger.overwrite(key, by="editor")
    send = ledger.claim("site")
    assert send.effect.may_overwrite == "second"
    ledger.refusal(send, "401", lasting="permanent")
    assert ledger.overwrite(key, by="editor").reason == "no_conflict"
    with database.reading() as tx:
        assert "editor said: overwrite" in [entry.detail for entry in log_of(tx.db, key)]


def test_a_conflict_in_doubt_is_a_question_at_once_even_on_a_fenced_target(ledger, approve):
    key = approve(FENCED)
    lose_a_send(ledger)
    ledger.refusal(ledger.claim("site"), "edited", conflict="first")
    ledger.looked_up(ledger.claim("site"), found=False)
    assert [(each.key, each.status) for each in ledger.questions()] == [(key, Status.UNKNOWN)]
    ledger.overwrite(key, by="editor")
    send = ledger.claim("site")
    assert (send.move, send.effect.may_overwrite) == (Move.SEND, "first")


def test_only_a_fenced_target_can_be_sent_a_version_again(ledger, approve):
    key = approve(FENCED)
    ledger.receipt(ledger.claim("site"), "200")
    with pytest.raises(SettleError, match="keyed"):
        ledger.republish(Destination("site", KEYED), by="editor")
    ledger.republish(Destination("site", FENCED), by="editor")
    assert ledger.claim("site").effect.key == key


def test_the_manuals_example_runs_with_nothing_of_nightdesk():
    page = (Path(__file__).parents[3] / "docs/settle.md").read_text().partition("\n## The ledger\n")[2]
    code, output = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("python", "text"))
    alone = "\nimport sys; assert not {'store', 'briefing', 'temporalio'} & set(sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code + alone], capture_output=True, text=True, check=True).stdout
        == output
    )
