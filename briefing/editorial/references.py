"""What a sentence takes for granted: the sentence before it, or names and things that its article had introduced."""

import re
from collections.abc import Iterator

from briefing.editorial.text import HAN, is_unspaced, terms

QUOTATION = re.compile(r'“[^“”]*”|"[^"]*"|「[^「」]*」')

_LEANS_BACK = re.compile(
    r"""
    ["“‘]?(?:But|And|Or|So|Yet|Still|However|Also|Then|Instead|Meanwhile|Moreover|Furthermore|Nevertheless
      |Nonetheless|Therefore|Thus|Indeed|Otherwise|Besides|Plus|Likewise|Similarly|Separately|Additionally|Even\ so
      |In\ (?:addition|response,|other\ words|fact|turn|contrast|that|this|it|the\ (?:first|second),)
      |By\ contrast|For\ (?:example|instance)|Specifically|Rather|Earlier,|(?:\w+\ ){1,3}later,
      |As\ a\ result,|At\ the\ (?:same\ )?time|On\ the\ other\ hand|After\ all|Of\ course|Later|Afterwards?|Now|Here
      |Both|Neither|Others?|Another|Such|This(?!\ (?:week|month|year|morning))|That|These|Those|It|Its|He|She|They|His
      |Her|Their|Asked|The\ (?:latter|two|pair|same|other|comments?|remarks?)
      |Aber|Doch|Er|Sie|Mais|Il|Elle|Pero)(?!\w)
    | 但|可是|不[过過]|然而|而|因此|所以|[于於]是|此外|另外|另[一据據]|同[时時]|[与與對对为為除]此|[随隨之][后後]
    | [这這那他她它其该該此并並且也还還又]|上述|以上|以下|首先|最[后後]|接[着著]|[当當]然|例如|比如|[总總]之
    | 不[仅僅]|甚至|否[则則]|原本|[对對][于於][这這此]|[针針][对對][这這此]|[会會]上|[双雙]方|[两兩]人|[视視][频頻]中
    | [一二三四五六][是、]|第[一二三四五][，、]|\d{1,2}[、.]\D
    | [几幾][天日][后後]|如[：:]|同日|接下[来來]|[节節]目中|可(?![口可能再持])|[当當][时時]|期[间間]|[届屆][时時]
    | (?:[报報][道導]|[声聲]明|文章|消息)(?:[还還称稱说說中]|指出|表示|提到)
    """,
    re.VERBOSE,
)
_REFERS_BACK = re.compile(
    r"\bwas (?:referring|responding) to\b|\b(?:the latter|(?:did|do) the same)\b|, (?:however|though|meanwhile|too)[,.]"
    r"|^[^,]{0,60}\b(?:also|added|continued:)|^[^，]{0,12}(?:[还還也则則]|[随隨][后後即]|因此)|就此|[对對]此|上述"
)
_UNNAMED_SPEAKER = re.compile(
    r"\b(?:he|she|they) (?:also )?(?:said|says|added|told|wrote|noted)\b|[他她](?:[说說]|表示)"
)
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|his|her|him|they)\b|(?<!其)[他她]")

_NAME = re.compile(r"\b[A-Z][a-z]\w*(?:[ -][A-Z][a-z]\w*)*")
_DEFINITE = re.compile(r"\b[Tt]h(?:e|is|ese|ose) ((?:[A-Z][a-z]+ )+(?=[a-z]+ed\b|and\b)|[\w-]+)")
_DEMONSTRATIVE = re.compile(
    f"(?:(?<![应應不活])[该該]|此次|本次|[这這][一两兩三几幾]?[一次项項起款名位份场場些])([{HAN}]{{2}})"
)
_SUBJECT = re.compile(
    f"(?:^|(?<=[称稱说說时時示道]，))[{HAN}]{{2}}|(?<=，)[{HAN}]{{2}}(?=[{HAN}]?(?:表示|[说說称稱]|指出|[认認][为為]))"
)


def leans_back(sentence: str) -> bool:
    """Whether it can be understood only straight after the sentence before it."""
    narration = QUOTATION.sub("", sentence)
    if _LEANS_BACK.match(sentence) or _REFERS_BACK.search(narration) or not terms(narration):
        return True
    pronoun = _PRONOUN.search(narration)
    if not pronoun:
        return False
    # A pronoun needs someone before it to stand for, and a speaker needs a name or a role.
    before = narration[: pronoun.start()]
    if _UNNAMED_SPEAKER.match(narration, pronoun.start()) and before.rstrip().endswith((",", "，")):
        return True
    return not terms(before)


class Introductions:
    """What an article has introduced so far, as it is read from the top."""

    def __init__(self) -> None:
        self._terms: set[str] = set()
        self._surnames: set[str] = set()

    def read(self, sentence: str) -> None:
        self._terms.update(terms(sentence))
        self._surnames.update(name.split()[-1] for name in _NAME.findall(sentence) if " " in name.removeprefix("The "))

    def presumed_by(self, sentence: str) -> frozenset[str]:
        """Terms that a reader must have met before this sentence: a bare surname, "the ship", "该疫苗"."""
        if is_unspaced(sentence):
            subjects = terms(" ".join(_SUBJECT.findall(sentence)))
            return frozenset([*self._terms.intersection(subjects), *_pointed_at(sentence)])
        shortened = terms(" ".join(self._surnames.intersection(_NAME.findall(sentence))))
        definite = terms(" ".join(_DEFINITE.findall(sentence)))
        return frozenset([*shortened, *self._terms.intersection(definite)])


def _pointed_at(sentence: str) -> Iterator[str]:
    """What a demonstrative points at, unless the sentence has itself had a clause or two in which to name it."""
    for match in _DEMONSTRATIVE.finditer(sentence):
        before = terms(sentence[: match.start()])
        if len(before) < 15:
            yield from (term for term in terms(match[1]) if term not in before)
