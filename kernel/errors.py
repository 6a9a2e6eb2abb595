"""What the kernel raises."""

from briefing.failure import BadInput


class Conflict(Exception):
    """It contradicts what is on record: another definition, run, answer or completion got there first."""


class Late(Exception):
    """The run has ended, or no longer waits for it."""


class NotFound(BadInput):
    """There is no such workflow, run, question or deferred action."""


class Refused(Exception):
    """For an action or a target to raise: it certainly did nothing. An action that raises it is not tried again."""


class StepFailed(Exception):
    """Raised in a script when a call has failed for good. A database or worker that is away never causes it."""

    def __init__(self, step: str, cause: str, detail: str) -> None:
        super().__init__(f"{step}: {detail}")
        self.step, self.detail = step, detail
        self.cause = cause
        """The class of what the action raised, or `TimedOut`, `Undelivered`, `ChildFailed` or `CompletedAsFailed`."""
