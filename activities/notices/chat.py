"""One recipient of an Apprise address."""

from collections.abc import Sequence

from activities.notices.phrases import Voice
from activities.targets.base import Receipt
from activities.targets.chat.markup import MARKUPS
from activities.targets.chat.service import Service
from briefing.notices import Notice


class ChatRecipient:
    def __init__(self, service: Service, index: int) -> None:
        self._service, self._index = service, index

    async def tell(self, notices: Sequence[Notice], voice: Voice) -> str | None:
        service, title = self._service, voice.title(notices[0].kind)
        # Where a service has no place for a title, Apprise puts it above the body, in some markup.
        body = voice.body(
            notices, MARKUPS[service.markup], lambda body: service.fits(f"<b>{title}</b><br />\r\n{body}")
        )
        delivery = await service.send(body, self._index, title)
        return None if isinstance(delivery, Receipt) else delivery.detail
