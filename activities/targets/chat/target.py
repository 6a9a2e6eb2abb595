"""The chat target. Apprise answers only yes or no, and its no may be a lost reply, so nothing is a certain refusal."""

import asyncio
import time
from collections.abc import Sequence

from activities.targets.base import Delivery, NoAnswer, NotDelivered, Receipt, Target
from activities.targets.chat.markup import MARKUPS
from activities.targets.chat.service import Service
from activities.targets.chat.splitting import messages
from activities.targets.outline import outline
from activities.targets.threads import in_own_thread
from briefing.edition import Parcel


class ChatTarget(Target):
    def __init__(self, url: str, *, seconds: float) -> None:
        self._service = Service(url, seconds)
        self._seconds = seconds

    def parts(self, parcel: Parcel) -> Sequence[str]:
        return tuple(self._posts(parcel))

    async def send(self, parcel: Parcel, part: str = "") -> Delivery:
        posts, service = self._posts(parcel), self._service
        if part not in posts:
            return NotDelivered(f"this target has no part {part!r}")
        try:
            async with asyncio.timeout(self._seconds):
                taken = await in_own_thread(service.post, *posts[part], time.monotonic() + self._seconds)
        except TimeoutError:
            return NoAnswer(f"{service.name} did not take it within {self._seconds:g} s")
        except Exception as error:  # Not its message, which may hold the address.
            return NoAnswer(f"Apprise broke off with {type(error).__name__}")
        if taken:
            return Receipt(f"{service.name} took it")
        return NoAnswer(f"{service.name} did not confirm it, and Apprise cannot tell a refusal from a lost reply")

    def _posts(self, parcel: Parcel) -> dict[str, tuple[str, int]]:
        texts = messages(outline(parcel), MARKUPS[self._service.markup], self._service.fits)
        return {
            f"part {number} of {len(texts)} to recipient {recipient + 1}": (text, recipient)
            for recipient in range(self._service.recipients)
            for number, text in enumerate(texts, start=1)
        }
