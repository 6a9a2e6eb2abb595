"""Puts a draft before the person at the terminal."""

import asyncio
import getpass
import sys
from contextlib import suppress

from pydantic import ValidationError

from briefing.failure import BadInput
from briefing.review import Answer, explain
from nightdesk import display
from store.report import RunReport

_REPLIES = {"a": "approve", "approve": "approve", "r": "reject", "reject": "reject", "l": None, "later": None}


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def login() -> str:
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return getpass.getuser()
    return "anonymous"


def make_answer(token: str, action: str, reviewer: str | None, reason: str | None) -> Answer:
    try:
        return Answer.model_validate(
            {"token": token, "action": action, "reviewer": reviewer or login(), "reason": reason}
        )
    except ValidationError as error:
        raise BadInput(explain(error)) from None


async def ask(draft: RunReport, action: str | None, reviewer: str | None, reason: str | None) -> Answer | None:
    """The answer carries the token of the draft that was shown, so a draft that changed meanwhile refuses it."""
    assert draft.review
    display.run(draft)
    if action:
        action = action if (await _input(f"\n{action.title()} this draft? [y/N] ")).lower() in ("y", "yes") else None
    else:
        while (reply := (await _input("\n[a]pprove and publish, [r]eject, or [l]ater? ")).lower()) not in _REPLIES:
            display.say("Type a, r or l.")
        action = _REPLIES[reply]
    if action == "reject" and reason is None:
        reason = await _input("Why? (optional) ") or None
    return make_answer(draft.review.token, action, reviewer, reason) if action else None


async def _input(prompt: str) -> str:
    """As `input`, but a worker in this process keeps running meanwhile, and Ctrl-C is heard."""
    print(prompt, end="", flush=True)
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(sys.stdin)
    if not (line := sys.stdin.readline()):
        raise EOFError
    return line.strip()
