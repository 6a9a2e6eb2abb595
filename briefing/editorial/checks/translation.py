"""Whether a translation is in its language, and keeps the figures and dates of its original."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from babel import Locale

from briefing.editorial.checks.dates import dates_in
from briefing.editorial.checks.figures import CODE, Figure, figures_in
from briefing.editorial.checks.folded import excerpt, folded
from briefing.editorial.checks.form import is_cut_short, leftovers
from briefing.editorial.checks.language import language_fault, mainland_words
from briefing.editorial.checks.links import new_links, without_links
from briefing.editorial.checks.numerals import ENGLISH_OR_CHINESE, Notation, notation_of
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
        return [
            Phrase(
                "The number of translations is {translated}, and should be {originals}.",
                len(translated),
                len(originals),
            )
        ]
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
        yield from (
            Phrase("has the mainland word {word} for Taiwan's {ours}", word, ours)
            for word, ours in mainland_words(text, language)
        )
        yield from (Phrase("adds the address {link}", excerpt(link)) for link in new_links(text, original))
        yield from _changed_codes(original, text)
        yield from _changed_numbers(
            without_links(original), without_links(text), locale_of(source), locale_of(language)
        )


def _length(text: str) -> int:
    return len(text) + 2 * len(_DENSE.findall(text))


def _has_lost_its_end(original: str, text: str, language: str) -> bool:
    is_sentence = bool(_SENTENCE_END.search(original.strip()[-24:]))
    return is_sentence and subtags(language).language in ("en", "zh") and is_cut_short(text)


def _is_untranslated(original: str, text: str, source: str, language: str) -> bool:
    """A name, or Chinese that is the same in both scripts, rightly stays as it is."""
    if same_language(language, source) or _DENSE.search(text):
        return False
    words = [re.findall(r"[^\W\d]+", each.casefold()) for each in (original, text)]
    return words[0] == words[1] and len(words[0]) > 3


def _changed_codes(original: str, text: str) -> Iterator[str]:
    given = {code.groups(): code[0] for code in CODE.finditer(f"{folded(original)} COVID-19")}
    for code in CODE.finditer(folded(text)):
        if code.groups() not in given:
            yield from [
                Phrase("gives {code} for {written}", code[0], written)
                for (letters, _), written in given.items()
                if letters == code[1]
            ][:1]


def _changed_numbers(original: str, text: str, source: Locale | None, target: Locale | None) -> Iterator[str]:
    notations = [notation_of(each) if each else ENGLISH_OR_CHINESE for each in (source, target)]
    if notations[1] is ENGLISH_OR_CHINESE is notations[0] and target:
        yield from _compared_closely(original, text)
        return
    given, stated = _Numbers(original, source, notations[0]), _Numbers(text, target, notations[1])
    yield from (Phrase("lacks the figure {written}", excerpt(written)) for written in given.missing_from(stated))
    yield from (Phrase("adds the figure {written}", excerpt(written)) for written in stated.missing_from(given))


def _compared_closely(original: str, text: str) -> Iterator[str]:
    for verb, one, other in ((Phrase("lacks"), original, text), (Phrase("adds"), text, original)):
        theirs = figures_in(other)
        their_dates = dates_in(other)
        loose = {Decimal(value) for when in their_dates for _, value in when.parts}
        for figure in (each for each in figures_in(one) if each.firm):
            equal = [each for each in theirs if _is_equal(figure, each)]
            if not equal and not _may_go_unsaid(figure, loose):
                yield Phrase("{verb} the figure {figure}", verb, excerpt(figure.written))
            elif equal and verb == "adds" and all(_is_changed(figure, each) for each in equal):
                yield Phrase("gives {figure} for {equal}", excerpt(figure.written), excerpt(equal[0].written))
        parts = {part for when in their_dates for part in when.parts}
        values = {each.value for each in theirs}
        for when in dates_in(one):
            lost = {
                (kind, value) for kind, value in when.parts - parts if kind not in ("nearby day", "half of the day")
            }
            half = ("half of the day", 1 - (when["half of the day"] or 0))
            is_flipped = when["half of the day"] is not None and half in parts and not when.parts <= parts
            if is_flipped or any(kind == "weekday" or value not in values for kind, value in lost):
                yield Phrase("{verb} the date or time {when}", verb, excerpt(when.written))


def _is_equal(one: Figure, other: Figure) -> bool:
    if one.equals(other):
        return True
    # "The 1990s" are 90年代, and two decades are 20年.
    return (one.is_year or other.is_year) and one.value % 100 == other.value % 100 and min(one.value, other.value) < 100


def _may_go_unsaid(figure: Figure, in_dates: set[Decimal]) -> bool:
    """As 两国 does in "the countries", and the 1 of 1名 in "a"."""
    return figure.value in in_dates or figure.value == 1 or (figure.spelt and figure.value == 2)


def _is_changed(figure: Figure, given: Figure) -> bool:
    return figure.contradicts_bound(given) or figure.contradicts_unit(given)


class _Numbers:
    """The numbers of a text in a language whose words for units and dates we do not read."""

    def __init__(self, text: str, locale: Locale | None, notation: Notation) -> None:
        self._reads_words = bool(locale) and notation is ENGLISH_OR_CHINESE
        figures = figures_in(text, notation)
        dates = dates_in(text)
        self._needed = {each.value: each.written for each in figures if each.firm and not each.spelt}
        self._needed |= {Decimal(day): when.written for when in dates if (day := when["day"])}
        self._values = {each.value for each in (*figures, *figures_in(text))} if not locale else set()
        self._values |= {each.value for each in figures}
        for when in dates:
            self._values |= {Decimal(value) for _, value in when.parts} | set(
                map(Decimal, re.findall(r"\d+", when.written))
            )
            if (hour := when["hour"]) is not None:
                self._values |= {Decimal(0), Decimal(hour + 12)}
        if locale:
            months = (locale.months[context]["wide"] for context in ("format", "stand-alone"))
            lower = folded(text).lower()
            self._values |= {
                Decimal(month) for names in months for month, name in names.items() if name.lower() in lower
            }

    def missing_from(self, other: "_Numbers") -> list[str]:
        lost = [value for value in self._needed if value not in other._values]
        spare = [value for value in other._needed if value not in self._values]
        # A small number that is gone, with no other in its place, has probably become a word.
        return [self._needed[value] for value in lost if value > SPELT_OUT or spare or other._reads_words]
