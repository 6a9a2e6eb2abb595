"""Puts a draft before the person at the terminal."""

import asyncio
import getpass
import sys
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from briefing.failure import BadInput
from briefing.plain_text import is_plain
from briefing.run.review import ReviewAnswer, explain
from nightdesk.cli import display
from nightdesk.cli.display import run_display
from store.access.act_log import Actor
from store.reports.runs import RunReport

_REPLIES = {"a": "approve", "r": "reject", "m": "more-evidence", "l": None}
_REPLIES |= {"approve": "approve", "reject": "reject", "more": "more-evidence", "later": None}


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def login() -> str:
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return getpass.getuser()
    return "anonymous"


def actor(name: str | None = None) -> Actor:
    return Actor(by=name or login(), via="command")


def printable(text: str | None, option: str) -> str | None:
    if text is not None and not (is_plain(text) and len(text) <= 500):
        raise BadInput(f"{option} should be one line of up to 500 characters")
    return text


def make_answer(token: str, fields: dict[str, Any]) -> ReviewAnswer:
    try:
        return ReviewAnswer.model_validate(fields | {"token": token, "reviewer": fields.get("reviewer") or login()})
    except ValidationError as error:
        raise BadInput(explain(error)) from None


async def ask(draft: RunReport, fields: dict[str, Any]) -> ReviewAnswer | None:
    """The answer carries the token of the draft that was shown, so a draft that changed meanwhile refuses it."""
    assert draft.review
    run_display.run(draft)
    if action := fields.get("action"):
        confirmed = (await _input(f"\nAnswer this draft with {action}? [y/N] ")).lower() in ("y", "yes")
        action = action if confirmed else None
    else:
        prompt = "\n[a]pprove and publish, [r]eject, read [m]ore evidence, or [l]ater? "
        while (reply := (await _input(prompt)).lower()) not in _REPLIES:
            display.say("Type a, r, m or l.")
        action = _REPLIES[reply]
    if action == "reject" and not fields.get("reason"):
        fields = fields | {"reason": await _input("Why? (optional) ") or None}
    return make_answer(draft.review.token, fields | {"action": action}) if action else None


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
