"""The base of every stored or transmitted record."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable and JSON-shaped. Stored values outlive releases, so a new field needs a default."""

    model_config = ConfigDict(frozen=True, defer_build=True)


def _whole_utc_seconds(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(microsecond=0)


Time = Annotated[AwareDatetime, AfterValidator(_whole_utc_seconds)]

Ref = str
"""The address of a value in the value store: the SHA-256 of its RFC 8785 form."""
