"""No wait is endless or silent: each has a limit, and a name for the progress line and for the failure."""

import asyncio
import faulthandler
from contextlib import asynccontextmanager

_LEAST_WATCHDOG_SECONDS = 120


class Stuck(Exception):
    """The message says what never came."""


class Patience:
    def __init__(self, trial_name, seconds):
        self._trial_name, self._seconds = trial_name, seconds
        self.awaited = []
        """What is being waited for now."""

    @asynccontextmanager
    async def waiting_for(self, what):
        self.awaited.append(what)
        try:
            async with asyncio.timeout(self._seconds) as deadline:
                yield
        except TimeoutError:
            if not deadline.expired():
                raise
            raise Stuck(f"gave up after {self._seconds} s on {self._trial_name}, waiting for {what}") from None
        finally:
            self.awaited.remove(what)


def wind_watchdog(patience):
    """For a wait that blocks the event loop, such as for a server to exit: prints each thread's stack, and exits."""
    faulthandler.dump_traceback_later(max(patience, _LEAST_WATCHDOG_SECONDS), exit=True)
