"""Agents and their sessions, for scripts. Each call is an action or a query of the run. See docs/kernel.md."""

import re
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from activities.kernel import session_steps as steps
from briefing.failure import BadInput
from kernel.definitions import Action
from kernel.errors import Conflict
from kernel.messages import Cursor, Entry, Handle, Role, Turn
from workflows.kernel.run import ScriptRun

if TYPE_CHECKING:
    from pydantic_ai.agent import AbstractAgent

__all__ = ["Agents", "Entry", "Profile", "Session"]

T = TypeVar("T")

_AGENTS: dict[str, object] = {}


class Profile:
    """An agent under a key and a version. Raise `version` when the same conversation should be answered afresh."""

    def __init__(
        self,
        key: str,
        agent: "AbstractAgent[Any, Any]",
        *,
        version: int,
        attempts: int = 3,
        timeout_seconds: float = 300,
    ) -> None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,62}", key):
            raise BadInput(f"{key!r} is not a profile's key: use up to 63 lower-case letters, digits and hyphens")
        name = f"{key}@{version}"
        if _AGENTS.setdefault(name, agent) is not agent:
            raise Conflict(f"two different agents are both declared as {name}")
        self.key, self.version = key, version
        self._invoke = steps.invoking(
            agent, name=name, version=version, attempts=attempts, timeout_seconds=timeout_seconds
        )


class Session:
    """A cursor into a session's tree of entries. Each branch of a script needs one of its own."""

    def __init__(self, run: ScriptRun, handle: Handle, profile: Profile | None) -> None:
        self.id, self.parent = handle.id, handle.parent
        self._run, self._profile = run, profile
        self._leaf, self._aside, self._busy = handle.leaf, False, False
        self._followups: tuple[str, ...] = ()

    @property
    def leaf(self) -> str | None:
        """The id of the entry that the next one will follow."""
        return self._leaf

    async def transcript(self) -> list[Entry]:
        """From the root to the cursor."""
        return await self._call(steps.transcript)

    async def checkout(self, entry: str | None) -> None:
        """Moves the cursor to an entry, or before the first. What is added next starts a branch there."""
        await self._call(steps.checkout, entry)
        self._leaf, self._followups = entry, ()

    async def append(self, message: str, *, role: Role = "user", data: object = None) -> str:
        """Adds an entry without calling the model, and returns its id. The model is not shown `data`."""
        self._leaf = await self._call(steps.append, role, message, data)
        return str(self._leaf)

    async def invoke(
        self,
        message: str | None = None,
        *,
        mode: Literal["prompt", "continue", "steer", "followup"] = "prompt",
        answers: dict[str, Any] | None = None,
    ) -> Entry:
        """The agent's reply, once it has completed or is waiting for `answers` to its tool calls."""
        if mode not in ("prompt", "continue", "steer", "followup"):
            raise BadInput(f"the mode of an invoke is prompt, continue, steer or followup, not {mode!r}")
        if not (message is None if mode == "continue" else message and isinstance(message, str)):
            raise BadInput("continue takes no message, and each of the other modes takes some text")
        if answers is not None and mode in ("prompt", "steer"):
            raise BadInput("answers go with continue or followup")
        if mode == "followup":
            reply = await self._turn(Turn(mode="continue", answers=answers))
            self._followups += (str(message),)
        else:
            reply = await self._turn(Turn(mode=mode, message=message, answers=answers))
        while self._followups and not (reply and reply.status == "waiting"):
            message, self._followups = self._followups[0], self._followups[1:]
            reply = await self._turn(Turn(mode="prompt", message=message))
        if reply is None:
            raise BadInput("there is nothing to continue, as no entry comes before the cursor")
        return reply

    @contextmanager
    def excursion(self) -> Iterator[None]:
        """What is added inside is a side branch. However it ends, the cursor comes back."""
        before = self._leaf, self._aside, self._followups
        self._aside, self._followups = True, ()
        try:
            yield
        finally:
            self._leaf, self._aside, self._followups = before

    async def _turn(self, turn: Turn) -> Entry | None:
        if self._profile is None:
            raise BadInput(f"the session {self.id} was opened without a profile, so it cannot be invoked")
        if reply := await self._call(self._profile._invoke, turn):
            self._leaf = reply.id
        return reply

    async def _call(self, step: Action[..., T], *given: object) -> T:
        # Which of two calls came first would otherwise decide their cursors, and a rerun might reuse neither.
        if self._busy:
            raise BadInput("a session's handle is used by two branches at once: give each its own, with agents.open")
        self._busy = True
        try:
            return await self._run.call(step, Cursor(session=self.id, entry=self._leaf, aside=self._aside), *given)
        finally:
            self._busy = False


class Agents:
    """Taking a session locks it to the run. If another run has it, that is a StepFailed of `SessionLocked`."""

    def __init__(self, run: ScriptRun) -> None:
        self._run = run

    async def create(
        self,
        profile: Profile,
        initial: object = None,
        *,
        parent: Session | None = None,
        model: str | None = None,
        ephemeral: bool = False,
    ) -> Session:
        """A new session. The agent gets `initial` as its `deps`. An ephemeral one is archived when the run ends."""
        made = self._run.call(steps.create, profile.key, initial, parent.id if parent else None, model, ephemeral)
        return Session(self._run, await made, profile)

    async def acquire(self, profile: Profile, tag: str, initial: object = None) -> Session:
        """The one session that has this profile's key and this tag. Only the call that makes it uses `initial`."""
        return Session(self._run, await self._run.call(steps.acquire, profile.key, tag, initial), profile)

    async def open(self, session: str, profile: Profile | None = None) -> Session:
        """By its id. Without a profile it can do all but `invoke`."""
        handle = await self._run.call(steps.open_, session, profile.key if profile else None)
        return Session(self._run, handle, profile)

    async def caller(self, profile: Profile | None = None) -> Session | None:
        """The session whose id is `caller` in the run's context, if there is one."""
        session = self._run.context.get("caller")
        return None if session is None else await self.open(session, profile)

    def read(self, path: str) -> Coroutine[Any, Any, str]:
        """A text file of the worker's workspace."""
        return self._run.call(steps.read, path)
