"""What a script, its workflow and their activities say to each other. Values are JSON text."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import StringConstraints

from briefing.failure import BadInput
from briefing.messages import WAKE_SIGNAL, Activity, signal_id
from briefing.record import Record
from kernel.errors import Refused

SCRIPT_WORKFLOW = "script"
UNDO_WORKFLOW = "script-undo"
SCRIPT_TRIGGER_WORKFLOW = "script-trigger"
SCRIPT_ATTRIBUTE = "NightdeskScript"
WAITS_ATTRIBUTE = "NightdeskWaits"
SCOPE_PREFIX = "script/"
ANSWER_SIGNAL = "answer"
SCRIPT_TASK_TIMEOUT = timedelta(seconds=20)
"""A worker that has not seen a run before replays its whole history within one workflow task."""

Kind = Literal[
    "action", "query", "now", "random", "checkpoint", "event", "log", "progress",
    "sleep", "signal", "ask", "child", "publish",
]  # fmt: skip


def workflow_id(run_id: str) -> str:
    """Also the run's scope in `settle`."""
    return SCOPE_PREFIX + run_id


def undo_workflow_id(run_id: str) -> str:
    return f"undo/{run_id}"


def is_of_a_script(scope: str) -> bool:
    return scope.startswith(SCOPE_PREFIX)


def domain_of_script(key: str) -> str:
    """What stands for a script wherever a domain is named: in a role, in the record of acts, and among schedules."""
    check_key(key)
    return SCOPE_PREFIX + key


def check_key(key: str) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,62}", key):
        raise BadInput(f"{key!r} is not a workflow's key: use up to 63 lower-case letters, digits and hyphens")


def check_signal_name(name: str) -> None:
    if name in (WAKE_SIGNAL, ANSWER_SIGNAL) or not (name and name.isprintable()):
        raise BadInput(f"a signal cannot be called {name!r}")


def task_queue(reference: str) -> str:
    """One for each version of each workflow, so that Temporal itself hands a run only to a worker that has its code.

    A key alone names the queue of its triggers and undos, which are for whichever version is deployed.
    """
    return f"nightdesk/{reference}"


class ScriptStatus(StrEnum):
    RUNNING = "RUNNING"
    WAITING = "WAITING"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"

    @property
    def ended(self) -> bool:
        return self not in (ScriptStatus.RUNNING, ScriptStatus.WAITING)


class Undo(StrEnum):
    UNDOING = "UNDOING"
    WAITING = "WAITING"
    """For a person, or for a stop to be lifted."""
    UNDONE = "UNDONE"


class Stamp(Record):
    """The authority under which one pass of a script commits."""

    run_id: str
    revision: int
    epoch: int


class Identity(Record):
    """A definition, as SQL knows it."""

    key: str
    version: int
    manifest: str
    requires: tuple[str, ...] = ()
    undo: bool = False

    @property
    def reference(self) -> str:
        return f"{self.key}@{self.version}"


class ScriptCall(Record):
    stamp: Stamp
    slot: str
    """What the call is, and so what may be reused for it: see `workflows.kernel.branches`."""
    kind: Kind
    name: str
    branch: tuple[str, ...] = ()
    """For each `map` or `all` that it is inside, that one's label and then its item's."""
    position: tuple[int, ...] = ()
    """For display: its place in its branch, after the places of its forks and their items."""
    input: str = "null"
    version: int = 1
    locator: str = ""
    place: str | None = None
    """Set for an ordered action: the slot that it has is the only valid one at this place."""
    seconds: float | None = None
    """How long a wait may last."""
    json_schema: dict[str, Any] | None = None
    """What an answer, a signal or a deferred result has to fit."""
    child: Identity | None = None
    option: str | None = None
    """A child's cancel policy, or a publication's name."""
    detached: bool = False
    key: str | None = None
    """Set when it is looked at again. The slot may differ by then, if a deploy has changed a type or a version."""
    misfit: str | None = None
    """Why the script's own types refuse what came for it."""
    last_answer: str | None = None
    """The key of the last question that its branch has had an answer to."""
    inherited: tuple[str, ...] = ()
    """The keys of the publications and children that this pass came to in another execution, before a reset."""
    execution: str = ""
    """Temporal's run id, which the activity fills in."""
    started_at: datetime | None = None
    """When Temporal began this attempt, which the activity fills in too."""


