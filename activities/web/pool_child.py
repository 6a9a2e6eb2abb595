"""A child of the pool: answers pickled calls from standard input, one at a time."""

import gc
import os
import pickle
import resource
import signal
import struct
import sys
import threading
import traceback
from contextlib import suppress
from queue import SimpleQueue

LENGTH = struct.Struct("!Q")
TAKEN = b"."
"""Sent before a call is run, so that a child that was already dead is not blamed on the call."""
MAX_MEMORY_BYTES = 2 * 2**30
OUT_OF_MEMORY = 3
"""The exit status of a child that has reached that."""


def framed(value: object) -> bytes:
    payload = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(payload)) + payload


def _receive(calls: SimpleQueue[bytes]) -> None:
    """Keeps reading during a call, because the end of input is how a killed worker is noticed."""
    while len(header := sys.stdin.buffer.read(LENGTH.size)) == LENGTH.size:
        calls.put(sys.stdin.buffer.read(*LENGTH.unpack(header)))
    os._exit(0)


def _answer(call: bytes) -> bytes:
    try:
        function, args, seconds = pickle.loads(call)
        # The kernel enforces this deadline, even on C code that never lets another thread run.
        signal.setitimer(signal.ITIMER_REAL, seconds)
        return framed((function(*args), None, ""))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except Exception as error:
        return framed((None, error, traceback.format_exc()))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def main() -> None:
    gc.set_threshold(50_000)  # A page makes many objects, and few cycles.
    for number in (signal.SIGALRM, signal.SIGPIPE, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
    with suppress(ValueError, OSError):  # The operator has set a lower limit, or the system takes none.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must stay out of the answers.
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(calls,), daemon=True).start()
    try:
        while True:
            call = calls.get()
            os.write(answers.fileno(), TAKEN)
            answers.write(_answer(call))
            answers.flush()
    finally:
        os._exit(1)  # An orderly exit would abort on the input that the other thread is reading.


if __name__ == "__main__":
    main()
