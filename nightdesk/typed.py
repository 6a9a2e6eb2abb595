"""A reason or a label, as a person typed it."""

from briefing.failure import BadInput
from briefing.plain_text import is_plain


def plain_line(text: str, what: str, longest: int) -> str:
    """With ordinary spaces, since a Chinese keyboard gives a wide one, which Python does not call printable."""
    line = " ".join(text.split())
    if len(line) > longest or not is_plain(line):
        raise BadInput(f"{what} should be plain text of up to {longest:,} characters")
    return line
