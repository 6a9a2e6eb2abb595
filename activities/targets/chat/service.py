"""One Apprise plugin, set up so that a call is one message to one recipient, tried once."""

import asyncio
import logging
import time
from typing import Any

from apprise import Apprise, AppriseAsset, NotifyFormat
from apprise.plugins import url_to_dict

from activities.targets.base import NoAnswer, Receipt
from activities.targets.threads import in_own_thread
from briefing.failure import BadInput

# They log addresses with their tokens: Apprise and urllib3 at every request, and urllib3 in some warnings too.
for _library in ("apprise", "urllib3", "requests", "oauthlib", "requests_oauthlib"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)

# Whatever the address says. Following a redirect would post again, or take the answer to a GET for a receipt.
_FORCED = {"retry": 0, "optional": False, "overflow": "upstream", "redirect": False, "emojis": False}
# Where the plugins keep their recipients. Apprise has no common interface to them.
_RECIPIENT_LISTS = ("targets", "channels", "rooms", "users", "topics", "devices", "groups")
# These show even "text" as Markdown, so it has to be escaped as Markdown.
_ALWAYS_MARKDOWN = ("Discord", "Guilded", "Mattermost")
# Where a plugin's first format is not its best. Slack's Markdown has no escapes.
_PREFERRED = {"Slack": NotifyFormat.TEXT, "Matrix": NotifyFormat.HTML}


class Service:
    def __init__(self, url: str, seconds: float) -> None:
        """Raises BadInput."""
        self._url = url
        self._seconds = seconds
        self._plugin = self._new_plugin()
        self.name = str(self._plugin.service_name)
        self._format = self._plugin.resolve_format(_PREFERRED.get(self.name))
        self.markup: str = "markdown" if self.name in _ALWAYS_MARKDOWN else self._format.value
        self.recipients = max(len(self._plugin), 1)
        if self.recipients > 1 and len(_recipients(self._plugin)) != self.recipients:
            raise BadInput(f"the recipients of a {self.name} address cannot be sent to one by one: give each its own")

    def fits(self, message: str) -> bool:
        plugin = self._plugin
        # In bytes, since services count bytes, UTF-16 units or characters, and Apprise does not say which.
        size = max(len(text.encode()) for text in (message, plugin.dialect_convert(message, self._format)))
        lines_fit = not plugin.body_max_line_count or message.count("\n") < plugin.body_max_line_count
        return bool(size <= plugin.body_maxlen and lines_fit)

    async def send(self, message: str, recipient: int, title: str = "") -> Receipt | NoAnswer:
        try:
            async with asyncio.timeout(self._seconds):
                taken = await in_own_thread(self.post, message, recipient, time.monotonic() + self._seconds, title)
        except TimeoutError:
            return NoAnswer(f"{self.name} did not take it within {self._seconds:g} s")
        except Exception as error:  # Not its message, which may hold the address.
            return NoAnswer(f"Apprise broke off with {type(error).__name__}")
        if taken:
            return Receipt(f"{self.name} took it")
        return NoAnswer(f"{self.name} did not confirm it, and Apprise cannot tell a refusal from a lost reply")

    def post(self, message: str, recipient: int, deadline: float, title: str = "") -> bool:
        plugin = self._new_plugin()
        if self.recipients > 1:
            recipients = _recipients(plugin)
            for name in {name for name, _ in recipients}:
                setattr(plugin, name, [])
            name, chosen = recipients[recipient]
            setattr(plugin, name, [chosen])
        _keep_to(deadline, plugin)
        # The plugin itself, since `Apprise.notify` is where the retries are.
        return bool(plugin.notify(body=message, title=title, body_format=self._format))

    def _new_plugin(self) -> Any:
        asset = AppriseAsset(app_id="Nightdesk", app_desc="Nightdesk", app_url="", image_url_mask="", image_url_logo="")
        try:
            given = url_to_dict(self._url)  # type: ignore[no-untyped-call]
            plugin = given and Apprise.instantiate(
                given | _FORCED | {"cto": self._seconds, "rto": self._seconds}, asset
            )
        except Exception:  # Each plugin has its own parser, and their errors quote the address.
            plugin = None
        if plugin is None:
            raise BadInput("Apprise cannot use the address: check it with `apprise --dry-run`")
        return plugin


def _recipients(plugin: Any) -> list[tuple[str, Any]]:
    lists = {name: found for name in _RECIPIENT_LISTS if isinstance(found := getattr(plugin, name, None), list)}
    return [(name, each) for name, found in lists.items() for each in sorted(found, key=repr)]


def _keep_to(deadline: float, plugin: Any) -> None:
    """Plugins call `throttle` before each request, and some wait there as long as a 429 says, then send again.

    That repeats nothing, but must not happen after the send has been reported and a person may have answered for it.
    """
    throttle = plugin.throttle

    def throttle_in_time(last_io: Any = None, wait: float | None = None) -> None:
        if time.monotonic() + (wait or 0) >= deadline:
            raise TimeoutError
        throttle(last_io=last_io, wait=wait)

    plugin.throttle = throttle_in_time
