"""Whether a translation is in its language, and keeps the figures and dates of its original."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from briefing.editorial.checks.dates import dates_in
from briefing.editorial.checks.figures import CODE, Figure, figures_in
from briefing.editorial.checks.folded import excerpt, folded
from briefing.editorial.checks.form import is_cut_short, leftovers, new_links, without_links
from briefing.editorial.checks.language import language_fault, mainland_words
from briefing.editorial.text import HAN, language_of
from briefing.languages import locale_of, same_language, subtags
from briefing.phrases import Phrase

_DENSE = re.compile(f"[{HAN}\uac00-\ud7a3]")
_SENTENCE_END = re.compile(r"(?:(?: [a-z]{2,20}|\d)\.|。)$")
LENGTH_RATIO = 3
SPELT_OUT = 20
"""Up to here, a number may be a word, which we can read only in English and Chinese."""


def translation_faults(originals: Sequence[str], translated: Sequence[str], language: str) -> list[str]:
    """Each names its text by its place in the lists, counted from 1."""
    if len(originals) != len(translated):
        given, wanted = len(translated), len(originals)
        return [Phrase("The number of translations is {translated}, and should be {originals}.", given, wanted)]
    source = language_of(" ".join(originals))
    return [
        Phrase("Translation {number} {fault}.", number, fault)
        for number, (original, text) in enumerate(zip(originals, translated, strict=True), start=1)
        for fault in dict.fromkeys(_faults(original, text, source, language))
    ]


def _faults(original: str, text: str, source: str, language: str) -> Iterator[str]:
    if not any(map(str.isalnum, text)):
        yield from [Phrase("is empty")] if any(map(str.isalnum, original)) else []
    elif _length(text) > LENGTH_RATIO * _length(original) + 30:
        yield Phrase("is far longer than its original")
    elif found := list(leftovers(text, original)):
        yield from found
    elif _is_untranslated(original, text, source, language):
        yield Phrase("is left untranslated")
    elif fault := language_fault(without_links(text), language, original):
        yield fault
    elif _length(original) > LENGTH_RATIO * _length(text) + 15:
        yield Phrase("is far shorter than its original")
    elif _has_lost_its_end(original, text, language):
        yield Phrase("is cut short")
    else:
        for word, ours in mainland_words(text, language):
            yield Phrase("has the mainland word {word} for Taiwan's {ours}", word, ours)
        yield from (Phrase("adds the address {link}", excerpt(link)) for link in new_links(text, original))
        yield from _changed_codes(original, text)
        original, text = without_links(original), without_links(text)
        if _reads_words(language) and (_reads_words(source) or not locale_of(source)):
            yield from _changed_numbers(original, text)
        else:
            yield from _changed_digits(original, source, text, language)


def _length(text: str) -> int:
    return len(text) + 2 * len(_DENSE.findall(text))


def _has_lost_its_end(original: str, text: str, language: str) -> bool:
    is_sentence = bool(_SENTENCE_END.search(original.strip()[-24:]))
    return is_sentence and _reads_words(language) and is_cut_short(text)


def _is_untranslated(original: str, text: str, source: str, language: str) -> bool:
    """A name, or Chinese that is the same in both scripts, rightly stays as it is."""
    if same_language(language, source) or _DENSE.search(text):
        return False
    words = [re.findall(r"[^\W\d]+", each.casefold()) for each in (original, text)]
    return words[0] == words[1] and len(words[0]) > 3


def _changed_codes(original: str, text: str) -> Iterator[str]:
    given = list(CODE.finditer(f"{folded(original)} COVID-19"))
    for code in CODE.finditer(folded(text)):
        alike = [each for each in given if each[1] == code[1]]
        if alike and all(each[2] != code[2] for each in alike):
            yield Phrase("gives {code} for {written}", code[0], alike[0][0])


def _changed_numbers(original: str, text: str) -> Iterator[str]:
    for verb, one, other in ((Phrase("lacks"), original, text), (Phrase("adds"), text, original)):
        theirs = figures_in(other)
        parts = {part for when in dates_in(other) for part in when.parts}
        for figure in (each for each in figures_in(one) if each.firm):
            equal = [each for each in theirs if _is_equal(figure, each)]
            # As 两国 does in "the countries", and the 1 of 1名 in "a".
            may_go_unsaid = figure.value == 1 or (figure.spelt and figure.value == 2)
            is_changed = all(figure.contradicts_bound(each) or figure.contradicts_unit(each) for each in equal)
            if not equal and not may_go_unsaid and all(figure.value != value for _, value in parts):
                yield Phrase("{verb} the figure {figure}", verb, excerpt(figure.written))
            elif equal and is_changed and verb == "adds":
                yield Phrase("gives {figure} for {equal}", excerpt(figure.written), excerpt(equal[0].written))
        values = {each.value for each in theirs}
        for when in dates_in(one):
            lost = [part for part in when.parts - parts if part[0] not in ("nearby day", "half of the day")]
            half = when["half of the day"]
            is_flipped = half is not None and ("half of the day", 1 - half) in parts and not when.parts <= parts
            if is_flipped or any(kind == "weekday" or value not in values for kind, value in lost):
                yield Phrase("{verb} the date or time {when}", verb, excerpt(when.written))


def _changed_digits(original: str, source: str, text: str, language: str) -> Iterator[str]:
    """For a language whose words for numbers, units and dates we do not read."""
    (given, known), (stated, said) = _digits_in(original, source), _digits_in(text, language)
    lost = {value: written for value, written in given.items() if value not in said}
    new = {value: written for value, written in stated.items() if value not in known}
    for verb, gone, in_its_place, tag in ((Phrase("lacks"), lost, new, language), (Phrase("adds"), new, lost, source)):
        for value, written in gone.items():
            # A small number that is gone, with no other in its place, has probably become a word.
            if value > SPELT_OUT or in_its_place or _reads_words(tag):
                yield Phrase("{verb} the figure {figure}", verb, excerpt(written))


def _digits_in(text: str, language: str) -> tuple[dict[Decimal, str], set[Decimal]]:
    """The numbers that the other text must have, each as it is written, and all those that it may have."""
    locale = locale_of(language)
    figures, dates = figures_in(text, None if _reads_words(language) else locale), dates_in(text)
    needed = {each.value: each.written for each in figures if each.firm and not each.spelt}
    needed |= {Decimal(day): when.written for when in dates if (day := when["day"])}
    in_dates = {value for when in dates for _, value in when.parts}
    # 9 p.m. may be "21 h 00".
    in_dates |= {value for when in dates if (hour := when["hour"]) is not None for value in (0, hour + 12)}
    for context in locale.months.values() if locale else ():
        in_dates |= {month for month, name in context["wide"].items() if name.lower() in text.lower()}
    return needed, {*(each.value for each in figures), *map(Decimal, in_dates)}


def _reads_words(language: str) -> bool:
    return subtags(language).language in ("en", "zh")


def _is_equal(one: Figure, other: Figure) -> bool:
    # "The 1990s" are 90年代.
    is_same_year = (one.is_year or other.is_year) and min(one.value, other.value) == max(one.value, other.value) % 100
    return one.equals(other) or is_same_year
