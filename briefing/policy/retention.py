"""How long what was read is kept."""

from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from briefing.policy.fields import Section, Whole

MOST_DAYS = 36_500


class Retention(Section):
    page_days: Annotated[Whole, Field(ge=1, le=MOST_DAYS)] | Literal["forever"] = 90
    """From the end of an edition's last run."""

    @field_validator("page_days", mode="wrap")
    @classmethod
    def _one_message(cls, given: Any, read: ValidatorFunctionWrapHandler) -> Any:
        try:
            return read(given.strip().lower() if isinstance(given, str) else given)
        except ValidationError:
            raise ValueError(f"should be a number of days from 1 to {MOST_DAYS}, or forever") from None
