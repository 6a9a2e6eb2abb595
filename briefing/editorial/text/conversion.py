"""Chinese in the other script, character for character, so that a quotation keeps its words."""

import re
from collections.abc import Sequence
from functools import cache

import opencc

from briefing.editorial.checks.language import is_only_simplified
from briefing.editorial.checks.names import FOREIGN_SOUNDS, GIVEN_NAMES, OFFICES, SAYS, SURNAMES
from briefing.editorial.text import HAN
from briefing.languages import chinese_script, subtags

_SOUNDS = re.compile(f"[{FOREIGN_SOUNDS}]{{3,}}")
# The checks leave these out as too often ordinary words. Here a mistake only leaves a character as it was.
_SURNAME = f"[{SURNAMES}余岳郁朴涂]"
_NAME_START = re.compile(
    f"(?:{OFFICES})({_SURNAME}[{HAN}])"
    f"|(?<![{HAN}])({_SURNAME}[{HAN}])[{HAN}]?(?:{SAYS})"
    f"|({_SURNAME}[{GIVEN_NAMES}])[{GIVEN_NAMES}]"
)


def in_other_script(lines: Sequence[str], language: str, wanted: str) -> tuple[str, ...] | None:
    """None unless both languages are Chinese. A name that one line shows to be a name is one in all of them."""
    if not (chinese_script(language) and (script := chinese_script(wanted))):
        return None
    # None of these has OpenCC's tables of regional words.
    if script == "Hans":
        return tuple(map(_converter("tw2s").convert, lines))
    converter = _converter("s2hk" if subtags(wanted).region in ("HK", "MO") else "s2tw")
    names = {match[match.lastindex or 0] for line in lines for match in _NAME_START.finditer(line)}
    return tuple(_with_names_kept(line, converter.convert(line), names) for line in lines)


def _with_names_kept(line: str, converted: str, names: set[str]) -> str:
    """OpenCC picks a character by its meaning: 里 "inside" is 裡. In a name it has none, and stays if it can."""
    if len(converted) != len(line):
        return converted
    kept = {at for run in _SOUNDS.finditer(line) for at in range(*run.span())}
    kept |= {at for at in range(len(line)) if line[at : at + 2] in names}
    # 台 is right wherever 臺 is, and is how most names are spelt.
    return "".join(
        old if new == "臺" or (at in kept and _is_traditional_too(old)) else new
        for at, (old, new) in enumerate(zip(line, converted, strict=True))
    )


def _is_traditional_too(character: str) -> bool:
    return bool(character.encode("cp950", "ignore")) and not is_only_simplified(character)


@cache
def _converter(rules: str) -> opencc.OpenCC:
    return opencc.OpenCC(rules)
