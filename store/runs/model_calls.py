"""Every call to a model, with its cost and its reply. The caps are enforced here, so they hold across workers.

A call is charged the most that it could cost before it is made, and what it did cost afterwards. One that a crash cuts
off is therefore never free.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, func, insert, select, update

from briefing.phrases import Phrase
from briefing.policy.models import Cap
from briefing.prompts import Reply
from briefing.record import Record, Time
from store import values
from store.database import Transaction
from store.tables import model_calls as calls

Outcome = Literal["answered", "unusable", "failed", "rejected", "cut_off"]

FAILURES_IN_A_ROW = 6
"""With four calls at once, a model and its fallback are both given up within 18 calls."""


class Spend(Record):
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None
    """None where the price is not known."""


class ModelCall(Spend):
    node: str
    purpose: str
    model: str
    outcome: Outcome | None
    """None while it is under way, or if its worker died."""
    detail: str | None
    started_at: Time
    finished_at: Time | None


@dataclass(frozen=True)
class Account:
    """What a node's calls are charged to."""

    domain: str
    run_id: str
    node: str
    zone: ZoneInfo
    per_run: Cap
    per_day: Cap
    occasion: str
    """A model that keeps failing is given up until this changes."""
    asked_again: bool = False
    """A person has asked for another try, so a reply that was of no use before does not stand in the way of one."""


@dataclass(frozen=True)
class Intent:
    request: str
    purpose: str
    model: str
    server: str
    at_most: Spend
    lasts: timedelta


@dataclass(frozen=True)
class OverCap:
    why: str
    capped: bool = False


class WaitForRoom:
    """It would fit under the caps but for calls under way, which will probably cost less than they reserved."""


def reserve(tx: Transaction, account: Account, intent: Intent) -> int | OverCap | WaitForRoom:
    """The id of a call that may now be made."""
    tx.lock(f"spend:{account.domain}")  # Never held with another lock.
    if why := _given_up(tx, account, intent):
        return OverCap(Phrase("{model} was given up: {why}", intent.model, why))
    day = tx.now.astimezone(account.zone).date()
    caps = {
        "per_run": (account.per_run, calls.c.run_id == account.run_id),
        "per_day": (account.per_day, (calls.c.domain == account.domain) & (calls.c.day == day)),
    }
    over = calls.c.outcome.is_not(None) | (calls.c.deadline <= tx.now)
    for name, (cap, counted) in caps.items():
        if why := _excess(tx, cap, intent.at_most, counted & over):
            return OverCap(Phrase("the call could pass model.{name}: {why}", name, why), capped=True)
    if any(_excess(tx, cap, intent.at_most, counted) for cap, counted in caps.values()):
        return WaitForRoom()
    row = {
        **{name: getattr(account, name) for name in ("domain", "run_id", "node", "occasion")},
        **{name: getattr(intent, name) for name in ("request", "purpose", "model", "server")},
        **intent.at_most.model_dump(),
    }
    added = insert(calls).values(**row, day=day, started_at=tx.now, deadline=tx.now + intent.lasts)
    call: int = tx.db.execute(added.returning(calls.c.id)).scalar_one()
    return call


def close(tx: Transaction, call: int, outcome: Outcome, spend: Spend, detail: str | None, reply: Reply | None) -> None:
    ended = {"outcome": outcome, "detail": detail, "finished_at": tx.now, "reply": reply and values.keep(tx, reply)}
    tx.db.execute(update(calls).where(calls.c.id == call).values(**ended, **spend.model_dump()))


def recorded_replies(
    tx: Transaction, account: Account, requests: Sequence[str], by: datetime | None = None
) -> dict[str, Reply]:
    """For each, the first that was of use, or else the first."""
    asked = (calls.c.domain == account.domain) & calls.c.request.in_(requests) & calls.c.reply.is_not(None)
    useful = calls.c.outcome == "answered"
    if by:
        asked &= calls.c.finished_at <= by
    if account.asked_again:
        asked &= useful | (calls.c.occasion == account.occasion)
    rows = tx.db.execute(select(calls.c.request, calls.c.reply).where(asked).order_by(useful, calls.c.id.desc()))
    return values.load_by_key(tx, {row.request: row.reply for row in rows}, Reply)


def calls_of(tx: Transaction, run_id: str) -> list[ModelCall]:
    return tx.records(ModelCall, select(calls).where(calls.c.run_id == run_id).order_by(calls.c.id))


def _given_up(tx: Transaction, account: Account, intent: Intent) -> str | None:
    told = calls.c.outcome != "cut_off"
    if intent.purpose != "translate":
        told &= (calls.c.purpose != "translate") | (calls.c.outcome != "unusable")  # It may write well all the same.
    newest = select(calls.c.outcome, calls.c.detail).where(told).order_by(calls.c.id.desc())
    same = newest.filter_by(domain=account.domain, occasion=account.occasion, server=intent.server)
    rows = tx.db.execute(same.limit(FAILURES_IN_A_ROW)).all()
    rejected: str | None = next((row.detail for row in rows if row.outcome == "rejected"), None)
    if not rejected and sum(row.outcome != "answered" for row in rows) == FAILURES_IN_A_ROW:
        return Phrase("{calls} calls in a row were of no use. The last: {why}", FAILURES_IN_A_ROW, rows[0].detail)
    return rejected


def _excess(tx: Transaction, cap: Cap, more: Spend, counted: ColumnElement[bool]) -> str | None:
    sums = select(func.sum(calls.c.input_tokens + calls.c.output_tokens), func.sum(calls.c.usd)).where(counted)
    tokens, usd = (each or 0 for each in tx.db.execute(sums).one())
    if tokens + (more_tokens := more.input_tokens + more.output_tokens) > cap.tokens:
        return Phrase(
            "{spent:,} of {cap:,} tokens are spent, and it could take {more:,}", tokens, cap.tokens, more_tokens
        )
    if more.usd and usd + more.usd > cap.usd:
        return Phrase("${spent:.4f} of ${cap:g} is spent, and it could cost ${more:.4f}", usd, cap.usd, more.usd)
    return None
