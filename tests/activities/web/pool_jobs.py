"""Work for the pool's children, kept apart so that they need not import pytest."""

import os
import re
import signal
import time

from briefing.failure import ErrorClass, StepError


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def spin():
    re.match(r"(a+)+$", "a" * 100 + "b")


def refuse():
    raise StepError(ErrorClass.RATE_LIMIT, "slow down", retry_after=3)


def noisy_echo(value):
    print("noise", flush=True)
    return value


def announce_and_wait(path):
    with open(path, "w") as pipe:  # noqa: PTH123
        pipe.write(str(os.getpid()))
    time.sleep(600)
