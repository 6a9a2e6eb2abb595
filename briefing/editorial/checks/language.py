"""Whether a text is in the language and the script that a tag asks for."""

import re
import unicodedata
from collections import Counter
from functools import cache, lru_cache

import opencc
from babel import Locale, UnknownLocaleError
from babel.core import get_global

from briefing.editorial.checks.folding import excerpt, folded
from briefing.editorial.text import HAN, language_of, simplified
from briefing.editorial.words import FUNCTION_WORDS

_HAN = re.compile(f"[{HAN}]")
_UNICODE_NAMES = {
    "Latn": "LATIN",
    "Cyrl": "CYRILLIC",
    "Grek": "GREEK",
    "Arab": "ARABIC",
    "Hebr": "HEBREW",
    "Deva": "DEVANAGARI",
    "Beng": "BENGALI",
    "Guru": "GURMUKHI",
    "Gujr": "GUJARATI",
    "Orya": "ORIYA",
    "Taml": "TAMIL",
    "Telu": "TELUGU",
    "Knda": "KANNADA",
    "Mlym": "MALAYALAM",
    "Sinh": "SINHALA",
    "Thai": "THAI",
    "Laoo": "LAO",
    "Khmr": "KHMER",
    "Mymr": "MYANMAR",
    "Tibt": "TIBETAN",
    "Geor": "GEORGIAN",
    "Armn": "ARMENIAN",
    "Ethi": "ETHIOPIC",
    "Thaa": "THAANA",
    "Hans": "CJK",
    "Hant": "CJK",
    "Jpan": "CJK HIRAGANA KATAKANA KATAKANA-HIRAGANA",
    "Kore": "HANGUL",
}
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


def name_of(tag: str) -> str:
    """For messages."""
    locale = locale_of(tag)
    if locale and locale.language == "zh" and script_of(tag):
        return "Traditional Chinese" if script_of(tag) == "Hant" else "Simplified Chinese"
    return (locale and Locale("en").languages.get(locale.language)) or excerpt(tag)


def _subtags(tag: str) -> tuple[str, str, str]:
    """Its language, script and region. The last two may be empty."""
    language, *rest = re.split("-[a-z]-", tag.strip().lower().replace("_", "-"))[0].split("-")
    script = next((each.title() for each in rest if len(each) == 4 and each.isalpha()), "")
    return language, script, next((each.upper() for each in rest if len(each) == 2), "")


@lru_cache(maxsize=64)
def locale_of(tag: str) -> Locale | None:
    language, script, region = _subtags(tag)
    for parts in ((language, script, region), (language, script), (language,)):
        try:
            return None if language == "und" else Locale.parse("_".join(filter(None, parts)))
        except (UnknownLocaleError, ValueError):
            continue
    return None


def script_of(tag: str) -> str:
    """Empty where it is not known. Bare `zh` allows either script."""
    language, script, region = _subtags(tag)
    if script or language == "und" or (language == "zh" and not region):
        return script
    likely = get_global("likely_subtags")
    return _subtags(likely.get(f"{language}_{region}") or likely.get(language) or "")[1]


def language_fault(text: str, tag: str, source: str = "") -> str | None:
    """`source` is the text that it was written from, whose names may be kept as they are."""
    language, _, _ = _subtags(tag)
    script = script_of(tag) or ("Hans" if language == "zh" else "")
    if not _is_in_script(text, script, source) or _is_another_language(text, language):
        return f"is not in {name_of(tag)}"
    if script_of(tag) in ("Hans", "Hant") and (strays := _of_the_other_script(text, script)):
        return f"is not in {name_of(tag)}: it has {'、'.join(strays[:5])}"
    return None


def mainland_words(text: str, tag: str) -> list[tuple[str, str]]:
    """Each with Taiwan's word for it, where the tag is Taiwan's."""
    if _subtags(tag)[::2] != ("zh", "TW"):
        return []
    rest = _FINE_IN_TAIWAN.sub(" ", text)
    return [(word, ours) for word, ours in _IN_TAIWAN.items() if word in rest]


def _is_in_script(text: str, script: str, source: str) -> bool:
    if script not in _UNICODE_NAMES:
        return True
    own = _UNICODE_NAMES[script].split()
    weights: Counter[bool] = Counter()
    for word in re.findall(r"[A-Za-zÀ-ɏ]+|[^\W\d_]", folded(text)):
        kind = unicodedata.name(word[0], "").partition(" ")[0]
        if kind in own:
            weights[True] += len(word)
        elif kind != "LATIN":
            weights[False] += 1 if word in folded(source) else 3
        elif word.islower():
            weights[False] += 2
    if not weights[True]:
        return not any(map(str.isalpha, text)) or (not weights[False] and len(text.split()) <= 2)
    return weights[False] <= max(weights[True] / 2, 2 if script != "Latn" else 0) and not (
        script == "Latn" and any(each not in source for each in _HAN.findall(text))
    )


def _is_another_language(text: str, language: str) -> bool:
    kana, han = len(re.findall("[\u3041-\u30fa]", text)), len(_HAN.findall(text))
    if language == "zh":
        return kana > han / 5
    if language == "ja":
        return not kana and han > 20
    words = re.findall(r"[^\W\d_]+", re.sub(r'"[^"]*"', " ", folded(text)))
    small = [word.lower() for place, word in enumerate(words) if not place or word.islower()]
    votes = {each: len(common.intersection(small)) for each, common in FUNCTION_WORDS.items()}
    if language in votes:
        return max(votes.values()) >= max(2, 2 * votes[language] + 1) and language_of(text) != language
    # A language that we have no words of may share some with its neighbours, but few with English.
    return (
        len({"the", "and", "with", "that", "from", "said", "has", "have", "was", "will", "of"}.intersection(small)) >= 3
    )


def _of_the_other_script(text: str, script: str) -> list[str]:
    characters = dict.fromkeys(_HAN.findall(text))
    if script == "Hans":
        return [each for each in characters if simplified(each) != each and not each.encode("gb2312", "ignore")]
    return [each for each in characters if is_only_simplified(each)]


def is_only_simplified(character: str) -> bool:
    if character in _SIMPLIFIED_IN_PRACTICE:
        return True
    is_traditional = character in _USED_IN_HONG_KONG or character.encode("cp950", "ignore")
    return not is_traditional and _to_traditional().convert(character) != character


@cache
def _to_traditional() -> opencc.OpenCC:
    return opencc.OpenCC("s2t")
