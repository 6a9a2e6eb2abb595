"""Runs inside a worker and tells the driver what it is in the middle of. It decides nothing and injects nothing."""

import asyncio
import os
import threading

from temporalio import activity
from temporalio.worker import ActivityInboundInterceptor, Interceptor


class Probe(Interceptor):
    def __init__(self):
        self._out = os.dup(1)
        os.dup2(2, 1)  # Whatever the worker prints belongs in its log.
        self._one_at_a_time, self._go_on = threading.Lock(), threading.Semaphore(0)
        threading.Thread(target=self._listen, daemon=True).start()

    def tell(self, *words):
        os.write(self._out, f"{' '.join(map(str, words))}\n".encode())

    def about_to_send(self, subject, target, version, key, began_at):
        """Blocks until the driver has had its chance to freeze this process."""
        with self._one_at_a_time:
            self.tell("sending", subject, target, version, key, began_at)
            self._go_on.acquire()

    def intercept_activity(self, next):
        return _Telling(next, self)

    def _listen(self):
        while os.read(0, 1):
            self._go_on.release()
        os._exit(1)  # The driver is gone.


class _Telling(ActivityInboundInterceptor):
    def __init__(self, next, probe):
        super().__init__(next)
        self._probe = probe

    async def execute_activity(self, input):
        workflow_id, outcome = activity.info().workflow_id, "done"
        self._probe.tell("began", workflow_id)
        try:
            return await super().execute_activity(input)
        except (Exception, asyncio.CancelledError) as error:
            outcome = type(error).__name__
            raise
        finally:
            self._probe.tell("ended", workflow_id, outcome)
