"""Work for the pool's children, kept apart so that they need not import pytest."""

import os
import re
import signal
import time

from briefing.failure import ErrorClass, StepError


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def die_if_told(response, link, entry):
    """In place of `read_visit`."""
    from activities.web.links.visits import read_visit

    return die() if b"poison" in response.body else read_visit(response, link, entry)


def die_while_marked(mark, page, item):
    """In place of `read_article`."""
    from activities.web.articles import read_article

    return die() if mark.exists() else read_article(page, item)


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
