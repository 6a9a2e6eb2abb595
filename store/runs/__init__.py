"""Runs: finding them, opening them, and moving them through their states under the edition's lock."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Row, Select, bindparam, insert, select, update

from briefing.failure import BadInput
from briefing.ids import Edition, parse_run
from briefing.messages import Trigger
from briefing.phrases import Phrase
from briefing.record import Ref
from briefing.run.inputs import Inputs, Reading
from briefing.run.status import TRANSITIONS, RunCause, RunStatus
from settle import fingerprint
from settle.effects import Version
from settle.sql import Ledger, Scope, may_be_public, may_have_arrived, versions_in
from store import stops
from store.database import Transaction
from store.tables import runs

_BY_ID = select(runs).where(runs.c.id == bindparam("id"))
_OF_EDITION = select(runs).where(runs.c.domain == bindparam("domain"), runs.c.day == bindparam("day"))
_NEWEST = _OF_EDITION.order_by(runs.c.number.desc()).limit(1)


@dataclass
class Run:
    id: str
    edition: Edition
    number: int
    thread_id: str
    status: RunStatus
    trigger: Trigger
    corrects: str | None
    """The run whose published version this one starts from."""
    inputs: Inputs
    runtime: dict[str, str] | None
    policy: Ref | None
    ending: str | None
    """Why it was cancelled or failed."""
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def trace_id(self) -> str:
        """Any process can work it out at any time. The time keeps apart two workspaces that have one domain's name."""
        return fingerprint([self.id, self.created_at.isoformat()])[:32]


@dataclass(frozen=True)
class LockedEdition:
    """An edition under its lock, with its newest run. Every change to a run is made through one."""

    tx: Transaction
    scope: Scope
    run: Run

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.scope, stopped=self._is_stopped, phrase=Phrase)

    def _is_stopped(self, version: Version, target: str) -> bool:
        return stops.of_sends(self.tx, self.run.edition.domain, withdrawal=version.withdraws) is not None

    def has_arrived(self, version: int) -> bool:
        """Whether anything of a version may have reached a target."""
        return bool(self.tx.db.scalar(select(may_have_arrived(self.scope.name, version))))

    def update(self, **fields: Any) -> None:
        row = {
            name: each.model_dump(mode="json") if isinstance(each, BaseModel) else each for name, each in fields.items()
        }
        self.tx.db.execute(update(runs).where(runs.c.id == self.run.id).values(row))
        vars(self.run).update(fields)

    def move(self, cause: RunCause, **fields: Any) -> None:
        status = TRANSITIONS[self.run.status, cause]
        self.update(status=status, finished_at=self.tx.now if status.ended else None, **fields)
        if status.ended:
            self.scope.lease(None)

    def move_if_possible(self, cause: RunCause, **fields: Any) -> None:
        if (self.run.status, cause) in TRANSITIONS:
            self.move(cause, **fields)


def lock_edition(tx: Transaction, edition: Edition) -> LockedEdition:
    scope = tx.lock(edition.id)
    if (run := newest_run(tx, edition)) is None:
        raise BadInput(Phrase("no such run: {edition}", edition.id))
    return LockedEdition(tx, scope, run)


def open_run(tx: Transaction, edition: Edition, trigger: Trigger) -> Run:
    """The edition's run, which is a new one only if `wants_a_run`."""
    scope = tx.lock(edition.id)
    last = newest_run(tx, edition)
    if last and not wants_a_run(tx, edition, trigger):
        return last
    # A cancel is a wish to start again. A failure or an empty draft must not cost an editor's work.
    kept = last.inputs if last and last.status is not RunStatus.CANCELLED else None
    return _create(tx, scope, edition, last.number + 1 if last else 1, trigger, None, kept)


def wants_a_run(tx: Transaction, edition: Edition, trigger: Trigger) -> bool:
    """After a run that came to nothing a person may ask again, and so may the schedule if that run was early."""
    if not (last := newest_run(tx, edition)):
        return True
    if trigger.type == "cron":
        # A cancel or a rejection is a person's decision about the day.
        again = last.status is not RunStatus.CANCELLED and last.created_at < trigger.time <= tx.now
    else:
        again = trigger.type == "manual"
    return again and last.status.ended and not public_versions(tx, edition)


