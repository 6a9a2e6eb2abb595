"""Numbers in digits, in English words and in Chinese characters, read from folded text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from babel import Locale


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    value: Decimal
    firm: bool
    """False where the words may be no number at all: "one of", "a second", 一些, 四川."""
    spelt: bool


def _counted(words: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + step * place for place, word in enumerate(words.split())}


_SMALL = _counted(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen",
    0,
) | _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
_ORDINALS = _counted(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    1,
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "lakh": 10**5, "million": 10**6, "crore": 10**7}
_SCALES |= {"billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"bn": 10**9, "bln": 10**9, "mn": 10**6, "mln": 10**6, "tn": 10**12, "trn": 10**12, "trln": 10**12}
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8, "兆": 10**12}
_FACTORS = _SCALES | _SHORT_SCALES | _HAN_SCALES | {"k": 1000, "m": 10**6, "b": 10**9, "t": 10**12}
_HAN_DIGITS = _counted("零 一 二 三 四 五 六 七 八 九", 0) | {"〇": 0, "两": 2}
_IMPLIED = {
    **dict.fromkeys(
        ["both", "pair", "couple", "twice", "double", "doubled", "doubling", "twin", "双", "俩", "翻番"], 2
    ),
    **dict.fromkeys(["triple", "tripled", "trio", "thrice"], 3),
    **dict.fromkeys(["once", "single", "首"], 1),
    **{"半年": 6, "decade": 10, "century": 100, "fortnight": 2, "quadrupled": 4},
}

_DIGITS = r"\d{1,3}(?:,\d{3}){1,6}(?!\d)(?:\.\d{1,12})?|\d{1,30}(?:\.\d{1,12})?"
_FOREIGN_DIGITS = r"\d{1,3}(?:[. ']\d{3}){1,6}(?!\d)(?:,\d{1,12})?|\d{1,30}(?:[.,]\d{1,12})?"
_INDIAN_DIGITS = r"\d\d?(?:,\d\d){1,4},\d{3}(?!\d)"
_IN_DIGITS = re.compile(
    rf"(?P<money>(?<=[$£€¥₹])|(?<=USD |EUR |GBP ))?(?:{_INDIAN_DIGITS}|{_DIGITS})"
    rf"(?:[ -]?(?:{'|'.join(_SCALES | _SHORT_SCALES)})(?![a-z])"
    # A letter is a scale in "£5m" and "5m people", but not in "a 5m wall".
    r"|(?(money)[kmbt]|(?:k|(?-i:M)|m(?= (?:people|[a-z]{3,20}s)\b)))(?![a-z]))?",
    re.I,
)
_TENS = "|".join(word for word, value in _SMALL.items() if value >= 20)
_ONES = "|".join(word for word, value in (_SMALL | _ORDINALS).items() if 0 < value < 10)
# "Twenty-one" is one number, but "two ten-year terms" has two.
_BELOW_100 = rf"(?:{_TENS})[ -](?:{_ONES})|{'|'.join(_SMALL)}"
_SCALED = rf"(?:(?:{_BELOW_100}|(?:half[ -])?an?)[ -])?(?:{'|'.join(_SCALES)})"
_FIRST_LETTERS = "|".join(
    sorted({word[:3] for word in (*_SMALL, *_SCALES, *_ORDINALS, "half", "a ", "a-", "an ", "an-")})
)
"""Only to pass over other words quickly."""
_IN_WORDS = re.compile(
    rf"(?<![a-z])(?={_FIRST_LETTERS})(?:{_SCALED}(?:[ -]|(?:(?<=hundred)|(?<=thousand)) and )){{0,6}}"
    rf"(?:{_SCALED}|{_BELOW_100}|{'|'.join(_ORDINALS)})(?![a-z])",
    re.I,
)
_IMPLYING = re.compile("|".join(rf"\b{word}\b" if word.isascii() else word for word in _IMPLIED), re.I)
_HAN_SCALE = r"(?:[十百万亿]|千(?![米克瓦卡])|兆(?![瓦赫]))"
_HAN_NUMBER = re.compile(
    rf"(?:(?:{_DIGITS}) ?[多余]?(?:个(?=亿))?{_HAN_SCALE}{{1,3}}(?:\d{{1,4}}(?![\d.,%年月]){_HAN_SCALE}{{0,2}}){{0,3}})"
    rf"|(?:[零〇一二两三四五六七八九十百千万](?:[零〇一二两三四五六七八九]|[多余]?{_HAN_SCALE}){{0,20}}"
    rf"(?:点[零一二三四五六七八九]{{1,4}}(?![十刻分]){_HAN_SCALE}{{0,2}})?)"
)
_PIECE = re.compile(rf"{_INDIAN_DIGITS}|{_DIGITS}|点[零一二三四五六七八九]+|[a-z]+|[^- 多余个]")
MEASURE_WORDS = "人名位个例起件次家所座辆架艘台条项场户间栋只头枚颗份张支批届岁年天周倍吨米元票席国州省宗剂死伤"
_MEASURE = re.compile(f"[多余]?(?:[{MEASURE_WORDS}]|小时|分钟|公[里斤尺顷]|[美欧日港]元|英[镑里])")
_TWO_GUESSES = re.compile("[一二两三四五六七八九]{2}(?![零〇一二三四五六七八九])")


def numerals_in(text: str, foreign: Locale | None = None) -> list[Numeral]:
    """In order, none overlapping. `foreign` is the text's language, if that is neither English nor Chinese."""
    found = [*_in_characters(text), *(_in_foreign_digits(text, foreign) if foreign else _in_english(text))]
    kept: list[Numeral] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def _in_foreign_digits(text: str, locale: Locale) -> Iterator[Numeral]:
    powers, has_comma = _powers_in(locale), locale.number_symbols["latn"]["decimal"] == ","
    digits = _FOREIGN_DIGITS if has_comma else f"{_INDIAN_DIGITS}|{_DIGITS}"
    scales = "|".join(map(re.escape, sorted(powers, key=len, reverse=True)))
    for match in re.finditer(rf"({digits})(?:[ -]?({scales})(?![a-zà-ÿа-я]))?", text, re.I):
        number = re.sub(r"[. '](?=\d{3}(?!\d))", "", match[1]).replace(",", ".") if has_comma else match[1]
        power = powers.get((match[2] or "").lower(), 0)
        yield Numeral(*match.span(), Decimal(number.replace(",", "")).scaleb(power), firm=True, spelt=False)


