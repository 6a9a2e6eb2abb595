"""One real process pool for many workers. Starting its children anew would be half of each test's time."""

import asyncio
import sys
import threading
from contextlib import contextmanager

from activities.web.pool import Pool

_RUN = Pool.run


class SharedPool:
    """It has an event loop of its own, because each test has another."""

    def __init__(self, pool, loop):
        self._pool, self._loop, self._path = pool, loop, list(sys.path)

    def serve_every_pool(self, monkeypatch):
        """But for a test that adds to the import path, which only a new child would have."""

        async def run(own, *call, **limits):
            if sys.path != self._path:
                return await _RUN(own, *call, **limits)
            running = asyncio.run_coroutine_threadsafe(_RUN(self._pool, *call, **limits), self._loop)
            return await asyncio.wrap_future(running)

        monkeypatch.setattr(Pool, "run", run)


@contextmanager
def shared_pool():
    pool, loop = Pool(), asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield SharedPool(pool, loop)
    asyncio.run_coroutine_threadsafe(pool.__aexit__(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