def public_versions(tx: Transaction, edition: Edition) -> list[int]:
    """Those that may have reached a target, or still can. The last is the one that stands."""
    numbers = [each.number for each in versions_in(tx.db, edition.id)]
    return [each for each in numbers if tx.db.scalar(select(may_be_public(edition.id, each)))]


def open_next_run(locked: LockedEdition, trigger: Trigger, corrects: str) -> LockedEdition:
    run = _create(locked.tx, locked.scope, locked.run.edition, locked.run.number + 1, trigger, corrects, None)
    return LockedEdition(locked.tx, locked.scope, run)


def _create(
    tx: Transaction,
    scope: Scope,
    edition: Edition,
    number: int,
    trigger: Trigger,
    corrects: str | None,
    kept: Inputs | None,
) -> Run:
    run_id = edition.run_id(number)
    inputs = kept.for_a_fresh_reading(run_id) if kept else Inputs(reading=Reading(id=run_id))
    scope.lease(run_id)
    created = insert(runs).values(
        id=run_id,
        domain=edition.domain,
        day=edition.day,
        number=number,
        thread_id=run_id,
        status=RunStatus.CREATED,
        trigger=trigger.model_dump(mode="json"),
        corrects=corrects,
        inputs=inputs.model_dump(mode="json"),
        created_at=tx.now,
    )
    return _run(tx.db.execute(created.returning(runs)).one())


def newest_run(tx: Transaction, edition: Edition) -> Run | None:
    row = tx.db.execute(_NEWEST, {"domain": edition.domain, "day": edition.day}).first()
    return _run(row) if row else None


def find_run(tx: Transaction, name: str) -> Run:
    edition, number = parse_run(name)
    if number is None:
        run = newest_run(tx, edition)
    else:
        row = tx.db.execute(_BY_ID, {"id": name}).first()
        run = _run(row) if row else None
    if run is None:
        raise BadInput(Phrase("no such run: {name}. `nightdesk list` shows the runs that there are", name))
    return run


def latest_of(tx: Transaction, domain: str, *, preferring: RunStatus | None = None) -> Run:
    found = recent_runs(tx, domain, preferring, 1) or recent_runs(tx, domain, None, 1)
    if not found:
        raise BadInput(Phrase("no such run: {domain!r}. `nightdesk run` starts one", domain))
    return found[0]


def live_runs(tx: Transaction) -> list[Run]:
    return runs_where(tx, runs.c.finished_at.is_(None))


def run_at(tx: Transaction, edition: Edition, time: datetime) -> Run:
    """The run that was then the edition's newest."""
    its_runs = runs_where(tx, runs.c.domain == edition.domain, runs.c.day == edition.day)
    return max(its_runs, key=lambda run: (run.created_at <= time, run.number))


def runs_where(tx: Transaction, *conditions: ColumnElement[bool]) -> list[Run]:
    return [_run(row) for row in tx.db.execute(select(runs).where(*conditions))]


def run_ids_of(edition: Edition) -> Select[str]:
    return select(runs.c.id).where(runs.c.domain == edition.domain, runs.c.day == edition.day)


def editions_of(tx: Transaction, domain: str) -> list[Edition]:
    days = tx.db.scalars(select(runs.c.day).where(runs.c.domain == domain).distinct().order_by(runs.c.day))
    return [Edition(domain=domain, day=day) for day in days]


def recent_runs(tx: Transaction, domain: str | None, status: RunStatus | None, limit: int) -> list[Run]:
    query = select(runs).order_by(runs.c.day.desc(), runs.c.domain, runs.c.number.desc()).limit(limit)
    if domain:
        query = query.where(runs.c.domain == domain)
    if status:
        query = query.where(runs.c.status == status)
    return [_run(row) for row in tx.db.execute(query)]


def _run(row: Row[Any]) -> Run:
    fields = row._asdict()
    fields["edition"] = Edition(domain=fields.pop("domain"), day=fields.pop("day"))
    fields["status"], fields["trigger"] = RunStatus(row.status), Trigger(**row.trigger)
    fields["inputs"] = Inputs.model_validate(row.inputs)
    return Run(**fields)
