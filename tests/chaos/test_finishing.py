"""The end of a trial: it says what it waits for, and what never comes is a violation."""

import asyncio
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import update

from briefing.run.status import RunStatus
from nightdesk.acts import editions
from store.tables import runs
from tests.chaos.case import Case
from tests.chaos.judge import Offence, violations
from tests.chaos.patience import Patience, Stuck
from tests.chaos.plans import DATABASES, Dealer, Fault
from tests.chaos.product.clock import Clock
from tests.chaos.product.editions import Editions
from tests.chaos.product.evidence import NOTHING, Approval, Arrival
from tests.chaos.trial import Trial


def cases(count, desk, day, folder):
    hands = Dealer(1, DATABASES, [Fault.KILL], targets=("plain", "fenced")).deal(count)
    return {plan.domain: Case(plan, desk, day, folder) for (plan,) in hands}


async def test_a_wait_is_named_while_it_lasts_and_when_it_is_given_up():
    patience = Patience("sqlite", 0.01)

    with pytest.raises(Stuck, match=r"after 0\.01 s on sqlite, waiting for the tide"):  # noqa: PT012
        async with patience.waiting_for("the tide"):
            assert patience.awaited == ["the tide"]
            await asyncio.Event().wait()

    assert patience.awaited == []


async def test_what_never_comes_to_rest_is_stalled_and_hides_no_other_edition(tmp_path, today, monkeypatch):
    async def is_at_rest(case):
        return case.domain not in ("e0000", "e0002")

    async def questions(case):
        return {}

    said = []
    trial = Trial("sqlite", SimpleNamespace(in_flight=1, patience=0.3), tmp_path, said.append)
    trial.cases = cases(4, SimpleNamespace(is_at_rest=is_at_rest, questions=questions), today, tmp_path)
    trial.fleet = SimpleNamespace(busy_with=lambda: {"e0003"})
    monkeypatch.setattr(trial, "note", lambda domain, what: None)

    await trial.come_to_rest()

    found = [(each.domain, each.offence) for dossier in trial.dossiers for each in violations(dossier)]
    assert found == [(domain, Offence.STALLED) for domain in ("e0000", "e0002", "e0003")]
    assert "sqlite: waiting for 2 cases to come to rest" in said
    assert trial.cases["e0002"].dossier.stalled.endswith("waiting for e0002 to come to rest")


async def test_a_new_draft_is_a_rest_only_after_a_withdrawal_that_beat_every_send(database, workspace, today):
    product = Editions(None, None, "UTC", workspace, database)
    (case,) = cases(1, product, today, workspace.home).values()

    def draft(tx):
        run = editions.start(tx, case.domain, today)
        tx.db.execute(update(runs).where(runs.c.id == run.id).values(status=RunStatus.WAITING_FOR_HUMAN))

    await database.write(draft)
    case.dossier.approvals.append(Approval("the text", 1))
    assert not await product.is_at_rest(case)

    case.dossier.approvals.append(Approval(NOTHING, 2))
    assert await product.is_at_rest(case)

    case.dossier.arrivals["plain"].append(Arrival("the text", 1, 1.5))
    assert not await product.is_at_rest(case)


def test_a_step_of_the_clock_moves_only_the_approvals_that_are_still_to_come(tmp_path, today, monkeypatch):
    trial = Trial("sqlite", SimpleNamespace(in_flight=1, patience=1), tmp_path, print)
    trial.cases, now = cases(1, None, today, tmp_path), time.monotonic()
    monkeypatch.setattr(trial, "note", lambda domain, what: None)
    trial.folder.mkdir()
    past, soon, late = trial.dossiers[0].approvals = [Approval("a", 0, due=now + left) for left in (-5, 500, 5000)]

    trial.set_clock_ahead(1000)
    assert Clock(trial.folder)() - datetime.now(UTC) > timedelta(seconds=900)
    assert late.due == pytest.approx(now + 4000)
    trial.set_clock_ahead(0)

    assert (past.due, late.due) == (now - 5, pytest.approx(now + 5000))
    assert now <= soon.due <= time.monotonic()
