"""The effect ledger: every send needs its own claim, and a doubt is never resolved by guessing."""

import pytest

from settle.effects import TRANSITIONS, Destination, Guarantee, Move, Status
from settle.sql import effects_in

PLAIN, KEYED, FENCED = Guarantee.PLAIN, Guarantee.KEYED, Guarantee.FENCED


@pytest.fixture
def approve(ledger):
    def approve(guarantee=PLAIN, digest="first"):
        version = ledger.authorise("published", digest, [Destination("site", guarantee, {}, 30, 3)], by="editor")
        return ledger.plan(version.number, by="test")[0]

    return approve


@pytest.fixture
def statuses(database):
    def statuses():
        with database.reading() as tx:
            return [effect.status for effect in effects_in(tx.db, "report")]

    return statuses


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
    assert (send.move, ledger.claim("site").move) == (Move.SEND, Move.AWAIT_ANSWER)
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
    assert statuses() == [Status.COMMITTED]


def test_an_empty_look_up_never_licenses_a_resend_to_a_plain_target(ledger, approve, statuses):
    approve(PLAIN)
    frozen = lose_a_send(ledger)
    assert (ledger.claim("site"), ledger.busy_targets(), statuses()) == (None, [], [Status.UNKNOWN])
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
    ledger.resolve(key, "resend", by="editor")
    assert (ledger.claim("site"), statuses()) == (None, [Status.UNKNOWN])


def test_a_persons_resend_is_good_for_one_send(ledger, approve, statuses):
    key = approve(PLAIN)
    lose_a_send(ledger)
    assert ledger.claim("site") is None
    ledger.resolve(key, "resend", by="editor")
    lose_a_send(ledger)
    assert ledger.claim("site") is None
    assert ledger.resolve(key, "drop", by="editor").status is Status.CANCELLED
    assert ledger.resolve(key, "resend", by="editor") is None


def test_no_transition_leads_from_a_doubt_back_to_never_sent():
    from_doubt = {to for (start, _), to in TRANSITIONS.items() if start in (Status.UNKNOWN, Status.RECONCILE)}
    assert from_doubt.isdisjoint({Status.PLANNED, Status.FAILED})
