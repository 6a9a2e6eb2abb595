"""Language tags: comparing them, and naming them to readers."""

from collections.abc import Iterable
from functools import lru_cache

from babel import Locale, UnknownLocaleError

from briefing.edition import Briefing


def find(tag: str, among: Iterable[str]) -> str | None:
    """The tag as `among` spells it. Case means nothing in a tag."""
    return next((each for each in among if each.lower() == tag.lower()), None)


def languages_of(briefing: Briefing) -> tuple[str, ...]:
    """Each once, and the first language first."""
    tags = (briefing.language, *briefing.other_languages)
    return tuple(dict.fromkeys(find(tag, tags) or tag for tag in tags))


def alike(first: str, second: str) -> bool:
    """Whether a reader of one reads the other: `en` and `en-GB`, but not `zh-CN` and `zh-TW`."""
    one, other = _locale(first), _locale(second)
    if not (one and other):
        return first.lower() == second.lower()
    return one.language == other.language and (one.script == other.script or None in (one.script, other.script))


def name_of(tag: str, spoken_in: str) -> str | None:
    """What speakers of `spoken_in` call the language, if that is known."""
    locale, speakers = _locale(tag), _locale(spoken_in)
    if not (locale and speakers):
        return None
    name: str | None = speakers.languages.get(f"{locale.language}_{locale.script}")
    return name or speakers.languages.get(locale.language)


def own_name(tag: str, beside: Iterable[str]) -> str:
    """What its own speakers call it, with the tag if one of the languages `beside` it has the same name."""
    if not (name := name_of(tag, tag)):
        return tag
    shared = any(name_of(other, other) == name for other in beside if other != tag)
    return f"{name} ({tag})" if shared else name


@lru_cache(256)
def _locale(tag: str) -> Locale | None:
    if tag.lower().partition("-")[0] == "und":  # Babel would take it for English.
        return None
    try:
        return Locale.parse(tag, sep="-")
    except (ValueError, UnknownLocaleError):
        return None
