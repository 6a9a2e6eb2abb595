"""A line in each of the three languages that chats speak. Whatever it says stays text, and notifies nobody."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass

from activities.targets.outline import OutlineLine
from activities.targets.site.text import inert_link

# Where @everyone, <!channel>, <users/all> and [text](link) would come together. No escape is common to all services,
# but none of them reads across a zero-width space.
_JOINTS = re.compile(r"(?<=[@<])(?=\S)|(?<=\])(?=\()")
_MARKDOWN = re.compile(r"[\\`*_~|\[\]<>#&$]|^[-+=]|(?<=\d)[.)](?= )")


@dataclass(frozen=True)
class Markup:
    line: Callable[[OutlineLine], str]
    line_break: str = "\n"


def _defused(text: str) -> str:
    return _JOINTS.sub("\N{ZERO WIDTH SPACE}", text)


def _text(line: OutlineLine) -> str:
    return f"{_defused(line.text)} {inert_link(line.url)}" if line.url else _defused(line.text)


def _markdown(line: OutlineLine) -> str:
    text = _MARKDOWN.sub(r"\\\g<0>", _defused(line.text))
    text = f"[{text}]({inert_link(line.url)})" if line.url else text
    return f"**{text}**" if line.heading else text


def _html(line: OutlineLine) -> str:
    text = html.escape(_defused(line.text))
    text = f'<a href="{html.escape(inert_link(line.url))}">{text}</a>' if line.url else text
    return f"<b>{text}</b>" if line.heading else text


MARKUPS = {"text": Markup(_text), "markdown": Markup(_markdown), "html": Markup(_html, "<br>")}
