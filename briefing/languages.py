"""Language tags: what they are called, and when one will do for another."""

from babel import Locale, UnknownLocaleError
from babel.core import get_global, parse_locale


def describe(tag: str) -> str:
    """In English, for a prompt."""
    if script := chinese_script(tag):
        place = {"TW": " as written in Taiwan", "HK": " as written in Hong Kong"}.get(region_of(tag) or "", "")
        return f"{'Traditional' if script == 'Hant' else 'Simplified'} Chinese{place}"
    try:
        return Locale.parse(tag, sep="-").english_name or tag
    except (ValueError, UnknownLocaleError):
        return f"the language whose BCP 47 tag is {tag}"


def will_do(language: str, wanted: str) -> bool:
    """`en` will do for `en-GB`, but `zh-CN` will not for `zh-TW`, and a language that was not told for nothing."""
    scripts = {chinese_script(language), chinese_script(wanted)} - {None}
    return _parts(language)[0] == _parts(wanted)[0] and len(scripts) < 2


def region_of(tag: str) -> str | None:
    return _parts(tag)[1]


def _parts(tag: str) -> tuple[str, str | None, str | None]:
    """Language, region and script."""
    try:
        return parse_locale(tag, sep="-")[:3]
    except ValueError:
        return tag.partition("-")[0].lower(), None, None


def chinese_script(tag: str) -> str | None:
    """None for bare `zh`, which stands for either."""
    language, region, script = _parts(tag)
    if language != "zh" or not (region or script):
        return None
    likely: str = get_global("likely_subtags").get(f"zh_{region}", "zh_Hans")
    return script or likely.split("_")[1]
