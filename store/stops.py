"""The emergency stops. They are rows, so they hold with Temporal down, and each claim reads them."""

from typing import Literal

from sqlalchemy import delete, select, update

from briefing.phrases import Phrase, Wording
from briefing.record import Record, Time
from briefing.run.status import RunStatus
from store.database import Transaction
from store.tables import reviews, stops

Kind = Literal["all", "domain", "publish", "restore", "copy"]

_IN_FORCE = select(stops).order_by(stops.c.at)


class Stop(Record):
    kind: Kind
    domain: str
    """Empty unless the kind is `domain`."""
    by: str
    at: Time
    reason: Wording | None = None

    @property
    def doubts_the_ledger(self) -> bool:
        """Whether there may have been sends that the ledger lacks. Only `reconcile` lifts such a stop."""
        return self.kind in ("restore", "copy")

    def pauses(self, domain: str) -> bool:
        """Whether it stops the domain's runs, and not only their sends."""
        return self.kind == "all" or self.doubts_the_ledger or self.domain == domain

    def __str__(self) -> str:
        if self.kind == "restore":
            return Phrase(
                "the database was restored from a backup. `nightdesk reconcile` establishes what the targets have"
            )
        because = Phrase(" ({why})", self.reason) if self.reason else ""
        if self.kind == "copy":
            return Phrase(
                "this workspace's database is a copy{because}. `nightdesk reconcile` says how to go on", because
            )
        what = {"all": Phrase("everything"), "publish": Phrase("publishing")}.get(self.kind, self.domain)
        command = f"nightdesk resume {self.domain or '--' + self.kind}"
        return Phrase("{by} paused {what}{because}. `{command}` goes on", self.by, what, because, command)


def in_force(tx: Transaction) -> list[Stop]:
    return tx.records(Stop, _IN_FORCE)


def pause_of(tx: Transaction, domain: str) -> Stop | None:
    return next((stop for stop in in_force(tx) if stop.pauses(domain)), None)


def of_sends(tx: Transaction, domain: str, *, withdrawal: bool = False) -> Stop | None:
    for stop in in_force(tx):
        # A restored ledger may number a withdrawal below what a target already has.
        if stop.doubts_the_ledger or (not withdrawal and (stop.kind == "publish" or stop.pauses(domain))):
            return stop
    return None


def after_restore(tx: Transaction) -> Stop | None:
    """Or in a copy, which is the same until a person says that it was a move."""
    return next((stop for stop in in_force(tx) if stop.doubts_the_ledger), None)


def of_a_copy(tx: Transaction) -> Stop | None:
    return next((stop for stop in in_force(tx) if stop.kind == "copy"), None)


def holding(tx: Transaction, domain: str, status: RunStatus) -> str | None:
    """What keeps a run in this state from going on."""
    for stop in () if status.ended else in_force(tx):
        if stop.pauses(domain) or (stop.kind == "publish" and status is RunStatus.PUBLISHING):
            return str(stop)
    return None


def place(tx: Transaction, kind: Kind, domain: str, by: str, reason: str | None = None) -> None:
    """Once this has committed, no claim that the stop forbids can commit."""
    tx.exclude_claims()
    stop = Stop(kind=kind, domain=domain, by=by, at=tx.now, reason=reason)
    tx.add_if_new(stops, **stop.model_dump())


def lift(tx: Transaction, kind: Kind, domain: str = "") -> bool:
    """An open review gets back the time that it spent paused."""
    row = tx.db.execute(delete(stops).filter_by(kind=kind, domain=domain).returning(stops)).first()
    if row is None:
        return False
    stop = Stop.model_validate(row._asdict())
    for request in tx.db.execute(select(reviews).where(reviews.c.outcome.is_(None))).all():
        if stop.pauses(request.domain):
            later = request.expires_at + (tx.now - max(stop.at, request.opened_at))
            tx.db.execute(update(reviews).filter_by(token=request.token).values(expires_at=later))
    return True
