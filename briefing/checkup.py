"""What `doctor` asks of a worker, and what it finds."""

from typing import Literal

from briefing.messages import Activity
from briefing.record import Record

CHECKUP_WORKFLOW = "checkup"

Part = Literal["policy", "database", "temporal", "workers", "schedules", "sources", "models", "targets"]
State = Literal["ok", "warning", "fault"]


class Finding(Record):
    part: Part
    subject: str
    state: State
    detail: str
    fix: str | None = None
    checked_by: str | None = None
    """The worker, if it was not the command itself."""


class Setup(Record):
    """What every process of one deployment has to agree on."""

    version: str
    database: str
    policies: dict[str, str]


class Checkup(Record):
    part: Literal["workers", "sources", "models", "targets"]
    subject: str
    """A domain, or for `workers` a duty."""
    asker: Setup | None = None


CHECK_UP = Activity[Checkup, list[Finding]]("check_up", list[Finding])


def ok(part: Part, subject: str, detail: str) -> Finding:
    return Finding(part=part, subject=subject, state="ok", detail=detail)


def warning(part: Part, subject: str, detail: str, fix: str) -> Finding:
    return Finding(part=part, subject=subject, state="warning", detail=detail, fix=fix)


def fault(part: Part, subject: str, detail: str, fix: str) -> Finding:
    return Finding(part=part, subject=subject, state="fault", detail=detail, fix=fix)
