"""The cases of each rate that a healthy run never shows."""

from datetime import timedelta

import pytest

from briefing.ids import Edition
from briefing.messages import Trigger
from settle.effects import Destination, Guarantee
from store import reviews, values
from store.reports.metrics import measure
from store.runs import checkpoints, lock_edition, open_run
from store.runs.checkpoints import NodeTrace


@pytest.fixture
def desk(database, today):
    with database.writing() as tx:
        open_run(tx, edition := Edition(domain="coast", day=today), Trigger(type="manual", time=tx.now))
        yield lock_edition(tx, edition)


def counted(desk, rate, domains=None, days=(-1, 1)):
    found = getattr(measure(desk.tx, domains, *(desk.tx.now + timedelta(each) for each in days)), rate)
    return found.count, found.of


def trace(desk, node, attempt, result):
    times = {"started_at": desk.tx.now, "finished_at": desk.tx.now, "latency_ms": 0}
    made = NodeTrace(node=node, attempt=attempt, revision=1, result=result, summary="a NUL: \0", **times)
    checkpoints.add_trace(desk.tx, desk.run.id, made)


def test_an_attempt_that_never_reported_is_a_resume_and_one_that_asked_for_another_is_not(desk):
    trace(desk, "at once", 1, "committed")
    trace(desk, "source down", 1, "retrying")
    trace(desk, "source down", 2, "committed")
    trace(desk, "worker killed", 2, "committed")
    trace(desk, "kills every worker", None, "failed")
    trace(desk, "under way", 1, "retrying")
    assert (counted(desk, "retry"), counted(desk, "resume_success")) == ((3, 4), (1, 2))


def test_an_approval_that_no_worker_takes_up_has_not_resumed(desk):
    trace(desk, "review_gate", 1, "committed")
    reviews.open_request(desk, f"{desk.run.id}/1", values.keep(desk.tx, "text"), {"required": "required"}, timedelta(1))
    assert (counted(desk, "human_intervention"), counted(desk, "resume_success")) == ((1, 1), (0, 0))
    reviews.close(desk, "approved", version=1)
    assert counted(desk, "resume_success") == (0, 1)
    trace(desk, "publish", 1, "committed")
    assert counted(desk, "resume_success") == (1, 1)


def test_only_a_repeat_that_a_target_may_have_taken_is_a_duplicate(desk):
    ledger, plain = desk.ledger, ("refused", "in parts", "in doubt", "never sent")
    targets = [*(Destination(name, Guarantee.PLAIN) for name in plain), Destination("keyed", Guarantee.KEYED)]
    ledger.plan(ledger.authorise("published", "digest", targets, by="editor").number, by="a test")
    ledger.refusal(ledger.claim("refused"), "busy")
    ledger.receipt(ledger.claim("refused"), "200")
    for _ in (parts := ("1", "2")):
        ledger.receipt(ledger.claim("in parts", parts), "200")
    for target in ("keyed", "in doubt"):
        ledger.no_answer(order := ledger.claim(target), "timed out")
        ledger.looked_up(ledger.claim(target), found=False)
    assert ledger.receipt(ledger.claim("keyed"), "200").sends == 2
    assert counted(desk, "duplicate_effect") == (0, 4)
    ledger.orders()
    ledger.resolve(order.effect.key, "resend", by="editor")
    ledger.receipt(ledger.claim("in doubt"), "200")
    assert counted(desk, "duplicate_effect") == counted(desk, "duplicate_effect", ["coast"]) == (1, 4)
    for rate in ("completion", "duplicate_effect"):
        assert counted(desk, rate, ["isles"]) == counted(desk, rate, []) == counted(desk, rate, days=(-1, 0)) == (0, 0)
