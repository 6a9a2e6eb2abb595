"""An editor's answer, and when one is needed."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, ValidationError, model_validator

from briefing.changes import Edit
from briefing.failure import BadInput
from briefing.messages import REVIEW_SIGNAL, RawSignal
from briefing.policy import Policy
from briefing.record import Record
from briefing.state import Findings

# An unreadable page or two is every day's news. Other gaps may change what an editor would choose.
_ROUTINE_GAPS = {"skipped_candidates"}


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("should be one line of printable text")
    return text


class Answer(Record):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    token: Annotated[str, Field(max_length=200), AfterValidator(_printable)]
    action: Literal["approve", "reject", "edit", "more-evidence"]
    reviewer: Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_printable)] = "anonymous"
    reason: Annotated[str, Field(max_length=2_000)] | None = None
    edit: Edit | None = None

    @model_validator(mode="after")
    def _an_edit_says_what(self) -> Self:
        if (self.action == "edit") != (self.edit is not None):
            raise ValueError("`edit` goes with the action edit, and only with that")
        return self


def explain(error: ValidationError) -> str:
    faults = [[*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")] for fault in error.errors()[:5]]
    return "; ".join(": ".join(fault) for fault in faults)


def read_signal(signal: RawSignal) -> Answer:
    if signal.name != REVIEW_SIGNAL:
        raise BadInput(f"there is no signal {signal.name!r}: an answer is the signal {REVIEW_SIGNAL!r}")
    if len(signal.arguments) != 1:
        raise BadInput(f"the signal takes one JSON object, and came with {len(signal.arguments)} arguments")
    try:
        return Answer.model_validate_json(signal.arguments[0])
    except ValidationError as error:
        raise BadInput(explain(error)) from None


def reasons_for_review(policy: Policy, findings: Findings, *, changed: bool) -> tuple[str, ...]:
    """Why a person has to look. With none, the policy has waived the gate for this edition."""
    required = ["the policy requires review"] if policy.review.mode == "required" else []
    required += ["a person has changed it"] if changed else []
    gaps = [f"a gap: {gap.kind}" for gap in findings.gaps if gap.kind not in _ROUTINE_GAPS]
    return tuple(dict.fromkeys([*required, *gaps, *findings.flags]))
