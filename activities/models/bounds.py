"""Limits the size of what a model's server sends, whichever library asks and whoever made its HTTP client.

No provider's library has such a limit, and a script's agent brings a client of its own. All of them read through
httpx's `aiter_bytes`, so that is wrapped. It counts only inside `replies_limited_to`, and after decompression.
"""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import httpx
import httpx2

from briefing.phrases import Phrase

MAX_REPLY_BYTES = 4 * 2**20
MAX_AGENT_REPLY_BYTES = 32 * 2**20
"""An agent's reply may hold images, or be streamed with an envelope round each token."""


class ReplyTooLarge(Exception):
    pass


@dataclass
class _Limit:
    most: int
    passed: bool = False


_LIMIT: ContextVar[_Limit | None] = ContextVar("reply_limit", default=None)


@contextmanager
def replies_limited_to(most: int) -> Iterator[None]:
    """Raises ReplyTooLarge, whatever the libraries in between have turned it into."""
    token = _LIMIT.set(limit := _Limit(most))
    try:
        yield
    except Exception:
        if limit.passed:
            raise ReplyTooLarge(Phrase("the reply is larger than the limit of {most:,} bytes", most)) from None
        raise
    finally:
        _LIMIT.reset(token)


def _count_bytes_of(response_class: Any) -> None:
    uncounted = response_class.aiter_bytes

    async def counted(response: object, chunk_size: int | None, limit: _Limit) -> AsyncGenerator[bytes, None]:
        size = 0
        async with aclosing(uncounted(response, chunk_size)) as chunks:
            async for chunk in chunks:
                size += len(chunk)
                if size > limit.most:
                    limit.passed = True
                    raise ReplyTooLarge
                yield chunk

    def aiter_bytes(response: object, chunk_size: int | None = None) -> Any:
        limit = _LIMIT.get()
        return counted(response, chunk_size, limit) if limit else uncounted(response, chunk_size)

    response_class.aiter_bytes = aiter_bytes


_count_bytes_of(httpx2.Response)
_count_bytes_of(httpx.Response)
