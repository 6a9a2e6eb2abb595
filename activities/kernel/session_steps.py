"""The actions and queries behind `Agents`. A script's module imports this, so the database is imported only on use."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from activities.kernel.step import current_step
from kernel.definitions import Action, action, query
from kernel.messages import Cursor, Entry, Handle, Id, Name, Role, Turn

if TYPE_CHECKING:
    from pydantic_ai.agent import AbstractAgent

    from store.kernel.runs import LockedRun

T = TypeVar("T")


@action(version=1, name="agents.create")
async def create(profile: str, initial: Any, parent: Id | None, model: Name | None, ephemeral: bool) -> Handle:
    from store.kernel import sessions

    key = current_step().key
    return await _commit(
        lambda locked: sessions.create(locked, key, profile, initial, parent=parent, model=model, ephemeral=ephemeral)
    )


@action(version=1, name="agents.acquire")
async def acquire(profile: str, tag: Name, initial: Any) -> Handle:
    from store.kernel import sessions

    key = current_step().key
    return await _commit(lambda locked: sessions.create(locked, key, profile, initial, tag=tag))


@action(version=1, name="agents.open")
async def open_(session: Id, profile: str | None) -> Handle:
    from store.kernel import sessions

    return await _commit(lambda locked: sessions.open_(locked, session, profile))


@action(version=1, name="session.checkout")
async def checkout(at: Cursor, entry: Id | None) -> None:
    from store.kernel import sessions

    await _commit(lambda locked: sessions.checkout(locked, at.model_copy(update={"entry": entry})))


@action(version=1, name="session.append")
async def append(at: Cursor, role: Role, message: str, data: Any) -> str | None:
    from store.kernel import sessions

    entry = Entry(id=current_step().key, role=role, message=message, data=data)
    return await _commit(lambda locked: sessions.append(locked, at, entry).entry)


@query(version=1, name="session.transcript")
async def transcript(at: Cursor) -> list[Entry]:
    from store.kernel import sessions

    return await _commit(lambda locked: sessions.transcript(locked, at))


@query(version=1, name="agents.read")
async def read(path: str) -> str:
    from activities.kernel import files
    from activities.kernel.context import CALL_CONTEXT

    return await asyncio.to_thread(files.read, CALL_CONTEXT.get().workspace, path)


def invoking(agent: "AbstractAgent[Any, Any]", **declared: Any) -> Action[[Cursor, Turn], Entry | None]:
    @action(**declared)
    async def invoke(at: Cursor, turn: Turn) -> Entry | None:
        from activities.kernel import turns

        return await turns.take(agent, at, turn)

    return invoke


async def _commit(work: Callable[["LockedRun"], T]) -> T:
    from activities.kernel.context import CALL_CONTEXT

    return await CALL_CONTEXT.get().write(work, as_result=True)
