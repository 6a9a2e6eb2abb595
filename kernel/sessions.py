"""What a script and its agents' actions say to each other."""

from typing import Annotated, Any, Literal

from pydantic import StringConstraints

from briefing.record import Record
from kernel.errors import Refused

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
