"""Large sources are read a few at a time, and keep no small or slow one waiting."""

import asyncio
from datetime import UTC, datetime

import pytest

from activities.edition.room import Room
from activities.sources.listings import LARGE_REPLY_BYTES
from activities.web.response import Response
from activities.web.terms import PLAIN


@pytest.mark.parametrize(
    ("copy_bytes", "reply_bytes", "held"),
    [
        (None, 9, [True, False]),
        (None, LARGE_REPLY_BYTES + 1, [True, True]),
        (9, 9, [False, False]),
        (9, LARGE_REPLY_BYTES + 1, [False, True]),
        (LARGE_REPLY_BYTES, 0, [True, True]),
    ],
    ids=["new and small", "new and large", "small", "grown", "large and unchanged"],
)
async def test_a_source_has_a_place_for_as_long_as_it_may_be_large(copy_bytes, reply_bytes, held):
    places, seen = asyncio.Semaphore(1), []

    async def get(url, terms):
        seen.append(places.locked())
        return Response(url, "", bytes(reply_bytes), datetime.now(UTC))

    async with Room(places, copy_bytes) as room:
        await room.get(get, "https://news.example/feed", PLAIN)
        assert [*seen, places.locked()] == held
    await places.acquire()
    assert places.locked()


async def test_a_new_source_that_does_not_answer_gives_up_its_place(monkeypatch):
    monkeypatch.setattr("activities.edition.room._SECONDS_TO_SHOW_SIZE", 0)
    places = asyncio.Semaphore(1)

    async def answer_after_the_next(url, terms):
        async with Room(places, None):
            return Response(url, "", b"late", datetime.now(UTC))

    async with asyncio.timeout(30), Room(places, None) as room:
        assert (await room.get(answer_after_the_next, "https://news.example/feed", PLAIN)).body == b"late"