@lru_cache(maxsize=64)
def _powers_in(locale: Locale) -> dict[str, int]:
    """Its words for thousands and millions."""
    powers = {}
    for length in ("short", "long"):
        for patterns in locale.compact_decimal_formats.get(length, {}).values():
            for size, pattern in patterns.items():
                form = " ".join(pattern.pattern.replace("'", "").split())
                if (word := form.lstrip("0 ").rstrip(".").lower()) and "0" not in word:
                    powers[word] = len(size) - form.count("0")
    return powers


def _in_english(text: str) -> Iterator[Numeral]:
    for match in _IN_DIGITS.finditer(text):
        yield Numeral(*match.span(), value_of(match[0]), firm=True, spelt=False)
    for match in _IN_WORDS.finditer(text):
        words = match[0].lower()
        is_name = words.endswith(tuple(_ORDINALS)) and match[0][0].isupper() and match.start() > 0  # Fifth Avenue
        firm = not (is_name or _is_vague(match) or words in ("one", "zero", "first", "second", "third"))
        yield Numeral(*match.span(), value_of(words), firm, spelt=True)
    for match in _IMPLYING.finditer(text):
        yield Numeral(*match.span(), Decimal(_IMPLIED.get(match[0].lower(), 0)), firm=False, spelt=True)


def _is_vague(match: re.Match[str]) -> bool:
    return match.string.endswith(("数", "几", "上", "several ", "few ", "many "), 0, match.start())


def _in_characters(text: str) -> Iterator[Numeral]:
    for match in _HAN_NUMBER.finditer(text):
        written, (start, end) = match[0], match.span()
        spelt = not written[0].isdigit()
        # Three bare digits, as in 九一八, are a name.
        is_bare = len(written) == 3 and all(each in _HAN_DIGITS for each in written)
        is_compound = len(written) > 2 and written[0] not in "百千万" and not is_bare
        is_counted = bool(_MEASURE.match(text, end)) and written not in ("一", "零", "百", "千", "万")
        is_loose = _is_vague(match) or _TWO_GUESSES.match(written) or text[start - 1 : end + 1] in ("第三人", "第三国")
        firm = not spelt or (not is_loose and (is_compound or is_counted))
        yield Numeral(start, end, value_of(written), firm, spelt)


def value_of(written: str) -> Decimal:
    """Of 12, "1.2 million", "two hundred and five", 一百二十万, 1亿2000万, 两万五 or 二〇二六."""
    if all(each in _HAN_DIGITS for each in written):
        return Decimal("".join(str(_HAN_DIGITS[each]) for each in written))
    parts: list[tuple[Decimal, int]] = []
    pending = Decimal(0)
    for piece in _PIECE.findall(written.lower()):
        if factor := _FACTORS.get(piece):
            while parts and parts[-1][1] <= factor:
                pending += parts.pop()[0]
            is_one_unsaid = not pending and not written.startswith("0")  # As in "a million" and 十二.
            parts.append((Decimal(factor) if is_one_unsaid else pending * factor, factor))
            pending = Decimal(0)
        elif piece[0] == "点":
            pending += value_of(piece[1:]).scaleb(1 - len(piece))
        elif piece[0].isdigit() or piece in _HAN_DIGITS:
            pending = Decimal(_HAN_DIGITS.get(piece, piece.replace(",", "")))
        else:
            pending += Decimal("0.5" if piece == "half" else (_SMALL | _ORDINALS).get(piece, 0))
    if len(written) > 2 and written[-2] in _HAN_SCALES:  # 两万五 leaves its 千 unsaid.
        pending *= _HAN_SCALES[written[-2]] // 10
    return sum((value for value, _ in parts), pending)
