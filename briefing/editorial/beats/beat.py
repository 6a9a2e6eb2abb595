"""One entry of the tables. In each field, spaces separate the phrases and a hyphen joins the words of one."""

from typing import NamedTuple


class Beat(NamedTuple):
    names: str
    """What an editor calls it."""
    signs: str = ""
    """What its reports mention, and few others do."""
    hints: str = ""
    """What its reports mention, as many others do. A name that has other senses is listed here too."""
    parts: str = ""
    """The first names of the narrower beats that it covers."""
