"""Reads an `about` line as a person would mean it.

"The rights and welfare of farm animals" asks for (rights or welfare) and (farm and animals): prepositions separate
facets that must all be met, and commas and conjunctions separate the alternatives within a facet.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from briefing.editorial.beats import PLACES
from briefing.editorial.ideas import AllOf, AnyOf, Idea, Illustrated, Known, Word, all_of, any_of, beats_by_name
from briefing.editorial.subject.mentions import spelt
from briefing.editorial.text import HAN, is_unspaced, undotted
from briefing.editorial.text.words import ASPECT_WORDS, FILLER_WORDS, STOP_WORDS, VAGUE_WORDS

_CHARACTERS = 2000
_LONGEST_NAME = 6
_MOST_PHRASINGS = 40

_SENTENCES = re.compile(r"[;。!?\n]|\.(?=\s|$)")
_EXCEPTION = re.compile(
    r"(?:\b(?:but not?|not(?![- ](?:only|just|for-))|except(?: for)?|exclud(?:e|ing)|other than|apart from"
    r"|rather than|nothing (?:about|on))\b"
    r"|(?:^|(?<=[,(—–])|(?<= -)) ?(?:and |but |please )?(?:no(?! \d)|never|skip|ignore|avoid|without) "
    r"|但?(?:不含|不包[括含]|排除|(?<!要)不要|不看(?!好)|不[关關]注))(?P<after>[^)]*)"
    r"|(?:^|(?<=[,(]))(?P<before>[^,()]*)除外"
    r"|除了?(?P<within>[^,()]{1,40}?)[以之]外(?!,?[还還也])",
    re.IGNORECASE,
)
_EXAMPLES = re.compile(
    r":|[—–]| - |\b(?:including|especially|particularly|such as|like|mainly|mostly|eg)\b"
    r"|包[括含]|例如|比如|尤其是?|特[别別]是",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"\(([^()]*)\)")
_AUDIENCE = re.compile(r"\b(?:briefing|digest|newsletter|roundup) for [\w ]{1,40}? (?:on|about|covering)\b", re.I)
_FACETS = re.compile(
    r"\b(?:of|in|on|for|about|affecting|across|around|with|between)\b|['’]s\b|(?<!目)的|[对對](?![话話冲沖抗])", re.I
)
_ALL_BUT_CORE = re.compile(r"^.*\bof\b|(?<!目)的.*", re.IGNORECASE)
_ALTERNATIVES = re.compile(
    r"\b(?:and|or|plus|as well as|but also|und|oder|et|ou)\b|[,、/|·•:]| [&+] "
    rf"|(?<=[{HAN}]) (?=[{HAN}])"
    r"|以及|[还還]有|(?<![参參])[与與]|(?<![共中])和(?!平)|(?<![埃普])及|或者?",
    re.IGNORECASE,
)
_NEW_ARTICLE = re.compile(r"(?:,|\band) (?=the\b)", re.IGNORECASE)
_ITEMS = re.compile(r",|、|\band\b", re.IGNORECASE)
# Typed in lower case, these would be taken for stop words.
_INITIALS = re.compile(r"^us(?= )|\b(?:(?<=the )us|us(?= politic| econom| election| news)|(?<=the )un)\b")
_DOING = re.compile(r"\b(?:is|are) \w+ing\b")
_ABBREVIATIONS = re.compile(r"\b(?:e\.g|i\.e)\b\.?", re.IGNORECASE)
_COST_OF_LIVING = re.compile("cost of living", re.IGNORECASE)
_NAME_WITH_OF = re.compile(r"\b(Bank|Church|Court|Council|Department|House|Ministry|University) of (?=[A-Z])")
# Taken apart, these would be single letters: R&D, C++, K-pop, Node.js.
_COMPOUND = re.compile(r"((?<![\w-])(?:[A-Z]&[A-Z]|[A-Z][+#]+|[A-Z]-[A-Z]+|[A-Z]+\.[A-Z]+)(?![\w-]))", re.I | re.A)
_YEAR = re.compile(r"20\d\d")

_ASPECTS = frozenset(tuple(spelt(word).split()) for word in ASPECT_WORDS)
_VAGUE = frozenset(tuple(spelt(word).split()) for word in VAGUE_WORDS)


class Subject(NamedTuple):
    wanted: Idea | None
    core: Idea | None
    """Of "the welfare of farm animals", farm animals."""
    unwanted: dict[str, Idea]
    """By the editor's words for it."""
    phrasings: tuple[str, ...]
    """What is wanted, whole and in its alternatives, as text for an embedding model."""


def read(about: str) -> Subject:
    line = undotted(_ABBREVIATIONS.sub(":", unicodedata.normalize("NFKC", about[:_CHARACTERS])))
    wanted, unwanted = [], {}
    for sentence in _SENTENCES.split(line):
        sentence = _INITIALS.sub(lambda match: match[0].upper(), " ".join(_DOING.sub("", sentence).split()))
        for match in _EXCEPTION.finditer(sentence):
            words = "".join(filter(None, match.groups())).strip(" ,:")
            if idea := _sentence(words):
                unwanted[words] = idea
        rest = _AUDIENCE.sub("", _EXCEPTION.sub("", sentence)).replace("()", "").strip(" ,(—–-")
        if _sentence(rest):
            wanted.append(rest)
    return Subject(
        wanted=any_of(map(_sentence, wanted)),
        core=any_of(_sentence(_ALL_BUT_CORE.sub("", each)) or _sentence(each) for each in wanted),
        unwanted=unwanted,
        phrasings=tuple(dict.fromkeys(each for sentence in wanted for each in _phrasings(sentence)))[:_MOST_PHRASINGS],
    )


