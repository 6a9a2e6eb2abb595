"""How commands print. Results go to standard output, and all else to standard error."""

import re
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime

from pydantic_core import to_json
from rich.console import Console
from rich.text import Text

from briefing.plain_text import escape_bidi_controls, without_bidi_controls

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")

out, err = Console(highlight=False), Console(stderr=True, highlight=False)


def plain(text: object, style: str = "") -> Text:
    """Sources' and reviewers' words are neither markup nor instructions to the terminal."""
    return Text(_CONTROL.sub("�", without_bidi_controls(str(text))), style)


def say(text: str) -> None:
    out.print(plain(text), soft_wrap=True)


def note(text: str) -> None:
    err.print(plain(text, "dim"), soft_wrap=True)


def tell(text: str, *, beside_json: bool) -> None:
    """What the person should read in any case. Under `--json`, standard output is not free for it."""
    if beside_json:
        note(text)
    else:
        say(text)


def warn(text: str) -> None:
    err.print(Text.assemble(("warning: ", "yellow"), plain(text)), soft_wrap=True)


def error(text: str) -> None:
    err.print(Text.assemble(("error: ", "red"), plain(text)), soft_wrap=True)


def as_json(value: object) -> None:
    sys.stdout.buffer.write(escape_bidi_controls(to_json(value, indent=2).decode()).encode() + b"\n")
    sys.stdout.flush()


def result(value: object, for_people: str, json: bool) -> None:
    if json:
        as_json(value)
    else:
        say(for_people)


def moment(time: datetime | None, otherwise: str) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC" if time else otherwise


def working(run_id: str) -> AbstractContextManager[object]:
    return err.status(f"{run_id} is running") if err.is_terminal else nullcontext()


def section(heading: str, lines: Sequence[str]) -> None:
    if lines:
        out.print(plain(f"\n{heading}", "bold"))
    for line in lines:
        out.print(plain(f"  {line}"), soft_wrap=True)
