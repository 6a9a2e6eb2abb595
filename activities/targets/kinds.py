"""The built-in kinds' keys. Reading a policy imports this, so each target's own module is imported only to open it."""

from typing import Literal, Self

from pydantic import model_validator

from activities.targets.addresses import Addressed, check_written, looks_secret, read_address, split
from activities.targets.base import Place, Settings, Target
from briefing.policy import Text, VariableName


class Folder(Settings):
    guarantee: Literal["fenced"] = "fenced"
    path: Text = "site"

    def open(self, place: Place) -> Target:
        from activities.targets.folder import FolderTarget

        folder = place.resolve(self.path) / place.domain
        return FolderTarget(folder, place.templates, lock_seconds=self.timeout_seconds * 2 / 3)


def _check_lookup_url(url: str) -> None:
    split(url, "http", "https")
    if "{key}" not in url:
        raise ValueError("must contain {key}, or every look-up would get the same answer")


class Webhook(Addressed):
    lookup_url: Text | None = None
    lookup_url_env: VariableName | None = None
    secret_env: VariableName | None = None

    @model_validator(mode="after")
    def _has_at_most_one_lookup_url(self) -> Self:
        if self.lookup_url and self.lookup_url_env:
            raise ValueError("takes lookup_url or lookup_url_env, not both")
        if self.lookup_url:
            check_written("lookup_url", self.lookup_url, _check_lookup_url, looks_secret)
        return self

    def open(self, place: Place) -> Target:
        from activities.targets.webhook import WebhookTarget

        lookup = read_address(self.lookup_url_env, _check_lookup_url) if self.lookup_url_env else self.lookup_url
        return WebhookTarget(
            self.address(), lookup_url=lookup, secret_env=self.secret_env, seconds=self.timeout_seconds
        )
