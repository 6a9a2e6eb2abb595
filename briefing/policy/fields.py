"""The kinds of value that a policy's keys take."""

import re
from contextlib import suppress
from datetime import time
from difflib import get_close_matches
from functools import cache, lru_cache
from ipaddress import ip_address
from typing import Annotated, Any
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from briefing.languages import is_tag
from briefing.phrases import Phrase
from briefing.policy.cron import Cron
from briefing.policy.passwords import without_passwords
from briefing.record import Record

# In bytes, so that it fits in a PostgreSQL index.
LONGEST_ADDRESS = 2_000


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def web_address(url: str) -> str:
    # In an address that cannot be read, anything before an @ may be a password.
    shown = without_passwords("…@" + url.rpartition("@")[2] if "@" in url else url)
    if len(url.encode(errors="replace")) > LONGEST_ADDRESS:
        raise ValueError(Phrase("{shown!r}… is longer than {most:,} bytes", shown[:60], LONGEST_ADDRESS))
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError as error:
        why = Phrase("percent-encode any symbols in its password, and check its port") if "@" in url else error
        raise ValueError(Phrase("{shown!r} is not a web address ({why})", shown, why)) from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(
            Phrase("{shown!r} is not a web address: it must start with http:// or https:// and name a host", shown)
        )
    if " " in url or not url.isprintable():
        raise ValueError(Phrase("{shown!r} is not a web address: it contains a space or an invisible character", shown))
    return url


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _zone_name(name: str) -> str:
    if known := _zone_names().get(name.lower()):
        return known
    raise ValueError(Phrase("{name!r} is not a time zone: {hint}", name, _zone_hint(name.lower())))


@lru_cache(maxsize=64)  # It is slow, and thousands of sources may have the one misspelling.
def _zone_hint(name: str) -> str:
    if close := get_close_matches(name, _zone_names(), n=1):
        return Phrase("did you mean {name}?", _zone_names()[close[0]])
    return Phrase("use a name such as Asia/Taipei or UTC")


def _cron_line(line: str) -> str:
    Cron.parse(line)
    return line


def time_of_day(given: Any) -> time:
    # No number is taken: YAML 1.1 reads 7:30 as 450, and pydantic would read 450 as seconds after midnight.
    written = given.isoformat() if isinstance(given, time) else given
    if isinstance(written, str) and (found := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", written.strip())):
        return time(int(found[1]), int(found[2]))
    raise ValueError(Phrase('should be a time of day in quotes, as in "07:30"'))


def _language_tag(tag: str, info: ValidationInfo) -> str:
    # Only a policy file comes with a context. Release 0.1.0 stored some malformed tags, and its runs must still open.
    if info.context is not None and not is_tag(tag):
        raise ValueError(Phrase("should be a language tag such as en or zh-TW"))
    # Otherwise it stays as it is spelt, since it is in the site's file names and in digests.
    return tag.replace("_", "-")


def _matching(pattern: str, expected: str) -> AfterValidator:
    def check(text: str) -> str:
        # The text is not repeated in the message: people paste secrets where a variable's name belongs.
        if not re.fullmatch(pattern, text):
            raise ValueError(Phrase("should be {expected}", expected))
        return text

    return AfterValidator(check)


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(Phrase("should be a number"))
    return value


WebAddress = Annotated[str, AfterValidator(web_address)]
ZoneName = Annotated[str, AfterValidator(_zone_name)]
Text = Annotated[str, Field(min_length=1, max_length=2_000), _matching(r"[^\x00-\x08\x0b-\x1f]*", Phrase("plain text"))]
VariableName = Annotated[str, _matching(r"[A-Za-z_][A-Za-z0-9_]*", Phrase("the name of an environment variable"))]
TargetId = Annotated[
    str, _matching(r"[A-Za-z0-9][A-Za-z0-9_-]{0,62}", Phrase("letters, digits, hyphens and underscores"))
]
Language = Annotated[str, AfterValidator(_language_tag)]
CronLine = Annotated[str, AfterValidator(_cron_line)]
TimeOfDay = Annotated[time, BeforeValidator(time_of_day)]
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
