"""Whether a text is in the language and the script that a tag asks for."""

import re
from collections import Counter
from functools import cache

import opencc
import regex

from briefing.editorial.checks.folded import excerpt, folded
from briefing.editorial.text import HAN, is_another_language, simplified
from briefing.languages import name_of, subtags
from briefing.phrases import Phrase, term

_converter = cache(opencc.OpenCC)
_HAN = re.compile(f"[{HAN}]")
_WORD_OR_LETTER = regex.compile(r"(\p{Latn}+)|\p{L}")
# Unicode knows every other script by its code in a tag.
_UNICODE_SCRIPTS = {"Hans": ["Hani"], "Hant": ["Hani"], "Jpan": ["Hani", "Hira", "Kana"], "Kore": ["Hang"]}
_IN_TAIWAN = dict(
    pair.split(">")
    for pair in (  # noqa: SIM905
        "軟件>軟體 硬件>硬體 視頻>影片 音頻>音訊 網絡>網路 互聯網>網際網路 信息>資訊 服務器>伺服器 數據庫>資料庫 "
        "人工智能>人工智慧 "
        "智能手機>智慧型手機 芯片>晶片 激光>雷射 打印機>印表機 鼠標>滑鼠 硬盤>硬碟 內存>記憶體 屏幕>螢幕 "
        "短信>簡訊 博客>部落格 "
        "黑客>駭客 寬帶>寬頻 操作系統>作業系統 出租車>計程車 公交車>公車 初創公司>新創公司 "
        "知識產權>智慧財產權 航天員>太空人 宇航員>太空人 意大利>義大利 新西蘭>紐西蘭 悉尼>雪梨 特朗普>川普 "
        "奧巴馬>歐巴馬"
    ).split()
)
# Ordinary in Taiwan, though they have the letters of a mainland word.
_FINE_IN_TAIWAN = re.compile(
    "(?:人際|社會|社交|關係|交通|運輸|組織|犯罪|情報|安全|服務|神經|照護|支持|銷售|物流|鐵路|公路|路)網絡"
    "|[重忽無檢電]視頻(?=[道繁率傳])"
    "|[刺感]激光|[國境區體市島海在之以]內存|內存(?=[在有放款])|縮短信|[通相]信息|放寬帶|抹黑客|[同注滿願]意大利"
)
_USED_IN_HONG_KONG = "温户悦兑税脱卧葱"
# Big5 has these as rare words of their own.
_SIMPLIFIED_IN_PRACTICE = "么体与万听气机极确种价怀坏优异虫腊蜡胜圣构柜挂复党儿网离广厂宁惊据旧扰忧赶"


def language_fault(text: str, tag: str, source: str = "") -> str | None:
    """`source` is the text that it was written from, whose names may be kept as they are."""
    language, script, _ = subtags(tag)
    fault = Phrase("is not in {language}", term("a language", name_of(tag) or excerpt(tag), tag=excerpt(tag)))
    letters = _letters_of(script or "Hani") if script or language == "zh" else None
    if (letters and not _is_in_script(text, letters, source)) or is_another_language(text, tag):
        return fault
    if script in ("Hans", "Hant") and (strays := _of_the_other_script(text, script)):
        return Phrase("{fault}: it has {characters}", fault, "、".join(strays[:5]))
    return None


def mainland_words(text: str, tag: str) -> list[tuple[str, str]]:
    """Each with Taiwan's word for it, where the tag is Taiwan's."""
    if subtags(tag) != ("zh", "Hant", "TW"):
        return []
    rest = _FINE_IN_TAIWAN.sub(" ", text)
    return [(word, ours) for word, ours in _IN_TAIWAN.items() if word in rest]


def _letters_of(script: str) -> regex.Pattern[str] | None:
    """None for a script that Unicode does not know."""
    try:
        return regex.compile("|".join(rf"\p{{scx={each}}}" for each in _UNICODE_SCRIPTS.get(script, [script])))
    except regex.error:
        return None


def _is_in_script(text: str, letters: regex.Pattern[str], source: str) -> bool:
    weights: Counter[bool] = Counter()
    for match in _WORD_OR_LETTER.finditer(folded(text)):
        word, is_latin = match[0], bool(match[1])
        if letters.match(word):
            weights[True] += len(word)
        elif not is_latin:
            weights[False] += 1 if word in folded(source) else 3
        elif word.islower():
            weights[False] += 2
    if not weights[True]:
        return not any(map(str.isalpha, text)) or (not weights[False] and len(text.split()) <= 2)
    if letters.match("a"):
        return weights[False] <= weights[True] / 2 and all(each in source for each in _HAN.findall(text))
    return weights[False] <= max(weights[True] / 2, 2)


def _of_the_other_script(text: str, script: str) -> list[str]:
    characters = dict.fromkeys(_HAN.findall(text))
    if script == "Hans":
        return [each for each in characters if simplified(each) != each and not each.encode("gb2312", "ignore")]
    return [each for each in characters if is_only_simplified(each)]


def is_only_simplified(character: str) -> bool:
    if character in _SIMPLIFIED_IN_PRACTICE:
        return True
    is_traditional = character in _USED_IN_HONG_KONG or character.encode("cp950", "ignore")
    return not is_traditional and _converter("s2t").convert(character) != character
