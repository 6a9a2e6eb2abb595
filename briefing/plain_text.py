"""Which invisible characters text may keep, whether it was read or typed."""

import re

from briefing.failure import BadInput
from briefing.phrases import Phrase

BIDI_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u206f]")
"""Each redirects all that follows it on a line, so that "042" is drawn as "240". Even a closed pair can reorder words,
and a quoted sentence may have only half of one. Right-to-left text needs none: its letters give it its direction."""

# Joiners spell Persian, Indic scripts and emoji, direction marks act as one letter does, and tags spell a few flags.
_NEEDED = "[\u061c\u200c-\u200f]|\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f"
_CHARACTER = re.compile(f"({_NEEDED})|.", re.DOTALL)


def without_bidi_controls(text: str) -> str:
    return BIDI_CONTROLS.sub("", text)


def escape_bidi_controls(json: str) -> str:
    """The same JSON value, for text that is approved or on record and so cannot change."""
    return BIDI_CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", json)


def only_plain(text: str) -> str:
    """What can be seen, with the invisible characters that spelling needs."""
    return "".join(match[0] for match in _CHARACTER.finditer(text) if match[1] or match[0].isprintable())


def is_plain(text: str) -> bool:
    return only_plain(text) == text


def plain_line(text: str, what: str, longest: int) -> str:
    """With ordinary spaces, since a Chinese keyboard gives a wide one, which Python does not call printable."""
    line = " ".join(text.split())
    if len(line) > longest or not is_plain(line):
        raise BadInput(Phrase("{what} should be plain text of up to {longest:,} characters", what, longest))
    return line
