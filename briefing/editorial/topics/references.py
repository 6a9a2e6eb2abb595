"""What a sentence takes for granted: the sentence before it, or names and things that its article had introduced."""

import re

from briefing.editorial.text import HAN, terms
from briefing.editorial.text.voice import QUOTATION

_LEANS_BACK = re.compile(
    r"""
    ["“‘]?(?:But|And|Or|So|Yet|Still|However|Also|Then|Instead|Meanwhile|Moreover|Furthermore|Nevertheless
      |Nonetheless|Therefore|Thus|Indeed|Otherwise|Besides|Plus|Likewise|Similarly|Separately|Additionally|Even\ so
      |In\ (?:addition|response,|other\ words|fact|turn|contrast|that|this|it|the\ (?:first|second),)
      |By\ contrast|For\ (?:example|instance)|Specifically|Rather|Earlier,|(?:\w+\ ){1,3}later,
      |As\ a\ result,|At\ the\ (?:same\ )?time|On\ the\ other\ hand|After\ all|Of\ course|Later|Afterwards?|Now|Here
      |Both|Neither|Others?|Another|Such|This(?!\ (?:week|month|year|morning))|That|These|Those|It|Its|He|She|They|His
      |Her|Their|Which|Asked|The\ (?:latter|two|pair|same|other|comments?|remarks?)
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
    r"|^To \w+ (?:this|these|that|them)\b|^\w+ (?:by|on) (?:this|these)\b"
    r"|, (?:however|though|meanwhile|too)[,.]"
    r"|^[^,]{0,60}(?:,[^,]{1,60}, )?\b(?:also|added|continued:)"
    r"|^[^，]{0,12}(?:[还還也则則]|[随隨][后後即]|因此)|就此|[对對]此|上述"
    r"|^[^，]{0,20}此事|^[^,]{0,80}, (?:it|they)\b|\b(?:call|describ)(?:e|ed|s|es)? (?:it|them)\b"
    # A pronoun with nobody before it to stand for, or in place of a speaker.
    r"|^\W*(?:[a-z]+ ){0,2}(?:[Hh]e|[Ss]he|they)\b|^[A-Z][a-z]* [a-z ]{0,20}, (?:he|she|his|her)\b"
    r"|, +(?:he|she|they) (?:also )?(?:said|says|added|told|wrote|noted)\b|，[他她](?:[说說]|表示)|^.{0,3}(?<!其)[他她]"
)
_NAME = re.compile(r"\b[A-Z][a-z]\w*(?:(?: [A-Z]\.)?[ -][A-Z][a-z]\w*)*")
_COURTESY = re.compile(r"\b(?:Mrs?|Ms|Dr)\.? ")
_DEFINITE = re.compile(
    r"\b(?:[Tt]h(?:e|is|ese|ose)|that) (?:new |latest )?([\w-]+)"
    f"|(?:[该該此本]|[这這那][一两兩三几幾]?)[次项項起款名位份场場些条條台家种種类類笔筆个個]?([{HAN}]{{2}})"
)
_DEFINITE_SUBJECT = re.compile(r"The ([a-z][\w-]*)(?! of| [A-Z]| \d)\b")
_CHINESE_SUBJECT = re.compile(f"^[{HAN}]{{2}}|(?<=，)[{HAN}]{{2}}(?=[{HAN}]?(?:表示|[说說称稱]|指出|[认認][为為]))")


def leans_back(sentence: str) -> bool:
    """Whether it can be understood only straight after the sentence before it."""
    narration = QUOTATION.sub("", sentence)
    return bool(_LEANS_BACK.match(sentence) or _REFERS_BACK.search(narration) or not terms(narration))


class Introductions:
    """What an article has introduced so far, as it is read from the top."""

    def __init__(self) -> None:
        self._terms: set[str] = set()
        self._short_names: set[str] = set()

    def read(self, sentence: str) -> None:
        self._terms.update(terms(sentence))
        for name in _NAME.findall(sentence):
            if len(words := name.removeprefix("The ").split()) > 1:
                self._short_names.update((words[0], words[-1]))

    def presumed_by(self, sentence: str) -> frozenset[str]:
        """What it mentions as known, and owes to an earlier sentence: a bare surname, "the ship", "该疫苗"."""
        mentions = [name for name in _NAME.findall(_COURTESY.sub("", sentence)) if name in self._short_names]
        mentions += [english or chinese for english, chinese in _DEFINITE.findall(sentence)]
        mentions += _CHINESE_SUBJECT.findall(sentence)
        # What it names twice, it has introduced itself.
        own = terms(sentence)
        known = {term for term in terms(" ".join(mentions)) if term in self._terms and own.count(term) == 1}
        # "The gym owner" was introduced too, though in other words.
        subject = _DEFINITE_SUBJECT.match(sentence) if self._terms else None
        return frozenset(known.union(terms(subject[1]) if subject else ()))