class CallOutcome(Record):
    state: Literal["done", "failed", "waiting", "lapsed"]
    key: str = ""
    value: str = "null"
    cause: str = ""
    detail: str = ""
    seconds: float | None = None
    """For a wait, when to look again if nothing marks it ready before."""
    start: str | None = None
    """The id of a child run whose workflow is to be started."""
    execution: str = ""


class Opened(Record):
    stamp: Stamp
    definition: Identity
    ours: bool
    """Whether it is live, and for the version whose task queue this is."""
    input: str
    context: str
    lap: int = 1
    searchable: bool = False


class Signal(Record):
    id: str
    name: str
    arguments: tuple[str, ...]
    place_after_reset: int = 0

    @classmethod
    def received(cls, name: str, payloads: Sequence[bytes], execution: Sequence[str | None], number: int) -> "Signal":
        texts = tuple(each.decode(errors="replace") for each in payloads[:2])
        return cls(id=signal_id(name, texts, execution, number), name=name[:200], arguments=texts)


class Ending(Record):
    result: str | None = None
    error: str | None = None
    continue_with: str | None = None


class ScriptSync(Record):
    stamp: Stamp
    signals: tuple[Signal, ...] = ()
    cancel: bool = False
    idle: bool = False
    held: tuple[str, ...] = ()
    """At its first rest, the keys of the calls in which it waits or has taken a signal."""
    inherited: tuple[str, ...] = ()
    """As in a call, for the end of a lap."""
    abandoned: tuple[str, ...] = ()
    """The keys of waits that the script has left."""
    ending: Ending | None = None
    execution: str = ""
    started_at: datetime | None = None


class OpenWait(Record):
    kind: Kind
    name: str
    count: int


class ScriptSynced(Record):
    stamp: Stamp
    status: ScriptStatus
    reference: str
    stirred: tuple[str, ...] = ()
    """The keys of the waits that are ready to be looked at again. Histories hold the field under this name."""
    was_reset: bool = False
    waits: tuple[OpenWait, ...] = ()


class ScriptState(Record):
    """What the query `state` gives."""

    run_id: str
    workflow: str
    status: ScriptStatus
    revision: int
    waits: tuple[OpenWait, ...] = ()


OPEN_SCRIPT = Activity[str, Opened | None]("open_script", Opened | None)
SCRIPT_CALL = Activity[ScriptCall, CallOutcome]("script_call", CallOutcome)
SYNC_SCRIPT = Activity[ScriptSync, ScriptSynced]("sync_script", ScriptSynced)
UNDO_SEND = Activity[str, float | None]("undo_send", float | None)
"""Returns the seconds until its next move, or None if nothing is due."""
START_SCRIPT = Activity[datetime, str]("start_script", str)


Id = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]
"""Of a session or an entry."""
Name = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f]+$", max_length=200)]
Role = Literal["user", "assistant"]


class SessionLocked(Refused):
    """Another run is using the session."""


class SessionArchived(Refused):
    """The session was ephemeral, and the run that made it has ended."""


class Entry(Record):
    id: str
    role: Role
    message: str
    data: Any = None
    """A structured output, the tool calls that the agent waits for, or what was given to `append`."""
    status: Literal["completed", "waiting"] = "completed"


class Handle(Record):
    """A session, as it was when a script took it."""

    id: str
    profile: str
    parent: str | None
    leaf: str | None


class Cursor(Record):
    session: Id
    entry: Id | None
    aside: bool = False
    """In an excursion. The session's own leaf then stays where it is, so no ending can strand it there."""


class Turn(Record):
    """What an invoke asks for."""

    mode: Literal["prompt", "continue", "steer"]
    message: str | None = None
    answers: dict[str, Any] | None = None
