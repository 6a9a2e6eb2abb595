"""Workflows of your own, as plain async scripts, with reuse, review and publish-once. See docs/kernel.md."""

from typing import TYPE_CHECKING, Any

from activities.kernel.step import ScriptStep as Step
from activities.kernel.step import current_step
from briefing.failure import BadInput
from kernel.definitions import Pending, action, observer, query, target, workflow
from kernel.errors import Conflict, Late, NotFound, Refused, StepFailed
from workflows.kernel.run import ScriptRun as Run

if TYPE_CHECKING:
    from nightdesk.kernel._runs import Runs, connect

__all__ = [
    "BadInput",
    "Conflict",
    "Late",
    "NotFound",
    "Pending",
    "Refused",
    "Run",
    "Runs",
    "Step",
    "StepFailed",
    "action",
    "connect",
    "current_step",
    "observer",
    "query",
    "target",
    "workflow",
]


def __getattr__(name: str) -> Any:
    """The client brings the database with it, and a module that only declares workflows has no use for that."""
    if name not in ("Runs", "connect"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from nightdesk.kernel import _runs

    return getattr(_runs, name)
