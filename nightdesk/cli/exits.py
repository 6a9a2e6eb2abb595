"""Turns a command's ending into the contract's exit status, and its errors into messages."""

import sys
from collections.abc import Coroutine
from io import TextIOWrapper
from typing import Any, NoReturn

DONE, FAILED, BAD_INPUT, REFUSED, INTERRUPTED = 0, 1, 2, 3, 130


def carry_out(command: Coroutine[Any, Any, int]) -> NoReturn:
    import asyncio

    from briefing.failure import BadInput
    from kernel.errors import Conflict, Late, NotFound
    from nightdesk.cli import display
    from nightdesk.errors import ActDeclined, Unreachable
    from store.database import StoreUnavailable
    from store.values import DamagedValue

    statuses = {ActDeclined: REFUSED, BadInput: BAD_INPUT, Unreachable: FAILED, StoreUnavailable: FAILED}
    statuses |= {DamagedValue: FAILED, Conflict: REFUSED, Late: REFUSED, NotFound: BAD_INPUT}
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        status = asyncio.run(command)
    except tuple(statuses) as error:
        display.error(str(error))
        status = next(statuses[kind] for kind in type(error).__mro__ if kind in statuses)
    except BrokenPipeError:
        status = DONE
    except OSError as error:
        display.error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        status = BAD_INPUT if error.filename else FAILED
    except (KeyboardInterrupt, EOFError):
        display.note("\nStopped. Whatever was recorded is kept, and `nightdesk list` shows where it stands.")
        status = INTERRUPTED
    raise SystemExit(status)
