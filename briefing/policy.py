"""A domain's policy: every key, its default and its limits."""

import re
from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from briefing.cron import Cron
from briefing.record import Record

MAX_SOURCES = 5_000
# In bytes, so that it fits in a PostgreSQL index.
_LONGEST_ADDRESS = 2_000


def web_address(url: str) -> str:
    if len(url.encode(errors="replace")) > _LONGEST_ADDRESS:
        raise ValueError(f"{url[:60]!r}… is longer than {_LONGEST_ADDRESS:,} bytes")
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError as error:
        raise ValueError(f"{url!r} is not a web address ({error})") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"{url!r} is not a web address: it must start with http:// or https:// and name a host")
    if " " in url or not url.isprintable():
        raise ValueError(f"{url!r} is not a web address: it contains a space or an invisible character")
    return url


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _zone_name(name: str) -> str:
    if known := _zone_names().get(name.lower()):
        return known
    close = get_close_matches(name.lower(), _zone_names(), n=1)
    hint = f"did you mean {_zone_names()[close[0]]}?" if close else "use a name such as Asia/Taipei or UTC"
    raise ValueError(f"{name!r} is not a time zone: {hint}")


def _cron_line(line: str) -> str:
    Cron.parse(line)
    return line


def _matching(pattern: str, expected: str) -> AfterValidator:
    def check(text: str) -> str:
        # The text is not repeated in the message: people paste secrets where a variable's name belongs.
        if not re.fullmatch(pattern, text):
            raise ValueError(f"should be {expected}")
        return text

    return AfterValidator(check)


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


WebAddress = Annotated[str, AfterValidator(web_address)]
ZoneName = Annotated[str, AfterValidator(_zone_name)]
Text = Annotated[str, Field(min_length=1, max_length=2_000), _matching(r"[^\x00-\x08\x0b-\x1f]*", "plain text")]
VariableName = Annotated[str, _matching(r"[A-Za-z_][A-Za-z0-9_]*", "the name of an environment variable")]
TargetId = Annotated[str, _matching(r"[A-Za-z0-9][A-Za-z0-9_-]{0,62}", "letters, digits, hyphens and underscores")]
Language = Annotated[str, _matching(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", "a language tag such as en or zh-TW")]
Whole = Annotated[int, BeforeValidator(_not_a_switch)]
Number = Annotated[float, BeforeValidator(_not_a_switch)]
Timeout = Annotated[float, Field(gt=0, le=300), BeforeValidator(_not_a_switch)]


class Section(Record):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None or key not in cls.model_fields}


class Source(Section):
    url: WebAddress
    timezone: ZoneName = "UTC"

    @model_validator(mode="before")
    @classmethod
    def _bare_address(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given


class Review(Section):
    mode: Literal["required", "optional"] = "required"
    expires_hours: Number = Field(72, gt=0, le=24 * 365)


class Model(Section):
    name: Text
    base_url: WebAddress | None = None
    api_key_env: VariableName | None = None


class TargetSettings(Section):
    """A target as it is stored. Its kind's own keys are kept unread, so that it loads without that kind installed."""

    model_config = ConfigDict(extra="allow")

    id: TargetId
    kind: str
    guarantee: Literal["plain", "keyed", "fenced"]
    timeout_seconds: Timeout = 10


TargetKinds = Mapping[str, type[TargetSettings]]


def check_target(given: Any, kinds: TargetKinds) -> TargetSettings:
    """Validates a target's keys by the class of its kind. Raises ValueError."""
    if not isinstance(given, dict):
        raise ValueError("should be a section of keys and values")
    kind, installed = given.get("kind"), ", ".join(sorted(kinds))
    if not isinstance(kind, str):
        raise ValueError(f"needs a kind: one of {installed}")
    if kind not in kinds:
        raise ValueError(f"the kind {kind!r} is not installed. These are: {installed}")
    return kinds[kind].model_validate(given)


def _completed_by_its_kind(given: Any, info: ValidationInfo) -> Any:
    """Only a policy file comes with the installed kinds as its context. A stored policy is already complete."""
    return given if info.context is None else check_target(given, info.context).model_dump(mode="json")


_Target = Annotated[TargetSettings, BeforeValidator(_completed_by_its_kind)]
_THE_SITE = {"id": "site", "kind": "folder", "guarantee": "fenced", "path": "site"}


def _each_once(sources: tuple[Source, ...]) -> tuple[Source, ...]:
    distinct = tuple(dict.fromkeys(sources))
    for url, count in Counter(source.url for source in distinct).items():
        if count > 1:
            raise ValueError(f"{url} is listed twice with different settings")
    return distinct


def _distinct_ids(targets: tuple[TargetSettings, ...]) -> tuple[TargetSettings, ...]:
    for name, count in Counter(target.id for target in targets).items():
        if count > 1:
            raise ValueError(f"the id {name!r} is used twice")
    return targets


class Policy(Section):
    name: Text | None = None
    about: Text | None = None
    timezone: ZoneName = "UTC"
    schedule: Annotated[str, AfterValidator(_cron_line)] | None = None
    languages: tuple[Language, ...] = ()
    topics: Whole = Field(3, ge=1, le=50)
    lookback_hours: Whole = Field(48, ge=0, le=24 * 366)
    allow_private_hosts: bool = False
    site_url: WebAddress | None = None
    sources: Annotated[tuple[Source, ...], Field(min_length=1, max_length=MAX_SOURCES), AfterValidator(_each_once)]
    review: Review = Review()
    model: Model | None = None
    targets: Annotated[tuple[_Target, ...], Field(min_length=1, max_length=50), AfterValidator(_distinct_ids)] = (
        TargetSettings.model_validate(_THE_SITE),
    )

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
