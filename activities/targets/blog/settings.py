"""The keys of a blog. Reading a policy imports this, so a target's own module is imported only to open it."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from activities.targets.addresses import Addressed, from_environment, split
from activities.targets.base import Place, Target
from briefing.phrases import Phrase
from briefing.policy.fields import Language, Text, Timeout, VariableName, is_loopback


class Blog(Addressed):
    timeout_seconds: Timeout = 30
    """For all the requests of one send."""
    language: Language | None = None

    @classmethod
    def check_address(cls, url: str) -> None:
        parts = split(url, "https", "http")
        if "@" in parts.netloc or "?" in url or "#" in url:
            raise ValueError(Phrase("should be the blog's own address, with no user, password or query"))
        if parts.scheme == "http" and not is_loopback(str(parts.hostname)):
            raise ValueError(Phrase("must start with https://, or the login would travel unencrypted"))

    def address(self) -> str:
        return super().address().rstrip("/")

    def location(self) -> str:
        """Another login leads to the same posts. Each language has its own."""
        return f"{self.address()} {self.language or ''}"


def _login(name: str) -> str:
    if ":" in name or not name.isprintable():
        raise ValueError(Phrase("should be a WordPress user name, with no password"))
    return name


class WordPress(Blog):
    guarantee: Literal["plain"] = "plain"
    user: Annotated[Text, AfterValidator(_login)]
    password_env: VariableName

    def open(self, place: Place) -> Target:
        from activities.targets.blog.wordpress import WordPressTarget

        return WordPressTarget(self, place, from_environment(self.password_env))
