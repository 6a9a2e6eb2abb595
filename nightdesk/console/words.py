"""The console's own words in the reader's language, and the stored remarks that it knows how to put into it."""

import re
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from babel.dates import format_timedelta
from babel.messages.pofile import read_po

LANGUAGES = {"en": "English", "zh-TW": "繁體中文"}
LANGUAGE_COOKIE = "nightdesk_language"
CATALOGUES = Path(__file__).parent / "languages"
STORED = "stored"
"""The context of a message that is a pattern for text in the database, with a {name} for each part that varies."""

_LONGEST_REMARK = 600
_FIGURES = ("number", "amount")


class Words:
    def __init__(self, language: str) -> None:
        self.language = language
        self._manner: dict[str, Any] = {"threshold": 1.5, "locale": language.replace("-", "_")}
        self._own: dict[str, str] = {}
        self._patterns: list[tuple[re.Pattern[str], str]] = []
        with (CATALOGUES / f"{language}.po").open("rb") as file:
            for message in read_po(file):
                self._learn(str(message.id), str(message.string), message.context)

    def gettext(self, message: str) -> str:
        return self._own.get(message, message)

    def remark(self, text: str) -> str:
        """Runs keep their remarks in English. One that matches no pattern stays so."""
        for pattern, translation in self._patterns if len(text) <= _LONGEST_REMARK else ():
            if match := pattern.fullmatch(text):
                # A name in capitals marks a part that is a remark itself. The others are people's and sources' words.
                parts = {
                    name: self.remark(part) if name.isupper() else part for name, part in match.groupdict().items()
                }
                return translation.format_map(parts)
        return text

    def span(self, start: datetime, end: datetime) -> str:
        """As in “3 hours ago”, seen from `start`."""
        seconds = (end - start).total_seconds()
        return format_timedelta(
            timedelta(seconds=seconds if abs(seconds) >= 1 else -1), add_direction=True, **self._manner
        )

    def duration(self, seconds: float) -> str:
        return format_timedelta(timedelta(seconds=seconds), **self._manner)

    def _learn(self, message: str, translation: str, context: str | None) -> None:
        if context == STORED:
            self._patterns.append((re.compile(re.sub(r"\\{(\w+)\\}", _blank, re.escape(message))), translation))
        elif message:
            self._own[message] = translation


def _blank(name: re.Match[str]) -> str:
    return f"(?P<{name[1]}>{'-?[0-9][0-9.,]*' if name[1] in _FIGURES else '.+?'})"


@cache
def words_in(language: str) -> Words:
    return Words(language)


def language_for(chosen: str | None, accepted: str) -> str:
    """The reader's choice, or else the first of the browser's languages that the console speaks."""
    spoken = {tag[:2]: tag for tag in LANGUAGES}
    wanted = (each.strip()[:2].lower() for each in (chosen or "", *accepted.split(",")))
    return next((spoken[each] for each in wanted if each in spoken), "en")
