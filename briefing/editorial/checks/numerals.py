"""Numbers in digits, in English words and in Chinese characters, read from folded text."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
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
    spelt: bool = False


@dataclass(frozen=True, eq=False)
class Notation:
    """How a language writes numbers."""

    decimal_comma: bool = False
    scales: Mapping[str, int] = field(default_factory=dict)
    """Its own words for thousands and millions, as powers of ten. With none, they are the English ones."""


ENGLISH_OR_CHINESE = Notation()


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
_POWERS = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
_SHORT_POWERS = {"bn": 9, "bln": 9, "mn": 6, "mln": 6, "tn": 12, "trn": 12, "trln": 12}
_MONEY_POWERS = {"k": 3, "m": 6, "b": 9, "t": 12}
_HAN_POWERS = {"十": 1, "百": 2, "千": 3, "万": 4, "亿": 8, "兆": 12}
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
_SCALE_WORD = "|".join([*_POWERS, "dozen"])
_NUMBER_WORD = "|".join(sorted([*_SMALL, *_ORDINALS], key=len, reverse=True))
_IN_WORDS = re.compile(
    rf"(?<![a-z])(?:(?:half[ -])?an?[ -](?={_SCALE_WORD}))?(?:{_NUMBER_WORD}|{_SCALE_WORD})(?![a-z])"
    rf"(?:(?:[ -]|(?:(?<=hundred)|(?<=thousand)) and )(?:{_NUMBER_WORD}|{_SCALE_WORD})(?![a-z])){{0,10}}",
    re.I,
)
_IMPLYING = re.compile("|".join(rf"\b{word}\b" if word.isascii() else word for word in _IMPLIED), re.I)
_HAN_SCALE = r"(?:[十百万亿]|千(?![米克瓦卡])|兆(?![瓦赫]))"
_HAN_NUMBER = re.compile(
    rf"(?:(?:{_DIGITS}) ?[多余]?(?:个(?=亿))?{_HAN_SCALE}{{1,3}}(?:\d{{1,4}}(?![\d.,%年月]){_HAN_SCALE}{{0,2}}){{0,3}})"
    rf"|(?:[零〇一二两三四五六七八九十百千万](?:[零〇一二两三四五六七八九]|[多余]?{_HAN_SCALE}){{0,20}}"
    rf"(?:点[零一二三四五六七八九]{{1,4}}(?![十刻分]){_HAN_SCALE}{{0,2}})?)"
)
_HAN_PIECE = re.compile(rf"{_DIGITS}|点[零一二三四五六七八九]+|[^ 多余个]")
MEASURE_WORDS = "人名位个例起件次家所座辆架艘台条项场户间栋只头枚颗份张支批届岁年天周倍吨米元票席国州省宗剂死伤"
_MEASURE = re.compile(f"[多余]?(?:[{MEASURE_WORDS}]|小时|分钟|公[里斤尺顷]|[美欧日港]元|英[镑里])")
_NOT_COUNTS = ("第三人", "第三国")
_VAGUE_BEFORE = re.compile(r"(?:[数几上]|several |few |many )$")


def numerals_in(text: str, notation: Notation = ENGLISH_OR_CHINESE) -> list[Numeral]:
    """In order, none overlapping."""
    found = [*_in_characters(text), *_in_digits(text, notation)]
    if not notation.scales:
        found += _in_words(text)
        found += (
            Numeral(*word.span(), Decimal(_IMPLIED.get(word[0].lower(), 0)), firm=False, spelt=True)
            for word in _IMPLYING.finditer(text)
        )
    kept: list[Numeral] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


@lru_cache(maxsize=64)
def notation_of(locale: Locale) -> Notation:
    if locale.language in ("en", "zh"):
        return ENGLISH_OR_CHINESE
    scales: dict[str, int] = {}
    for length in ("short", "long"):
        for patterns in locale.compact_decimal_formats.get(length, {}).values():
            for size, pattern in patterns.items():
                form = " ".join(pattern.pattern.replace("'", "").split())
                if (word := form.lstrip("0 ").rstrip(".").lower()) and "0" not in word:
                    scales[word] = len(size) - form.count("0")
    return Notation(locale.number_symbols["latn"]["decimal"] == ",", scales)


@lru_cache(maxsize=64)
def _digits_pattern(notation: Notation) -> re.Pattern[str]:
    digits = _FOREIGN_DIGITS if notation.decimal_comma else f"{_INDIAN_DIGITS}|{_DIGITS}"
    words = sorted(notation.scales or _POWERS | _SHORT_POWERS | _MONEY_POWERS, key=len, reverse=True)
    scale = "|".join(map(re.escape, words))
    return re.compile(rf"({digits})(?:[ -]?({scale})(?![a-zà-ÿа-я]))?", re.I)


def _in_digits(text: str, notation: Notation) -> Iterator[Numeral]:
    for match in _digits_pattern(notation).finditer(text):
        digits, scale, end = match[1], (match[2] or "").lower(), match.end()
        if notation.decimal_comma:
            digits = re.sub(r"[. '](?=\d{3}(?!\d))", "", digits).replace(",", ".")
        if not notation.scales and scale in _MONEY_POWERS and not _is_a_scale(text, match):
            scale, end = "", match.end(1)
        power = (notation.scales or _POWERS | _SHORT_POWERS | _MONEY_POWERS).get(scale, 0)
        yield Numeral(match.start(), end, Decimal(digits.replace(",", "")).scaleb(power), firm=True)


def _is_a_scale(text: str, match: re.Match[str]) -> bool:
    """Whether the letter is that of "£5m" or "5m people", and not that of "a 5m wall"."""
    if match.end(1) != match.start(2):
        return False
    is_money = text.endswith((*"$£€¥₹", "USD ", "EUR ", "GBP "), 0, match.start())
    counts = re.match(r" (?:people|euros|[a-z]{3,20}s)\b", text[match.end() : match.end() + 24])
    return is_money or match[2] in "kKM" or (match[2] == "m" and bool(counts))


def _in_words(text: str) -> Iterator[Numeral]:
    for match in _IN_WORDS.finditer(text):
        run: list[re.Match[str]] = []
        for word in re.finditer(r"[A-Za-z]+", match[0]):
            if run and not _continues(run[-1][0].lower(), word[0].lower()):
                yield _spelt(run, match.start(), text)
                run = []
            run.append(word)
        yield _spelt(run, match.start(), text)


def _continues(last: str, word: str) -> bool:
    """Whether two words are one number, as in "twenty-one" but not in "two ten-year terms"."""
    if last in _ORDINALS:
        return False
    if last not in _SMALL or word in _POWERS or word == "dozen":
        return True
    return _SMALL[last] >= 20 and 0 < (_SMALL | _ORDINALS).get(word, 0) < 10


def _spelt(run: list[re.Match[str]], offset: int, text: str) -> Numeral:
    words = [word[0].lower() for word in run]
    total = group = Decimal(0)
    for word in words:
        if word in ("hundred", "dozen"):
            group = (group or Decimal(1)) * (12 if word == "dozen" else 100)
        elif word in _POWERS:
            total, group = total + (group or Decimal(1)).scaleb(_POWERS[word]), Decimal(0)
        else:
            group += _SMALL.get(word) or _ORDINALS.get(word, 0)
    start, end = offset + run[0].start(), offset + run[-1].end()
    vague = _VAGUE_BEFORE.search(text[max(0, start - 8) : start])
    firm = not vague and words not in (["one"], ["zero"], ["first"], ["second"], ["third"])
    # As in Fifth Avenue.
    firm = firm and not (words[-1] in _ORDINALS and text[start].isupper() and start > 0)
    return Numeral(start, end, (total + group) / (2 if words[0] == "half" else 1), firm, spelt=True)


def _in_characters(text: str) -> Iterator[Numeral]:
    for match in _HAN_NUMBER.finditer(text):
        written, (start, end) = match[0], match.span()
        value = han_value(written)
        spelt = not written[0].isdigit()
        vague = _VAGUE_BEFORE.search(text[max(0, start - 1) : start]) or re.match(
            "[一二两三四五六七八九]{2}(?![零〇一二三四五六七八九])", written
        )
        # Three bare digits, as in 九一八, are a name.
        is_bare = len(written) == 3 and all(each in _HAN_DIGITS for each in written)
        is_compound = len(written) > 2 and written[0] not in "百千万" and not is_bare
        is_counted = bool(_MEASURE.match(text, end)) and written not in ("一", "零", "百", "千", "万")
        is_counted = is_counted and text[max(0, start - 1) : end + 1] not in _NOT_COUNTS
        yield Numeral(start, end, value, not spelt or (not vague and (is_compound or is_counted)), spelt)


def han_value(written: str) -> Decimal:
    """Of 一百二十万, 1亿2000万, 两万五, 二〇二六 or 12."""
    if all(each in _HAN_DIGITS for each in written):
        return Decimal("".join(str(_HAN_DIGITS[each]) for each in written))
    parts: list[tuple[Decimal, int]] = []
    pending = Decimal(0)
    for piece in _HAN_PIECE.findall(written):
        if power := _HAN_POWERS.get(piece):
            while parts and parts[-1][1] <= power:
                pending += parts.pop()[0]
            parts.append(((pending or Decimal(1)).scaleb(power), power))
            pending = Decimal(0)
        elif piece[0] == "点":
            pending += Decimal("0." + "".join(str(_HAN_DIGITS[each]) for each in piece[1:]))
        else:
            pending = Decimal(_HAN_DIGITS.get(piece, piece.replace(",", "")))
    if len(written) > 2 and written[-2] in _HAN_POWERS and pending:
        pending = pending.scaleb(_HAN_POWERS[written[-2]] - 1)
    return sum((value for value, _ in parts), pending)