def _sentence(words: str) -> Idea | None:
    whole, examples = _with_examples(words)
    head, tail = _clauses(whole), _clauses(examples)
    if not head or not tail or _is_filler(head):
        return tail or head
    # "Taiwan: energy and housing" does not ask for all that happens there.
    return all_of([head, tail]) if _is_place(head) else Illustrated(head, tail)


def _with_examples(words: str) -> tuple[str, str]:
    whole, *examples = _EXAMPLES.split(_BRACKETS.sub(" ", words))
    return whole, ", ".join([*examples, *_BRACKETS.findall(words)])


def _is_place(idea: Idea) -> bool:
    return (
        all(map(_is_place, idea.parts)) if isinstance(idea, AnyOf) else isinstance(idea, Known) and idea.beat in PLACES
    )


def _clauses(words: str) -> Idea | None:
    return any_of(all_of(map(_alternatives, _facets(clause))) for clause in _independent(words))


def _alternatives(facet: str) -> Idea | None:
    """What leads a list can hold for its later items: "US politics and elections", "AI safety and ethics"."""
    ideas: list[Idea | None] = []
    places: list[Idea] = []
    beat: Idea | None = None
    for words in _ALTERNATIVES.split(facet):
        if not (idea := _together(words)):
            continue
        parts = idea.parts if isinstance(idea, AllOf) else ()
        if tuple(spelt(words).split()) in _ASPECTS:
            ideas.append(all_of([*places, beat, idea]))
            continue
        beat = parts[0] if parts and isinstance(parts[0], Known) else None
        if _is_place(idea) or any(map(_is_place, parts)):
            places = list(filter(_is_place, parts))
        ideas.append(all_of([*places, *(parts or [idea])]))
    return any_of(ideas)


def _facets(clause: str) -> list[str]:
    """A preposition may be part of a name, as in "Bank of England"."""
    return _FACETS.split(_NAME_WITH_OF.sub(r"\1_of_", _COST_OF_LIVING.sub("cost_of_living", clause)))


def _independent(words: str) -> Iterator[str]:
    """Cuts a list where a preposition does not reach across it, as in "mergers and the price of oil"."""
    for part in _NEW_ARTICLE.split(words):
        items = _ITEMS.split(part)
        yield from items if sum(map(_has_two_sides, items)) > 1 else [part]


def _has_two_sides(item: str) -> bool:
    return sum(_together(facet) is not None for facet in _facets(item)) > 1


def _phrasings(sentence: str) -> Iterator[str]:
    yield sentence
    whole, examples = _with_examples(sentence)
    head = _clauses(whole)
    if head and examples.strip(" ,") and _is_place(head):
        return
    for clause in (*_independent(whole), *_independent(examples)):
        alternatives = [clause] if _has_two_sides(clause) else _ALTERNATIVES.split(clause)
        yield from (each.strip() for each in alternatives if _together(each))


def _together(words: str) -> Idea | None:
    """Words that all describe one thing."""
    ideas: list[Idea | None] = []
    for compound in map(str.split, map(spelt, _COMPOUND.findall(words))):
        ideas.append(beats_by_name().get(tuple(compound)) or Word(" ".join(compound)))
    tokens = spelt(_COMPOUND.sub(",", words)).split()
    for is_loose, pieces in groupby(_pieces(tokens), key=lambda piece: isinstance(piece, str)):
        found = list(pieces)
        if is_loose:
            ideas.append(_unsegmented([each for each in found if isinstance(each, str)], alone=len(words.strip()) == 1))
        else:
            ideas.extend(each for each in found if not isinstance(each, str))
    return all_of([idea for idea in ideas if not _is_filler(idea)]) or all_of(ideas)


def _is_filler(idea: Idea | None) -> bool:
    """Whether it adds nothing beside another word: reports on "car companies" seldom say "company"."""
    return isinstance(idea, Word) and (idea.text.replace(" ", "") in FILLER_WORDS or bool(_YEAR.fullmatch(idea.text)))


def _pieces(tokens: Sequence[str]) -> Iterator[Idea | str | None]:
    """Beats and words, the Chinese characters that are of no known word, and None for what says nothing."""
    beats, at = beats_by_name(), 0
    while at < len(tokens):
        starts = (tuple(tokens[at : at + length]) for length in range(_LONGEST_NAME, 0, -1))
        known = next((start for start in starts if start in beats or start in _VAGUE), None)
        token = tokens[at]
        if known:
            yield beats.get(known)
        elif is_unspaced(token):
            yield token
        else:
            says_something = len(token) > 1 and not {token, f"{token}s"} & STOP_WORDS
            yield Word.of(token) if says_something else None
        at += len(known or [token])


def _unsegmented(characters: Sequence[str], alone: bool) -> Idea | None:
    """Where words begin is not known, so a character counts when it is found beside either of its neighbours."""
    if len(characters) == 1:
        return Word(characters[0]) if alone else None
    pairs = [Word(" ".join(characters[at : at + 2])) for at in range(len(characters) - 1)]
    return all_of(any_of(pairs[max(0, at - 1) : at + 1]) for at in range(len(characters)))
