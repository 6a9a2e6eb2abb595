"""Keeps large values out of Temporal's history: they go to the value store, and the history gets their address."""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence

from temporalio.api.common.v1 import Payload
from temporalio.converter import PayloadCodec

from store import values
from store.database import Database

INLINE_BYTES = 16 * 2**10

_ENCODING = b"nightdesk/stored-value"


class ValueCodec(PayloadCodec):
    def __init__(self, database: Database) -> None:
        self._database = database

    async def encode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [each if each.ByteSize() <= INLINE_BYTES else await self._store(each) for each in payloads]

    async def decode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [await self._load(each) if each.metadata.get("encoding") == _ENCODING else each for each in payloads]

    async def _store(self, payload: Payload) -> Payload:
        ref = await self._database.write(values.keep_json, json.dumps(b64encode(payload.SerializeToString()).decode()))
        return Payload(metadata={"encoding": _ENCODING}, data=ref.encode())

    async def _load(self, stub: Payload) -> Payload:
        return Payload.FromString(b64decode(await self._database.read(values.load, stub.data.decode(), str)))
