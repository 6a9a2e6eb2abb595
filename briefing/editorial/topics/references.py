"""What a sentence takes for granted: the sentence before it, or names and things that its article had introduced."""

import re
from collections.abc import Iterator

from briefing.editorial.text import HAN, is_unspaced, terms
from briefing.editorial.text.voice import QUOTATION

_LEANS_BACK = re.compile(
    r"""
    ["“‘]?(?:But|And|Or|So|Yet|Still|However|Also|Then|Instead|Meanwhile|Moreover|Furthermore|Nevertheless
      |Nonetheless|Therefore|Thus|Indeed|Otherwise|Besides|Plus|Likewise|Similarly|Separately|Additionally|Even\ so
      |In\ (?:addition|response,|other\ words|fact|turn|contrast|that|this|it|the\ (?:first|second),)
      |By\ contrast|For\ (?:example|instance)|Specifically|Rather|Earlier,|(?:\w+\ ){1,3}later,
      |As\ a\ result,|At\ the\ (?:same\ )?time|On\ the\ other\ hand|After\ all|Of\ course|Later|Afterwards?|Now|Here
      |Both|Neither|Others?|Another|Such|This(?!\ (?:week|month|year|morning))|That|These|Those|It|Its|He|She|They|His
      |Her|Their|Asked|The\ (?:latter|two|pair|same|other|comments?|remarks?)
      |(?:First|Second|Third|Finally),|(?:Some|Many|Most)\ of\ th\w+|Aber|Doch|Er|Sie|Mais|Il|Elle|Pero)(?!\w)
    | 但|可是|或者|或是|再者|不[过過]|然而|同[样樣]|[结結]果(?![显顯])|[一另]方面|之[后後]
    | 至此|[综綜]上|[后後][来來]|消息一出|所[谓謂]|即便|就[连連]|除了|只是|[关關][于於]
    | 而|因此|所以|[于於]是|此外|另外|另[一据據]|同[时時]|[与與對对为為除]此|[随隨之][后後]
    | [这這那他她它其该該此并並且也还還又]|上述|以上|以下|首先|最[后後]|接[着著]|[当當]然|例如|比如|[总總]之
    | 不[仅僅]|甚至|否[则則]|原本|[对對][于於][这這此]|[针針][对對][这這此]|[会會]上|[双雙]方|[两兩]人|[视視][频頻]中
    | [一二三四五六][是、]|第[一二三四五][，、]|\d{1,2}[、.]\D
    | [几幾][天日][后後]|如[：:]|同日|接下[来來]|[节節]目中|可(?![口可能再持])|[当當][时時]|期[间間]|[届屆][时時]
    | (?:[报報][道導]|[声聲]明|文章|消息)(?:[还還称稱说說中]|指出|表示|提到)
    """,
    re.VERBOSE,
)
_REFERS_BACK = re.compile(
    r"\bwas (?:referring|responding) to\b|\b(?:the latter|added that|(?:did|do) the same)\b"
    r"|, (?:however|though|meanwhile|too)[,.]"
    r"|^[^,]{0,60}(?:,[^,]{1,60}, )?\b(?:also|added|continued:)"
    r"|^[^，]{0,12}(?:[还還也则則]|[随隨][后後即]|因此)|就此|[对對]此|上述"
    r"|^[^，]{0,20}此事|^[^,]{0,80}, (?:it|they)\b|\b(?:call|describ)(?:e|ed|s|es)? (?:it|them)\b"
)
_UNNAMED_SPEAKER = re.compile(
    r"\b(?:he|she|they) (?:also )?(?:said|says|added|told|wrote|noted)\b|[他她](?:[说說]|表示)"
)
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|his|her|him|they)\b|(?<!其)[他她]")

_SOMEONE = re.compile(r". [A-Z]|\b(?:[Aa]n?|[Tt]he|[Oo]ne) |^\w+ (?:said|says|told|has|had|is|was)\b")

_NAME = re.compile(r"\b[A-Z][a-z]\w*(?:[ -][A-Z][a-z]\w*)*")
_TITLE = re.compile(r"\b(?:Mrs?|Ms) ")
_WITH_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr)\.? ([A-Z][a-z][\w-]*)\b(?! [A-Z])")
_DEFINITE = re.compile(
    r"\b(?:[Tt]h(?:e|is|ese|ose)|(?<=, )that) (?:new |latest )?((?:[A-Z][a-z]+ )+(?=[a-z]+ed\b|and\b)|[\w-]+)"
)
_DEMONSTRATIVE = re.compile(
    f"(?:(?<![应應不活])[该該]|此次|本次|[这這那][一两兩三几幾]?[一次项項起款名位份场場些条條台家种種类類笔筆个個])([{HAN}]{{2}})"
)
_BARE_SPEAKER = re.compile(
    f"^[{HAN}]{{3}}(?<![部局院方会會人者家司府厅廳媒社报報])(?=[还還又]?(?:表示|[说說称稱]|指出|介[绍紹]|[认認][为為]))"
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
    return not terms(before) or (pronoun[0].lower() in ("he", "she") and not _SOMEONE.search(before))


class Introductions:
    """What an article has introduced so far, as it is read from the top."""

    def __init__(self, text: str) -> None:
        self._terms: set[str] = set()
        self._surnames = {name.split()[-1] for name in _NAME.findall(text) if " " in name.removeprefix("The ")}

    def read(self, sentence: str) -> None:
        self._terms.update(terms(sentence))

    def presumed_by(self, sentence: str) -> frozenset[str]:
        """Terms that a reader must have met before this sentence: a bare surname, "the ship", "该疫苗"."""
        if is_unspaced(sentence):
            subjects = terms(" ".join(_SUBJECT.findall(sentence)))
            speaker = terms(" ".join(_BARE_SPEAKER.findall(sentence)))
            return frozenset([*self._terms.intersection(subjects), *speaker, *_pointed_at(sentence)])
        shortened = terms(" ".join(self._surnames.intersection(_NAME.findall(_TITLE.sub("", sentence)))))
        definite = terms(" ".join(_DEFINITE.findall(sentence)))
        titled = terms(" ".join(_WITH_TITLE.findall(sentence)))
        return frozenset([*shortened, *titled, *self._terms.intersection(definite)])


def _pointed_at(sentence: str) -> Iterator[str]:
    """What a demonstrative points at, unless the sentence has itself had a clause or two in which to name it."""
    for match in _DEMONSTRATIVE.finditer(sentence):
        before = terms(sentence[: match.start()])
        if len(before) < 15:
            yield from (term for term in terms(match[1]) if term not in before)
