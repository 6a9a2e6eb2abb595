"""Language tags: what they are called, and when one will do for another."""

from functools import cache

import opencc
from babel import Locale, UnknownLocaleError
from babel.core import get_global, parse_locale


def describe(tag: str) -> str:
    """In English, for a prompt."""
    if script := _chinese_script(tag):
        place = {"TW": " as written in Taiwan", "HK": " as written in Hong Kong"}.get(_parts(tag)[1] or "", "")
        return f"{'Traditional' if script == 'Hant' else 'Simplified'} Chinese{place}"
    try:
        return Locale.parse(tag, sep="-").english_name or tag
    except (ValueError, UnknownLocaleError):
        return f"the language whose BCP 47 tag is {tag}"


def will_do(language: str, wanted: str) -> bool:
    """`en` will do for `en-GB`, but `zh-CN` will not for `zh-TW`, and a language that was not told for nothing."""
    scripts = {_chinese_script(language), _chinese_script(wanted)} - {None}
    return _parts(language)[0] == _parts(wanted)[0] and len(scripts) < 2


def in_other_script(text: str, language: str, wanted: str) -> str | None:
    """Chinese in the script and the words of another region, which takes no model. None for any other pair."""
    if not (_chinese_script(language) and (script := _chinese_script(wanted))):
        return None
    rules = "tw2sp" if script == "Hans" else "s2hk" if _parts(wanted)[1] in ("HK", "MO") else "s2twp"
    converted: str = _converter(rules).convert(text)
    return converted


@cache
def _converter(rules: str) -> opencc.OpenCC:
    return opencc.OpenCC(rules)


def _parts(tag: str) -> tuple[str, str | None, str | None]:
    """Language, region and script."""
    try:
        return parse_locale(tag, sep="-")[:3]
    except ValueError:
        return tag.partition("-")[0].lower(), None, None


def _chinese_script(tag: str) -> str | None:
    """None for bare `zh`, which stands for either."""
    language, region, script = _parts(tag)
    if language != "zh" or not (region or script):
        return None
    likely: str = get_global("likely_subtags").get(f"zh_{region}", "zh_Hans")
    return script or likely.split("_")[1]
