"""A reason or a label, as a person typed it."""

from briefing.failure import BadInput

# Persian spelling and many emoji need them.
_WITHOUT_JOINERS = str.maketrans("", "", "\u200c\u200d")


def plain_line(text: str, what: str, longest: int) -> str:
    """With ordinary spaces, since a Chinese keyboard gives a wide one, which Python does not call printable."""
    line = " ".join(text.split())
    if len(line) > longest or not line.translate(_WITHOUT_JOINERS).isprintable():
        raise BadInput(f"{what} should be plain text of up to {longest:,} characters")
    return line
