"""The several requests of one send, which share its deadline."""

import asyncio
import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import httpx

from activities.targets.base import NoAnswer, NotDelivered, Receipt
from activities.targets.transport import UNCACHED, ask, delivery_of
from briefing.phrases import Phrase

NOT_THE_API = Phrase("the answer is not the blog's API: check the address, and any firewall in front of it")


class Halt(Exception):
    """Ends a send, and says what it came to."""

    def __init__(self, delivery: NotDelivered | NoAnswer, status: int | None = None) -> None:
        self.delivery, self.status = delivery, status


class BlogSession:
    def __init__(self, address: str, headers: Mapping[str, str], seconds: float) -> None:
        self._address, self._headers, self._seconds = address, {**UNCACHED, **headers}, seconds
        self._deadline = asyncio.get_running_loop().time() + seconds

    async def ask(
        self,
        method: str,
        path: str,
        query: Mapping[str, object] | None = None,
        body: object = None,
        *,
        harmless: bool = False,
        expected: Collection[int] = (),
    ) -> Any:
        """The JSON of a success, or of a refusal whose status is `expected`. Anything else raises Halt.

        A GET is `harmless`, and so is a write that no reader could notice however late it landed. Losing the answer
        to one leaves no doubt about the delivery.
        """
        harmless = harmless or method == "GET"
        # A sender that wakes from a freeze must not act on what it read before.
        if (left := round(self._deadline - asyncio.get_running_loop().time(), 1)) <= 0:
            detail = Phrase("the blog was not ready for the post within {seconds:g} s", self._seconds)
            raise Halt(NotDelivered(detail, lasting="temporary"))
        url = f"{self._address}{path}{'?' if query else ''}{urlencode(query or {})}"
        headers = self._headers | ({} if body is None else {"Content-Type": "application/json"})
        content = None if body is None else json.dumps(body).encode()
        # Plain http is allowed only to loopback, and a proxy would carry the login off the machine.
        answer = await ask(method, url, left, headers, content, read=True, direct=url.lower().startswith("http:"))
        delivery, status = delivery_of(answer), None
        if isinstance(answer, httpx.Response):
            status = answer.status_code
            if answer.is_success or status in expected:
                try:
                    return None if status == httpx.codes.NO_CONTENT else answer.json()
                except (ValueError, httpx.ResponseNotRead):
                    pass
        if isinstance(delivery, Receipt):
            delivery = NoAnswer(NOT_THE_API)
        if isinstance(delivery, NoAnswer) and harmless:
            passing = status is None or httpx.codes.is_server_error(status)
            delivery = NotDelivered(delivery.detail, lasting="temporary" if passing else None)
        if status == httpx.codes.UNAUTHORIZED:
            delivery = replace(delivery, detail=Phrase("{detail}: check the login", delivery.detail))
        raise Halt(delivery, status)
