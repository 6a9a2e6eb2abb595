"""What the gettext catalogues have to hold, as Babel finds it in the source."""

import re
from functools import cache
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir

from nightdesk import cli

ROOT = Path(__file__).parents[2]
PACKAGES = ("briefing", "settle", "store", "activities", "workflows", "nightdesk")
COMMANDS = "cli/**"
"""They speak English only."""
_NAMES = "|".join(name for name in cli.COMMANDS if name not in ("sources", "review", "notices", "lessons"))
COMMAND = re.compile(rf"nightdesk [a-z]|`(?:{_NAMES}|\{{command\}})[ `]|(?<![\w-])--[a-z]")
"""A command or an option in a text. Those left out are also keys of the policy."""


def literals(keywords):
    """The literal arguments of these calls, each with its context."""
    files = [(COMMANDS, "ignore"), ("**.py", "python"), ("console/templates/*.html", "jinja2")]
    for package in PACKAGES:
        for _, _, message, _, context in extract_from_dir(ROOT / package, files, keywords=keywords):
            yield message, context


@cache
def template():
    catalogue = Catalog()
    calls = {"_": None, "pgettext": ((1, "c"), 2), "Phrase": None, "phrase": None, "_phrase": None}
    # Each in a pass of its own, as Babel misses a call in a list that is the argument of another.
    for message, context in (*literals(calls), *literals({"joined": None})):
        if message.strip():
            catalogue.add(message, context=context)
    for noun, _ in literals({"count": (2,), "counted": (2,)}):
        catalogue.add((f"{{count}} {noun}", f"{{count}} {noun}s"))
    return catalogue
