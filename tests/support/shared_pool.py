"""One real process pool for many workers. Starting its children anew would be half of each test's time."""

import asyncio
import threading
from contextlib import contextmanager

from activities.web.pool import Pool


class Borrowed:
    """The pool has an event loop of its own, because each test has another."""

    def __init__(self, pool, loop):
        self._pool, self._loop = pool, loop

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        pass

    async def run(self, *call, **limits):
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._pool.run(*call, **limits), self._loop))


@contextmanager
def shared_pool():
    pool, loop = Pool(), asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield Borrowed(pool, loop)
    asyncio.run_coroutine_threadsafe(pool.__aexit__(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
