"""An object in a process of its own, called with a line of JSON each way."""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any


class Remote:
    def __init__(self, process: Process) -> None:
        self._process = process

    async def call(self, method: str, *args: object) -> Any:
        self._process.stdin.write(json.dumps([method, args]).encode() + b"\n")
        if not (answer := await self._process.stdout.readline()):
            raise RuntimeError(f"the process that was asked for `{method}` has ended")
        return json.loads(answer)


@asynccontextmanager
async def started(module: str) -> AsyncIterator[Remote]:
    process = await asyncio.create_subprocess_exec(sys.executable, "-m", module, stdin=PIPE, stdout=PIPE, limit=2**24)
    try:
        yield Remote(process)
    finally:
        process.stdin.close()
        await process.wait()


async def serve(target: object) -> None:
    while line := await asyncio.to_thread(sys.stdin.readline):
        method, args = json.loads(line)
        print(json.dumps(await getattr(target, method)(*args)), flush=True)
