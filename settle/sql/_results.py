"""The one table of finished work, and what a revision still lacks. The caller of each write holds the scope's lock."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache

from sqlalchemy import ColumnElement, Connection, Executable, bindparam, exists, func, select

from settle._validity import Authority, Work
from settle.sql.tables import conditions, insert_for, required_work, results

# Below the number of parameters that either database takes in one statement.
_LOOKUP_BATCH = 5_000
_VALUES = select(results.c.fingerprint, results.c.value).where(
    results.c.scope == bindparam("scope"),
    results.c.name == bindparam("name"),
    results.c.version == bindparam("version"),
    results.c.fingerprint.in_(bindparam("wanted")),
)


def committed(db: Connection, scope: str, works: Sequence[Work]) -> Mapping[Work, str]:
    """The values that any revision committed for these, and that need not be computed again."""
    found: dict[Work, str] = {}
    for name, version in {(work.name, work.version) for work in works}:
        wanted = [work.fingerprint for work in works if (work.name, work.version) == (name, version)]
        for start in range(0, len(wanted), _LOOKUP_BATCH):
            batch = wanted[start : start + _LOOKUP_BATCH]
            rows = db.execute(_VALUES, {"scope": scope, "name": name, "version": version, "wanted": batch})
            found |= {Work(name, version, row.fingerprint): row.value for row in rows}
    return found


def accept(db: Connection, authority: Authority, work: Work, value: str, now: datetime) -> bool:
    """Makes `value` count for the revision. False, and nothing changes, if `work` has another value."""
    row = vars(work) | vars(authority) | {"value": value, "at": now, "accepted_in": authority.revision}
    among = {"in_scope": authority.scope, "in_revision": authority.revision}
    written = db.execute(_accepting(db.dialect.name), row | among).first()
    return written is not None or committed(db, authority.scope, [work])[work] == value


@cache
def _accepting(dialect: str) -> Executable:
    position = select(func.coalesce(func.max(results.c.position), 0) + 1).where(
        results.c.scope == bindparam("in_scope"), results.c.accepted_in == bindparam("in_revision")
    )
    row = insert_for(dialect, results).values(position=position.scalar_subquery())
    return row.on_conflict_do_update(
        index_elements=list(results.primary_key),
        set_={"accepted_in": row.excluded.accepted_in, "position": row.excluded.position},
        # A repeat within one revision keeps its place, so a late retry cannot hide a later commit.
        where=(results.c.value == row.excluded.value) & (results.c.accepted_in != row.excluded.accepted_in),
    ).returning(results.c.position)


def last_accepted(db: Connection, authority: Authority, name: str | None) -> str | None:
    query = select(results.c.value).where(_accepted_in(authority)).order_by(results.c.position.desc()).limit(1)
    value: str | None = db.scalar(query if name is None else query.where(results.c.name == name))
    return value


def unmet(db: Connection, authority: Authority) -> list[str | Work]:
    names = db.scalars(
        select(conditions.c.name).filter_by(scope=authority.scope, revision=authority.revision, satisfied=False)
    ).all()
    key = [required_work.c.name, required_work.c.version, required_work.c.fingerprint]
    done = exists().where(_accepted_in(authority), *(results.c[column.name] == column for column in key))
    works = db.execute(select(*key).filter_by(scope=authority.scope, revision=authority.revision).where(~done))
    # Sorted here, because the two databases collate text differently.
    return [*sorted(names), *(Work(*row) for row in sorted(works))]


def _accepted_in(authority: Authority) -> ColumnElement[bool]:
    return (results.c.scope == authority.scope) & (results.c.accepted_in == authority.revision)
