"""Language tags, read in one way for the policy, the checks, the site and the console.

langcodes reads a tag, and Babel has the names. Stored tags keep the spelling that they were approved with, so
compare them with `find` or `will_do`. Nothing here raises on a malformed tag: it is read as far as it makes sense.
"""

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import langcodes
from babel import Locale, localedata
from langcodes.data_dicts import LIKELY_SUBTAGS

# langcodes shares one object for each tag, and a second thread can find its list of broader tags half made.
_one_at_a_time = threading.Lock()


class Subtags(NamedTuple):
    language: str
    """`und` if the tag names none."""
    script: str | None
    """The likely one if the tag names none: `sr` is Cyrillic. None if unknown, and for bare `zh`, which is either."""
    region: str | None


@lru_cache(maxsize=256)
def subtags(tag: str) -> Subtags:
    parsed = _parsed(tag) or _parsed(tag.replace("_", "-").partition("-")[0])
    if parsed is None or parsed.language is None:
        return Subtags("und", None, None)
    if parsed.language not in LIKELY_SUBTAGS or (parsed.language == "zh" and not parsed.territory):
        return Subtags(parsed.language, parsed.script, parsed.territory)
    with _one_at_a_time:
        return Subtags(parsed.language, parsed.maximize().script, parsed.territory)


def _parsed(tag: str) -> langcodes.Language | None:
    try:
        return langcodes.Language.get(tag)
    except ValueError:
        return None


def is_tag(text: str) -> bool:
    """Whether it is well formed by BCP 47 and names a language. An underscore will do for a hyphen."""
    parsed = _parsed(text)
    return bool(parsed and parsed.language and parsed.language.isalpha())


def normalised(tag: str) -> str:
    """`zh_tw` is `zh-TW`, and the retired `iw` is `he`."""
    parsed = _parsed(tag)
    return parsed.to_tag() if parsed else tag.lower()


def find(tag: str, among: Iterable[str]) -> str | None:
    """The same tag, as `among` spells it."""
    return next((each for each in among if normalised(each) == normalised(tag)), None)


def will_do(language: str, wanted: str) -> bool:
    """`en` will do for `en-GB`, but `zh-CN` will not for `zh-TW`, nor `sr-Latn` for `sr-Cyrl`."""
    scripts = {subtags(language).script, subtags(wanted).script} - {None}
    return same_language(language, wanted) and len(scripts) < 2


def same_language(first: str, second: str) -> bool:
    """In whichever script and region."""
    one, other = subtags(first).language, subtags(second).language
    if one == other or "und" in (one, other):
        return one == other
    # One language can have two codes, as Norwegian has `no` and `nb`. Any two languages are further apart than that.
    return _distance(one, other) <= 1


def best_match(wanted: Iterable[str], offered: Iterable[str]) -> str | None:
    """The offered tag nearest to the first wanted language that is offered at all, even if in another script."""
    offered = tuple(offered)
    for tag in wanted:
        if candidates := [each for each in offered if same_language(each, tag)]:
            return min(candidates, key=lambda each: _distance(_plain(tag), _plain(each)))
    return None


def _distance(wanted: str, offered: str) -> int:
    with _one_at_a_time:
        return langcodes.tag_distance(wanted, offered)


def _plain(tag: str) -> str:
    return "-".join(filter(None, subtags(tag)))


def accepted(header: str) -> list[str]:
    """The tags of an Accept-Language header, the most wanted first, without those that it refuses."""
    weights: dict[str, float] = {}
    for entry in header.lower().replace(" ", "").split(","):
        tag, _, weight = entry.partition(";q=")
        with suppress(ValueError):
            weights.setdefault(tag, float(weight or 1))
    return sorted((tag for tag in weights if weights[tag] > 0 and is_tag(tag)), key=lambda tag: -weights[tag])


@lru_cache(maxsize=256)
def locale_of(tag: str) -> Locale | None:
    """How the language writes dates and numbers, and its `text_direction`. None if Babel does not know it."""
    language, script, region = subtags(tag)
    for parts in ((language, script, region), (language, script), (language, region), (language,)):
        if localedata.exists(name := "_".join(filter(None, parts))):
            return Locale.parse(name)
    return None


def name_of(tag: str, spoken_in: str = "en") -> str | None:
    """What speakers of `spoken_in` call the language, if that is known."""
    (language, script, _), speakers = subtags(tag), locale_of(spoken_in)
    if language == "und" or speakers is None:
        return None
    name: str | None = speakers.languages.get(f"{language}_{script}") or speakers.languages.get(language)
    return name


def own_name(tag: str, beside: Iterable[str] = ()) -> str:
    """What its own speakers call it, with the tag if one of the languages `beside` it has the same name."""
    if not (name := name_of(tag, tag)):
        return tag
    shared = any(name_of(other, other) == name for other in beside if other != tag)
    return f"{name} ({tag})" if shared else name


def describe(tag: str) -> str:
    """In English, for a prompt."""
    if chinese_script(tag):
        place = {"TW": " as written in Taiwan", "HK": " as written in Hong Kong"}.get(subtags(tag).region or "", "")
        return f"{name_of(tag)}{place}"
    locale = locale_of(tag)
    if locale and locale.english_name and will_do(str(locale), tag):
        return locale.english_name
    return f"the language whose BCP 47 tag is {tag}"


def chinese_script(tag: str) -> str | None:
    """None for another language, and for bare `zh`."""
    return subtags(tag).script if subtags(tag).language == "zh" else None
