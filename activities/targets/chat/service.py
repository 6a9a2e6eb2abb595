"""One Apprise plugin, set up so that a call is one message to one recipient, tried once."""

import asyncio
import logging
import time
from contextlib import suppress
from hashlib import sha256
from typing import Any

from apprise import Apprise, AppriseAsset, NotifyFormat
from apprise.plugins import url_to_dict
from apprise.utils.parse import parse_list

from activities.targets.base import Delivery, NoAnswer, Receipt, in_own_thread
from activities.targets.chat.matrix import Matrix
from briefing.failure import BadInput
from briefing.phrases import Phrase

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
# Elsewhere a recipient may be a secret, such as a device's token.
_NAMES_ARE_PUBLIC = ("Matrix", "Mattermost", "Slack", "Telegram")
# Where Apprise allows more. Slack cuts an attachment at 8,000 bytes, which may include its own marks round each link.
_MOST_BYTES = {"Slack": 7_500}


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
            fault = Phrase(
                "the recipients of a {name} address cannot be sent to one by one: give each its own", self.name
            )
            raise BadInput(fault)

    def name_of(self, recipient: int) -> str:
        """The same wherever it stands in the address, so that mending another recipient repeats and skips nothing."""
        if self.recipients == 1:
            return "recipient 1"
        _, target = _recipients(self._plugin)[recipient]
        if self.name not in _NAMES_ARE_PUBLIC:
            return Phrase("recipient {id}", sha256(repr(target).encode()).hexdigest()[:6])
        # Telegram's are a chat and a topic, and Mattermost's a mark and a channel.
        pieces = target if isinstance(target, tuple) else (target,)
        return ":".join(str(each) for each in pieces if each not in (None, "#", "+"))

    def fits(self, message: str) -> bool:
        plugin = self._plugin
        # In bytes, since services count bytes, UTF-16 units or characters, and Apprise does not say which.
        size = max(len(text.encode()) for text in (message, plugin.dialect_convert(message, self._format)))
        lines_fit = not plugin.body_max_line_count or message.count("\n") < plugin.body_max_line_count
        return bool(size <= min(plugin.body_maxlen, _MOST_BYTES.get(self.name, size)) and lines_fit)

    async def send(self, message: str, recipient: int, title: str = "") -> Delivery:
        try:
            async with asyncio.timeout(self._seconds):
                return await in_own_thread(self.post, message, recipient, time.monotonic() + self._seconds, title)
        except TimeoutError:
            return NoAnswer(Phrase("{name} did not take it within {seconds:g} s", self.name, self._seconds))
        except Exception as error:  # Not its message, which may hold the address.
            return NoAnswer(Phrase("Apprise broke off with {type}", type(error).__name__))

    def post(self, message: str, recipient: int, deadline: float, title: str = "") -> Delivery:
        plugin = self._new_plugin()
        if self.recipients > 1:
            recipients = _recipients(plugin)
            for name in {name for name, _ in recipients}:
                setattr(plugin, name, [])
            name, chosen = recipients[recipient]
            setattr(plugin, name, [chosen])
        _keep_to(deadline, plugin)
        if self.name == "Discord":
            _wait_for_discord(plugin)
        with suppress(TimeoutError):
            # The plugin itself, since `Apprise.notify` is where the retries are.
            if plugin.notify(body=message, title=title, body_format=self._format):
                return Receipt(Phrase("{name} took it", self.name))
        if isinstance(plugin, Matrix) and not plugin.may_have_posted:
            return plugin.refusal
        detail = Phrase("{name} did not confirm it, and Apprise cannot tell a refusal from a lost reply", self.name)
        return NoAnswer(detail)

    def _new_plugin(self) -> Any:
        asset = AppriseAsset(app_id="Nightdesk", app_desc="Nightdesk", app_url="", image_url_mask="", image_url_logo="")
        try:
            given = url_to_dict(self._url) | _FORCED  # type: ignore[no-untyped-call]
            given |= {"cto": self._seconds, "rto": self._seconds, "asset": asset}
            plugin: Any = Apprise.instantiate(given, asset)
            if plugin.service_name == "Matrix" and plugin.mode == "off":  # Its other modes are webhooks.
                plugin = Matrix(**given)
        except Exception:  # Each plugin has its own parser, and their errors quote the address.
            raise BadInput(Phrase("Apprise cannot use the address: check it with `apprise --dry-run`")) from None
        _check_recipients(plugin, parse_list(given.get("targets")))  # type: ignore[no-untyped-call]
        return plugin


def _check_recipients(plugin: Any, named: list[str]) -> None:
    """Apprise drops a recipient that it cannot read, and where there is none it picks some of its own."""
    name = plugin.service_name
    if name in ("Telegram", "Mattermost") and len(plugin.targets) < len(named):
        raise BadInput(Phrase("a recipient in the {name} address is not a chat's or a channel's id or name", name))
    if named:
        return
    if name == "Telegram":
        raise BadInput(Phrase("a Telegram address must name its chat, or it would go to whoever wrote to the bot"))
    if isinstance(plugin, Matrix):
        fault = Phrase("a Matrix address must name its room, or it would go to every room that the account is in")
        raise BadInput(fault)
    if name in ("Slack", "Mattermost") and plugin.mode == "bot":
        raise BadInput(Phrase("a {name} bot's address must name its channel", name))


def _wait_for_discord(plugin: Any) -> None:
    """Discord confirms a message that it has not saved, unless `wait` is in the query. Apprise puts it in the body."""
    send = plugin._send

    def send_and_wait(payload: Any, params: dict[str, str] | None = None, **more: Any) -> Any:
        return send(payload, params={**(params or {}), "wait": "true"}, **more)

    plugin._send = send_and_wait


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
