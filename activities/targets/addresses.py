"""A target's address is often its secret. A policy is stored, so such an address has to stay in the environment.

No message here repeats an address.
"""

import os
import re
from collections.abc import Callable
from typing import Self
from urllib.parse import SplitResult, parse_qsl, urlsplit

from pydantic import model_validator

from activities.targets.base import Settings
from briefing.failure import BadInput
from briefing.phrases import Phrase, joined
from briefing.policy.fields import Text, VariableName

_SECRET_PARAMETER = re.compile(r"token|secret|pass|pwd|auth|credential|signature|jwt|key$|^(sig|code)$", re.IGNORECASE)
# Long runs of letters with digits, UUIDs and the like, which is how services put a token in a path.
_TOKEN = re.compile(
    r"(?=[a-z]*[0-9])(?=[0-9]*[a-z])[a-z0-9]{20,}|[a-z]{24,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE
)


def from_environment(variable: str) -> str:
    """The value of a variable that has to be set. Raises BadInput."""
    if value := os.environ.get(variable, "").strip():
        return value
    raise BadInput(Phrase("{variable} is not set in the worker's environment", variable))


def split(url: str, *schemes: str) -> SplitResult:
    """Raises ValueError unless `url` has a host and one of the schemes."""
    if " " in url or not url.isprintable():
        raise ValueError(Phrase("contains a space or an invisible character"))
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        fault = Phrase("has a host or port that cannot be read: percent-encode any symbols in a password")
        raise ValueError(fault) from None
    if parts.scheme not in schemes or not parts.hostname:
        listed = joined(" or ", (f"{scheme}://" for scheme in schemes))
        raise ValueError(Phrase("must start with {listed} and name a host", listed))
    return parts


def looks_secret(url: str) -> bool:
    """A guess, since any path can be a secret. It errs towards yes, which only costs the use of a variable."""
    parts = urlsplit(url)
    named = (name for name, value in parse_qsl(parts.query) if value != "{key}")
    return (
        bool(parts.password or (parts.username and parts.scheme in ("http", "https")))
        or any(map(_SECRET_PARAMETER.search, named))
        or (bool(parts.netloc) and bool(_TOKEN.search(f"{parts.path}?{parts.query}")))
    )


def check_written(key: str, url: str, check: Callable[[str], object], is_secret: Callable[[str], bool]) -> None:
    """For an address in the policy itself. Raises ValueError."""
    try:
        check(url)
    except ValueError as error:
        raise ValueError(f"{key} {error}") from None
    if is_secret(url):
        raise ValueError(
            Phrase(
                "{key} seems to hold a password or a token, and a policy is stored with every run: put the "
                "address in an environment variable, and give the variable's name as {key}_env",
                key,
            )
        )


def read_address(variable: str, check: Callable[[str], object]) -> str:
    url = from_environment(variable)
    try:
        check(url)
    except ValueError as error:
        raise BadInput(Phrase("the address in {variable} {error}", variable, error)) from None
    return url


class Addressed(Settings):
    """The settings of a kind that has an address: `url`, or else `url_env`, the variable that holds it."""

    url: Text | None = None
    url_env: VariableName | None = None

    @classmethod
    def check_address(cls, url: str) -> None:
        """Raises ValueError, saying what is wrong and not repeating the address."""
        split(url, "http", "https")

    @classmethod
    def is_secret(cls, url: str) -> bool:
        """Whether the address has to be given as `url_env`."""
        return looks_secret(url)

    def address(self) -> str:
        """Raises BadInput."""
        return read_address(self.url_env, self.check_address) if self.url_env else str(self.url)

    def location(self) -> str:
        others = self.model_dump_json(exclude={*Settings.model_fields, "url", "url_env"})
        return f"{self.address()} {others}"

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.url) == bool(self.url_env):
            raise ValueError(Phrase("takes url or url_env, not both") if self.url else Phrase("needs url or url_env"))
        if self.url:
            check_written("url", self.url, self.check_address, self.is_secret)
        return self
