"""How a call to a model fails."""

from briefing.failure import ErrorClass, StepError


class CallFailed(StepError):
    """No reply came."""

    def __init__(
        self,
        error_class: ErrorClass,
        detail: str,
        retry_after: float | None = None,
        *,
        may_be_billed: bool = False,
        hopeless: bool = False,
    ) -> None:
        super().__init__(error_class, detail, retry_after)
        self.may_be_billed = may_be_billed
        self.hopeless = hopeless
        """Any other request would fail the same way."""


class ErrorInReply(Exception):
    """The reply came with the status 200, as OpenRouter's does once a model has begun, and holds an error."""

    def __init__(self, status: int, body: object) -> None:
        super().__init__(status)
        self.status, self.body = status, body
