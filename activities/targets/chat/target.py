"""The chat target. Apprise answers only yes or no, and its no may be a lost reply, so few refusals are certain."""

from collections.abc import Sequence

from activities.targets.base import Delivery, NotDelivered, Target
from activities.targets.chat.markup import MARKUPS
from activities.targets.chat.parts import messages
from activities.targets.chat.service import Service
from activities.targets.outline import outline
from briefing.edition import Parcel
from briefing.phrases import Phrase


class ChatTarget(Target):
    def __init__(self, url: str, *, seconds: float, language: str | None = None) -> None:
        self._service = Service(url, seconds)
        self._language = language

    def parts(self, parcel: Parcel) -> Sequence[str]:
        return tuple(self._posts(parcel))

    def recipient(self, part: str) -> str:
        return part.partition(" to ")[2] if self._service.recipients > 1 else ""

    async def send(self, parcel: Parcel, part: str = "") -> Delivery:
        posts = self._posts(parcel)
        if part not in posts:
            return NotDelivered(Phrase("this target has no part {part!r}", part))
        return await self._service.send(*posts[part])

    def _posts(self, parcel: Parcel) -> dict[str, tuple[str, int]]:
        texts = messages(outline(parcel, self._language), MARKUPS[self._service.markup], self._service.fits)
        posts: dict[str, tuple[str, int]] = {}
        for recipient in range(self._service.recipients):
            name = self._service.name_of(recipient)
            for number, text in enumerate(texts, start=1):
                posts[Phrase("part {number} of {all} to {recipient}", number, len(texts), name)] = text, recipient
        return posts
