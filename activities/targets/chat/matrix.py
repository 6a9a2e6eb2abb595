"""Apprise's Matrix plugin, kept from making rooms or accounts, and logged in once for each process."""

import atexit
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from apprise.plugins.matrix import NotifyMatrix

from activities.targets.base import NotDelivered
from briefing.phrases import Phrase

_Plugin: Any = NotifyMatrix  # Its methods have no types.

_LOGIN = ("access_token", "user_id", "home_server", "device_id")
# Not the rooms' keys, so that each message is shared with those who are members at the time.
_DEVICE_KEYS = ("e2ee_account", "e2ee_keys_uploaded", "e2ee_device_binding")
_REFUSALS_OF_ONE_RECIPIENT = {
    "/join/": Phrase("the room does not exist, or the account may not join it"),
    "/profile/": Phrase("the user does not exist"),
    "/rooms/": Phrase("the room refused the message"),
}


@dataclass
class _Account:
    logging_in: threading.Lock = field(default_factory=threading.Lock)
    logged_in: "Matrix | None" = None


_ACCOUNTS: dict[object, _Account] = {}


class Matrix(_Plugin):  # type: ignore[misc]
    """For one message. Synapse allows only a few logins in a row, so it takes over that of an earlier one."""

    may_have_posted = False
    refusal = NotDelivered(Phrase("the Matrix server could not be reached, or asked for a wait"))
    _login_lapsed = False

    def notify(self, **message: Any) -> bool:
        account = _ACCOUNTS.setdefault(self.url_identifier, _Account())
        # The server takes a repeated id under one login for a repeat, and drops the message.
        self.transaction_id = uuid.uuid4().int
        with account.logging_in:
            earlier = account.logged_in
            if earlier is None or earlier._login_lapsed:
                try:
                    return bool(super().notify(**message))
                finally:
                    account.logged_in = self if self.access_token else None
        for name in _LOGIN:
            setattr(self, name, getattr(earlier, name))
        for key in _DEVICE_KEYS:
            self.store.set(key, earlier.store.get(key))
        try:
            return bool(super().notify(**message))
        finally:
            earlier._login_lapsed |= self._login_lapsed

    def _fetch(self, path: str | None, *args: Any, **kwargs: Any) -> tuple[bool, Any, int]:
        is_the_message = "/send/m.room." in (path or "")
        self.may_have_posted |= is_the_message
        answered, body, status = super()._fetch(path, *args, **kwargs)
        # After a 429 Apprise tries again, and still reports the 429 if that reply is lost.
        if 400 <= status < 500 and status != 429:
            self.may_have_posted &= not is_the_message
            self._login_lapsed |= status == 401
            self.refusal = _refusal(path or "", status) or self.refusal
        return answered, body, status

    def _room_create(self, room: str) -> None:
        """Apprise would make the room of a mistyped alias, and post to nobody there."""

    def _register(self) -> bool:
        """Apprise would make an account for a mistyped user."""
        return False

    def _dm_room_find_or_create(self, user: str) -> Any:
        """A server lets anyone be invited, even a user that it does not have."""
        full_name = user if ":" in user else f"{user}:{self.home_server}"
        *_, status = self._fetch(f"/profile/{self.quote(full_name)}", method="GET")
        return None if status == 404 else super()._dm_room_find_or_create(user)

    def __del__(self) -> None:
        """Apprise logs out here, which would end the login for the next message too."""


def _refusal(path: str, status: int) -> NotDelivered | None:
    if status == 401 or path == "/login":
        return NotDelivered(Phrase("Matrix answered {status}: the login was refused", status))
    for start, why in _REFUSALS_OF_ONE_RECIPIENT.items():
        if path.startswith(start):
            return NotDelivered(Phrase("Matrix answered {status}: {why}", status, why), recipient_only=True)
    return None


@atexit.register
def log_out() -> None:
    """Or else each start of a worker would leave a device on the account."""
    while _ACCOUNTS:
        _, account = _ACCOUNTS.popitem()
        if (plugin := account.logged_in) and plugin.user:
            plugin.throttle = lambda **_: None
            with suppress(Exception):
                plugin._logout()
