"""The six classes of error, and what is done about each."""

from enum import StrEnum

from briefing.record import Record


class ErrorClass(StrEnum):
    TRANSIENT_IO = "transient_io"
    RATE_LIMIT = "rate_limit"
    DETERMINISTIC_VALIDATION = "deterministic_validation"
    SEMANTIC_UNCERTAINTY = "semantic_uncertainty"
    POLICY_VIOLATION = "policy_violation"
    SIDE_EFFECT_UNKNOWN = "side_effect_unknown"


class Failure(Record):
    error_class: ErrorClass
    detail: str


class StepError(Exception):
    """Work failed for a known reason. `detail` is shown to the editor."""

    def __init__(self, error_class: ErrorClass, detail: str, retry_after: float | None = None) -> None:
        # All arguments go to the base class so that the error survives pickling between processes.
        super().__init__(error_class, detail, retry_after)
        self.failure = Failure(error_class=error_class, detail=detail)
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.failure.detail
