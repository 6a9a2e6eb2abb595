"""An editor's answer."""

from typing import Annotated, Self

from pydantic import AfterValidator, ConfigDict, Field, ValidationError, model_validator

from briefing.failure import BadInput
from briefing.messages import MAX_SIGNAL_BYTES, REVIEW_SIGNAL, Action, RawSignal
from briefing.phrases import Phrase, fault_of, joined, term
from briefing.plain_text import is_plain, without_bidi_controls
from briefing.record import Record
from briefing.run.changes import Edit

REQUIRED = Phrase("the policy requires review")
"""The reason for a review that says nothing about the draft."""


def _printable(text: str) -> str:
    if not is_plain(text):
        raise ValueError(Phrase("should be one line of printable text"))
    return text


TypedTime = Annotated[str, Field(max_length=100), AfterValidator(_printable)]
"""What `briefing.run.timing.time_meant` reads, once the policy's zone and the present time are known."""


class ReviewAnswer(Record):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    token: Annotated[str, Field(max_length=200), AfterValidator(_printable)]
    action: Action
    reviewer: Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_printable)] = "anonymous"
    reason: Annotated[str, Field(max_length=2_000), AfterValidator(without_bidi_controls)] | None = None
    edit: Edit | None = None
    at: TypedTime | None = None
    """When to publish. With none, the policy's `publish_at` decides."""

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        if (self.action == "edit") != (self.edit is not None):
            raise ValueError(Phrase("`edit` goes with the action edit, and only with that"))
        if self.at is not None and self.action != "approve":
            raise ValueError(Phrase("`at` goes only with the action approve"))
        return self


def explain(error: ValidationError) -> str:
    faults = [
        [*(term(str(field)) for field in fault["loc"]), fault_of(fault, fault["msg"].removeprefix("Value error, "))]
        for fault in error.errors()[:5]
    ]
    return joined("; ", (joined(": ", fault) for fault in faults))


def read_signal(signal: RawSignal) -> ReviewAnswer:
    if signal.name != REVIEW_SIGNAL:
        raise BadInput(
            Phrase("there is no signal {signal!r}: an answer is the signal {wanted!r}", signal.name, REVIEW_SIGNAL)
        )
    if signal.size > MAX_SIGNAL_BYTES:
        raise BadInput(Phrase("the signal is {size:,} bytes, and the limit is {most:,}", signal.size, MAX_SIGNAL_BYTES))
    if len(signal.arguments) != 1:
        raise BadInput(
            Phrase("the signal takes one JSON object, and came with {number} arguments", len(signal.arguments))
        )
    try:
        return ReviewAnswer.model_validate_json(signal.arguments[0])
    except ValidationError as error:
        raise BadInput(explain(error)) from None
