"""Agents' sessions: trees of entries, each locked to at most one run. The caller has checked the run's authority."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, insert, select, update

from briefing.phrases import with_codes
from briefing.record import Ref
from kernel import plain
from kernel.errors import Refused
from kernel.messages import Cursor, Entry, Handle, SessionArchived, SessionLocked
from store import values
from store.database import Transaction
from store.kernel import calls, runs, tables
from store.kernel.runs import LockedRun, ScriptRunRow
from store.kernel.tables import drafts, entries, sessions


@dataclass(frozen=True)
class SessionPast:
    """What an invoke starts from. Each message is JSON, which only pydantic-ai reads."""

    initial: Any
    model: str | None
    last: Entry | None
    messages: list[str]
    """Up to the agent's last reply."""
    since: list[Entry]
    draft: list[str]


def create(locked: LockedRun, session_id: str, profile: str, initial: object, **more: str | bool | None) -> Handle:
    """With a `tag`, the profile's session that has it, if there is one. The unique constraint settles a race."""
    tx, tag = locked.tx, more.get("tag")
    row = {"id": session_id, "profile": profile, "made_by": locked.run.id, "created_at": tx.now, "ephemeral": False}
    row["initial"] = values.keep_json(tx, plain.to_json(initial, "initial"))
    tx.add_if_new(sessions, **row | more)
    tagged = select(sessions.c.id).where(sessions.c.profile == profile, sessions.c.tag == tag)
    return open_(locked, session_id if tag is None else tx.db.execute(tagged).scalar_one(), profile)


def open_(locked: LockedRun, session_id: str, profile: str | None) -> Handle:
    session = _take(locked, session_id)
    if profile not in (None, session.profile):
        raise Refused(f"the session {session_id} has the profile {session.profile}, not {profile}")
    return Handle.model_validate(session, from_attributes=True)


def release(locked: LockedRun) -> None:
    locked.tx.db.execute(update(sessions).where(sessions.c.locked_by == locked.run.id).values(locked_by=None))


def checkout(locked: LockedRun, to: Cursor) -> None:
    _take(locked, to.session)
    _depth(locked.tx, to)
    if not to.aside:
        locked.tx.db.execute(update(sessions).where(sessions.c.id == to.session).values(leaf=to.entry))


def append(locked: LockedRun, at: Cursor, entry: Entry, messages: Sequence[values.Packed] | None = None) -> Cursor:
    tx, after = locked.tx, at.model_copy(update={"entry": entry.id})
    added = insert(entries).values(
        id=entry.id,
        session=at.session,
        parent=at.entry,
        depth=_depth(tx, at) + 1,
        body=entry.model_dump(),
        messages=messages and _kept(tx, messages),
        created_at=tx.now,
    )
    tx.db.execute(added)
    checkout(locked, after)
    return after


def transcript(locked: LockedRun, at: Cursor) -> list[Entry]:
    _take(locked, at.session)
    return [_entry(row) for row in _path(locked.tx, at, entries.c.parent.is_not(None))]


def past(locked: LockedRun, at: Cursor, key: str) -> SessionPast:
    tx, session = locked.tx, _take(locked, at.session)
    path = _path(tx, at, entries.c.messages.is_(None))
    replied = path[0].messages if path else None
    return SessionPast(
        initial=values.load(tx, session.initial, object),
        model=session.model,
        last=_entry(path[-1]) if path else None,
        messages=values.load_all(tx, replied or [], str),
        since=[_entry(row) for row in path if row.messages is None],
        draft=values.load_all(tx, tx.db.scalar(select(drafts.c.messages).where(drafts.c.key == key)) or [], str),
    )


def keep_draft(locked: LockedRun, key: str, messages: Sequence[values.Packed]) -> None:
    drop_draft(locked, key)
    locked.tx.db.execute(insert(drafts).values(key=key, messages=_kept(locked.tx, messages)))


def drop_draft(locked: LockedRun, key: str) -> None:
    locked.tx.db.execute(delete(drafts).where(drafts.c.key == key))


def _take(locked: LockedRun, session_id: str) -> Row[Any]:
    tx, run_id = locked.tx, locked.run.id
    query = select(sessions).where(sessions.c.id == session_id).with_for_update(key_share=True)
    if (session := tx.db.execute(query).first()) is None:
        raise Refused(f"there is no session {session_id}")
    # Derived, so that no kind of ending can miss it, and a rerun finds the sessions that its journal names.
    if session.ephemeral and runs.find(tx, session.made_by).status.ended:
        raise SessionArchived(f"the session {session_id} was archived when {session.made_by} ended")
    if session.locked_by != run_id:
        if session.locked_by and not _waits_for(tx, session.locked_by, locked.run):
            raise SessionLocked(f"the session {session_id} is in use by {session.locked_by}")
        tx.db.execute(update(sessions).where(sessions.c.id == session_id).values(locked_by=run_id))
    return session


def _waits_for(tx: Transaction, holder: str, run: ScriptRunRow) -> bool:
    """A child can be at work before its parent has come to rest, and so before the parent's locks are released."""
    awaited = (tables.calls.c.key == run.parent_call) & (tables.calls.c.state == "waiting")
    if not (run.parent and calls.fetch(tx, awaited)):
        return False
    return run.parent == holder or _waits_for(tx, holder, runs.find(tx, run.parent))


def _depth(tx: Transaction, at: Cursor) -> int:
    if at.entry is None:
        return 0
    depth = tx.db.scalar(select(entries.c.depth).where(entries.c.id == at.entry, entries.c.session == at.session))
    if depth is None:
        raise Refused(f"the session {at.session} has no entry {at.entry}")
    return int(depth)


def _path(tx: Transaction, at: Cursor, goes_on: ColumnElement[bool]) -> Sequence[Row[Any]]:
    """From the nearest entry above the cursor of which `goes_on` is false, or else the root, down to the cursor."""
    links = select(entries.c.id, entries.c.parent, goes_on.label("goes_on"))
    path = links.where(entries.c.id == at.entry).cte(recursive=True)
    path = path.union_all(links.join(path, path.c.parent == entries.c.id).where(path.c.goes_on))
    return tx.db.execute(select(entries).join(path, path.c.id == entries.c.id).order_by(entries.c.depth)).all()


def _entry(row: Row[Any]) -> Entry:
    """Its data is a script's or a model's, so what the column took for a phrase is turned back."""
    return Entry(**with_codes(row.body))


def _kept(tx: Transaction, messages: Sequence[values.Packed]) -> list[Ref]:
    values.save(tx, messages)
    return [each.ref for each in messages]
