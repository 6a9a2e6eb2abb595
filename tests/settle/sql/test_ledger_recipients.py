"""One recipient's trouble holds up no other, and no wait or key outlasts what it was meant to."""

from dataclasses import replace

import pytest

from settle.effects import Address, Destination, Guarantee, Move, Recipient, Status
from tests.settle.sql.test_ledger import lose_a_send

READERS = {name: Recipient(name) for name in ("ann", "bob", "cy", "dee")}


def serve(ledger, **troubles):
    """Sends whatever is due, and says to whom. A trouble is "lost", or how long a refusal lasts."""
    served = []
    while (order := ledger.claim("site", list(READERS), READERS)) and order.move is not Move.WAIT:
        if order.move is Move.LOOK_UP:
            ledger.looked_up(order, found=False)
            continue
        served.append(name := order.effect.part)
        if name not in troubles:
            ledger.receipt(order, "250")
        elif troubles[name] == "lost":
            ledger.no_answer(order, f"{name}: no reply")
        else:
            ledger.refusal(order, f"{name}: refused", pause=1, lasting=troubles[name])
    return served


def test_a_recipient_that_is_refused_for_good_costs_no_other_and_alone_is_retried(ledger, approve, statuses):
    key = approve()
    assert serve(ledger, ann="permanent", cy="permanent") == ["ann", "bob", "cy", "dee"]
    (question,) = ledger.questions()
    assert (question.status, question.detail) == (Status.FAILED, "ann: refused; cy: refused")
    ledger.retry(key, by="editor")
    assert (serve(ledger), statuses()) == (["ann", "cy"], [Status.COMMITTED])


def test_a_temporary_refusal_gets_the_later_rounds_and_then_fails(ledger, approve, clock, statuses):
    approve(sends_allowed=2, later_rounds=(60, 3600))
    rounds = []
    for seconds in (0, 2, 50, 11, 3500, 101):
        clock.advance(seconds=seconds)
        rounds.append(serve(ledger, ann="temporary", bob="temporary"))
    assert rounds == [list(READERS), ["ann", "bob"], [], ["ann", "bob"], [], ["ann", "bob"]]
    assert statuses() == [Status.FAILED]


def test_a_refusal_that_holds_for_all_is_not_tried_on_each(ledger, approve, statuses):
    approve()
    for _ in range(3):
        ledger.refusal(ledger.claim("site", list(READERS), READERS), "no connection", also=READERS)
    assert [(each.status, each.detail) for each in ledger.questions()] == [(Status.FAILED, "no connection")]


def test_doubts_hold_up_no_other_recipient_and_are_asked_about_in_turn(ledger, approve, statuses):
    key = approve()
    assert serve(ledger, ann="lost", cy="lost") == list(READERS)
    assert [each.part for each in ledger.questions()] == ["ann"]
    ledger.resolve(key, "drop", by="editor")
    assert (serve(ledger), [each.part for each in ledger.questions()]) == ([], ["cy"])
    ledger.resolve(key, "resend", by="editor")
    assert (serve(ledger), statuses()) == (["cy"], [Status.COMMITTED])


def test_a_target_that_answers_nobody_is_not_given_a_doubt_for_everybody(ledger, approve):
    approve()
    assert serve(ledger, **dict.fromkeys(READERS, "lost")) == ["ann", "bob", "cy"]


@pytest.mark.parametrize("overtake", ["a newer version", "a cancel"])
def test_a_doubt_that_was_set_aside_is_not_lost_with_its_version(ledger, approve, statuses, overtake):
    approve()
    serve(ledger, ann="lost", bob="temporary")
    assert statuses() == [Status.PLANNED]
    approve(digest="second") if overtake == "a newer version" else ledger.revoke(1)
    assert (serve(ledger), [each.part for each in ledger.questions()]) == ([], ["ann"])


def test_a_late_receipt_ends_a_doubt_that_was_set_aside(ledger, approve, clock, statuses):
    approve()
    frozen = ledger.claim("site", list(READERS), READERS)
    clock.advance(seconds=31)
    serve(ledger, bob="temporary")
    ledger.receipt(frozen, "250, very late")
    clock.advance(seconds=2)
    assert (serve(ledger), statuses()) == (["bob"], [Status.COMMITTED])


# The lifetime of a key


@pytest.mark.parametrize(("terms", "asked"), [({}, True), ({"key_seconds": 3600}, False)])
def test_a_key_that_may_be_forgotten_is_sent_again_only_by_a_person(ledger, approve, clock, terms, asked):
    key = approve(Guarantee.KEYED, **terms)
    lose_a_send(ledger)
    clock.advance(seconds=280)  # A send that began now could end after the five minutes.
    assert [each.key for each in ledger.questions()] == ([key] if asked else [])
    if asked:
        ledger.resolve(key, "resend", by="editor")
    assert ledger.claim("site").move is Move.SEND


def test_a_keys_life_begins_with_the_first_send_that_may_have_arrived(ledger, approve, clock):
    approve(Guarantee.KEYED, sends_allowed=9)
    ledger.refusal(ledger.claim("site"), "429")
    for seconds in (3600, 200):
        clock.advance(seconds=seconds)
        lose_a_send(ledger)
    clock.advance(seconds=200)
    assert ledger.claim("site") is None


def test_after_a_restore_a_key_is_as_old_as_its_version(ledger, approve, clock):
    key = approve(Guarantee.KEYED)
    clock.advance(seconds=3600)
    ledger.forget()
    ledger.looked_up(ledger.claim("site"), found=False)
    assert [each.key for each in ledger.questions()] == [key]


@pytest.mark.parametrize(("guarantee", "sent"), [(Guarantee.KEYED, False), (Guarantee.FENCED, True)])
def test_a_key_in_doubt_is_not_trusted_to_another_address(ledger, approve, guarantee, sent):
    approve(guarantee)
    first = Address(Destination("site", guarantee), "first")
    ledger.no_answer(ledger.claim("site", recipients={"": Recipient(address=first)}), "timed out")
    ledger.looked_up(ledger.claim("site"), found=False)
    order = ledger.claim("site", recipients={"": Recipient(address=replace(first, digest="second"))})
    assert (order is not None, len(ledger.questions())) == (sent, 0 if sent else 1)


# A clock that was a day fast


@pytest.mark.parametrize("guarantee", [Guarantee.PLAIN, Guarantee.KEYED])
def test_a_claim_under_a_fast_clock_lasts_no_longer_than_any_other(ledger, approve, clock, guarantee):
    key = approve(guarantee)
    clock.advance(days=1)
    ledger.claim("site")
    clock.advance(days=-1)
    assert ledger.claim("site").move is Move.WAIT
    clock.advance(seconds=31)
    ledger.looked_up(ledger.claim("site"), found=False)
    assert [each.key for each in ledger.questions()] == [key]


def test_each_recipients_pause_under_a_fast_clock_lasts_as_long_as_was_meant(ledger, approve, clock):
    approve(sends_allowed=1, later_rounds=(600,))
    clock.advance(days=1)
    serve(ledger, ann="temporary", bob="temporary")
    clock.advance(days=-1)
    assert serve(ledger) == []
    clock.advance(seconds=601)
    assert serve(ledger) == ["ann", "bob"]
