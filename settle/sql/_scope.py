"""A scope's revision and lease, and the commit that they guard."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, insert, select, update

from settle._validity import Authority, Committed, Reason, Refused, Work, lapse
from settle.sql._tables import changes, insert_into, refusals, results, scopes

# Below the number of parameters that either database takes in one statement.
_LOOKUP_BATCH = 5_000


@dataclass(frozen=True)
class Change:
    id: str
    revision: int
    detail: Any
    at: datetime


@dataclass(frozen=True)
class Refusal:
    subject: str
    reason: str
    detail: Any
    at: datetime


class Scope:
    """One unit of single-writer, locked from construction until the caller's transaction ends.

    Whatever else the caller writes in that transaction is covered by the same decision, so there is no gap
    between checking and writing. Make no outside call while you hold it, and make only one per transaction.
    """

    def __init__(self, db: Connection, name: str, *, now: datetime) -> None:
        self.db, self.name, self.now = db, name, now
        # A write, because that is what takes the row's lock on PostgreSQL and the file's on SQLite.
        row = db.execute(
            insert_into(db, scopes)
            .values(id=name, revision=1, epoch=0, change_open=False)
            .on_conflict_do_update(index_elements=["id"], set_={"epoch": scopes.c.epoch})
            .returning(scopes)
        ).one()
        self.revision: int = row.revision
        self.epoch: int = row.epoch
        self.owner: str | None = row.owner
        self.change_open: bool = row.change_open

    @property
    def authority(self) -> Authority:
        return Authority(self.name, self.revision, self.epoch)

    def lease(self, owner: str | None) -> Authority:
        """Hands the scope to `owner`, or to nobody. All earlier authority lapses, and any open change is dropped."""
        self._set(owner=owner, epoch=self.epoch + 1, change_open=False)
        return self.authority

    def receive(self, change_id: str, detail: Any = None) -> bool:
        """Advances the revision for a change of input. False, and nothing happens, if the id was seen before."""
        recorded = self.db.execute(
            insert_into(self.db, changes)
            .values(scope=self.name, id=change_id, revision=self.revision + 1, detail=detail, at=self.now)
            .on_conflict_do_nothing()
            .returning(changes.c.id)
        ).first()
        if recorded:
            self._set(revision=self.revision + 1, change_open=True)
        return recorded is not None

    def close_change(self) -> None:
        """The newest revision has been accepted, so nothing is held back on its account any more."""
        self._set(change_open=False)

    def admit(self, authority: Authority, subject: str) -> Refused | None:
        """None if `authority` still holds. Otherwise the refusal, which is recorded under `subject`."""
        if reason := lapse(authority, self.authority):
            self.refuse(subject, reason, {"held": asdict(authority), "current": asdict(self.authority)})
            return Refused(reason)
        return None

    def submit(self, authority: Authority, work: Work, value: str) -> Committed | Refused:
        """Validates and commits in one. The first value for `work` stands, and the same one again is a no-op."""
        if refused := self.admit(authority, work.name):
            return refused
        standing: str = self.db.execute(
            insert_into(self.db, results)
            .values(**asdict(work), **asdict(authority), value=value, at=self.now)
            .on_conflict_do_update(index_elements=list(results.primary_key), set_={"value": results.c.value})
            .returning(results.c.value)
        ).scalar_one()
        if standing != value:
            self.refuse(work.name, Reason.ALREADY_COMMITTED, {"fingerprint": work.fingerprint})
            return Refused(Reason.ALREADY_COMMITTED)
        return Committed(value)

    def refuse(self, subject: str, reason: str, detail: Any = None) -> None:
        """Records a refusal. Hosts use it for their own, such as an answer to a question that is no longer open."""
        self.db.execute(
            insert(refusals).values(scope=self.name, subject=subject, reason=reason, detail=detail, at=self.now)
        )

    def _set(self, **fields: Any) -> None:
        self.db.execute(update(scopes).where(scopes.c.id == self.name).values(**fields))
        vars(self).update(fields)


def current_authority(db: Connection, scope: str) -> Authority | None:
    """For starting work and for display. It may be out of date at once, which `submit` finds out."""
    row = db.execute(select(scopes).where(scopes.c.id == scope)).first()
    return Authority(scope, row.revision, row.epoch) if row else None


def committed(db: Connection, scope: str, works: Sequence[Work]) -> Mapping[Work, str]:
    """The values that any revision committed for these, and that need not be computed again."""
    found: dict[Work, str] = {}
    for name, version in {(work.name, work.version) for work in works}:
        wanted = [work.fingerprint for work in works if (work.name, work.version) == (name, version)]
        for start in range(0, len(wanted), _LOOKUP_BATCH):
            rows = db.execute(
                select(results.c.fingerprint, results.c.value).where(
                    results.c.scope == scope,
                    results.c.name == name,
                    results.c.version == version,
                    results.c.fingerprint.in_(wanted[start : start + _LOOKUP_BATCH]),
                )
            )
            found |= {Work(name, version, row.fingerprint): row.value for row in rows}
    return found


def changes_in(db: Connection, scope: str) -> list[Change]:
    rows = db.execute(select(changes).where(changes.c.scope == scope).order_by(changes.c.revision))
    return [Change(row.id, row.revision, row.detail, row.at) for row in rows]


def refusals_in(db: Connection, scope: str) -> list[Refusal]:
    rows = db.execute(select(refusals).where(refusals.c.scope == scope).order_by(refusals.c.id))
    return [Refusal(row.subject, row.reason, row.detail, row.at) for row in rows]
