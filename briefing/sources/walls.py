"""The site's own notices, in English and Chinese: what agreement.py cannot tell from an article.

A paywall's teaser bears out its headline, and so does an article with a cookie notice beside it. A subject proves
nothing, since news is written about subscriptions too. What gives a notice away is its voice: the site itself speaks
to the reader, outside quotation marks.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from briefing.editorial.text import HAN, count_words, is_full_article, simplified
from briefing.phrases import Phrase

PAYWALL, CONSENT, BOT_CHECK = Phrase("a paywall"), Phrase("a consent page"), Phrase("a bot check")

# In words. Above the first, a prompt to subscribe is taken for one that follows a whole article.
_LONGEST_TEASER, _LONGEST_TEASER_BY_OTHER_SIGNS = 300, 150
_LONGEST_PROMPT, _A_BUTTON = 60, 6
_LAST_LINES = 3
_LONGEST_NOTICE_CHARACTERS = 2_000

_HAN = re.compile(f"[{HAN}]")


def _plain(text: str) -> str:
    """Patterns and texts both go through this, so that one pattern serves both scripts."""
    return simplified(text).replace("’", "'")


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(_plain("|".join(patterns)), re.IGNORECASE)


_START = r"(?:^\W{0,5}|[.!?:…|] {1,3})(?:please |just |simply )?"
_JOIN = r"(?:subscribe|sign (?:in|up)|log ?in|register|upgrade|join|become an? \w+|create an? (?:free )?account)"
_PIECE = r"(?:article|story|post|content|report|piece)"
_THE_REST = "(?:全文|完整(?:的)?(?:內容|文章|報導|報道)|剩餘|本文|此文)"
# The site says that the article stops here.
_CUT_OFF = _any(
    rf"{_START}(?:{_JOIN}\b[^.!?]{{0,50}} to (?:(?:continue|keep|finish) reading|continue\W*$"
    rf"|(?:read|unlock|access|view) (?:th(?:is|e) (?:\w+ )?{_PIECE}|the rest|on\b))"
    rf"|to (?:(?:continue|keep) reading|read (?:th(?:is|e) (?:\w+ )?{_PIECE}|the rest))[^.!?]{{0,60}}{_JOIN}"
    r"|(?:continue|keep) reading[^.!?]{0,40}(?:subscri|free trial|free account)"
    rf"|unlock (?:this|the full) {_PIECE})",
    rf"\bthis (?:\w+ )?{_PIECE} is (?:only |exclusively |now )?"
    r"(?:for|(?:available|reserved|exclusive) (?:only )?(?:to|for))"
    r" (?:\w+ ){0,3}(?:subscribers|members|users)",
    rf"\byou(?:'ve| have) (?:now )?(?:reached|read|used|hit) [^.!?]{{0,40}}"
    rf"(?:free (?:articles?|stories)|{_PIECE} limit)",
    r"\byou (?:must|need to) be an? (?:\w+ )?(?:subscriber|member) to\b",
    rf"(?:^\W{{0,5}}|[，。！？ ]|請|立即|馬上)(?:訂閱|登入|登錄|付費|購買|加入會員|成為會員|開通|註冊)"
    rf"[^。！？]{{0,12}}(?:繼續閱讀|(?:閱讀|解鎖|瀏覽|看){_THE_REST})",
    r"(?:本文|此文|本篇|這篇|此內容|本內容|以下內容|全文)[^。！？]{0,8}(?:僅限|僅供|限定|只限|專屬|專享|為付費|為訂戶)",
    r"(?:您|你)[^。！？]{0,8}免費(?:閱讀|文章)[^。！？]{0,8}(?:上限|用完|用盡)",
    rf"^\W{{0,5}}(?:立即)?解鎖{_THE_REST}",
)
# Prompts are worded in too many ways to list, but each has a gate, what is behind it, and a reader to address.
_PARTS_OF_A_PROMPT = (
    _any(
        r"subscri|\bmember|\b(?:log|sign) ?in|regist|account|premium|unlock|unlimited|free (?:articles?|stories)",
        r"訂閱|訂戶|會員|登入|登錄|付費|解鎖|註冊|VIP",
    ),
    _any(
        rf"\bread(?:ing)?\b|\baccess\b|\b(?:this|full|free|rest of the) (?:\S+ ){{0,2}}(?:{_PIECE}|stories)",
        r"\b(?:subscriber|member)s?[ -](?:only|exclusive)|\balready (?:an? |have |subscribed)",
        r"全文|閱讀|暢讀|本文|此文|文章|內容|剩餘|完整|已(?:經)?是",
    ),
    _any(
        rf"\byou|{_START}(?:{_JOIN}|get|unlock|start|try|want|already|continue|keep"
        r"|this is an?|subscribers?[ -]only)\b",
        rf"\bthis {_PIECE}|您|你|請|立即|即可|本文|此文|此為|剩餘|^(?:登[入錄]|訂閱|付費|會員)[^。]{{0,14}}$",
    ),
)
_NO_PROMPT = _any(r"newsletter|inbox|podcast|e-?mail|comment|channel|電子報|頻道|留言|評論|公眾號")
_SAID_BY_THE_SITE = {
    CONSENT: _any(
        r"\b(?:we|(?:this|our) (?:web)?site)\b[^.!?]{0,60}\b(?:use|store|set|place)s? (?:\w+ ){0,2}cookies",
        r"\bwe (?:value|care about|respect) your privacy|(?:我們|本網?站)[^。！？]{0,30}cookie",
    ),
    BOT_CHECK: _any(
        r"\b(?:verify(?:ing)?|confirm|prove) (?:that )?you(?:'re| are) (?:an? )?(?:human|not a (?:ro)?bot)",
        rf"{_START}enable (?:javascript|js|cookies)\b|請[^。！？]{{0,8}}(?:(?:人機|安全|完成)驗證|JavaScript)",
    ),
    PAYWALL: _any(_CUT_OFF.pattern, rf"{_START}already an? (?:subscriber|member)\?|已(?:經)?是(?:訂戶|會員)[？?]"),
}
_TO_THE_READER = _any(
    r"\b(?:we|our|your?|please|(?-i:Sie|Ihre?[mnrs]?)|deine?[mnrs]?|vous|votre|vos|usted|tus|você|tu[oa]|jouw|uw|ditt"
    r"|twoj\w+|вы|ваш\w*)\b|我們|您|你|請|本網?站|ください|세요"
)
_REPORTED = _any(
    r"\b(?:said|says|told|wrote|reads|according to)\b|表示[，,：:]|指出|聲稱|寫道|寫著|據報|[說稱][，,：:]"
)
# Short ones are the names of buttons, as in: by clicking "Accept all".
_QUOTED = re.compile(r"“[^“”]{17,600}”|\"[^\"]{17,600}\"|‘[^‘’]{17,600}’|「[^「」]{7,300}」|“[^“”\x00-\x7f]{7,300}”")
_TITLES = {
    BOT_CHECK: _any(
        r"just a moment|attention required|access denied|access to this page has been denied|are you a (?:robot|human)"
        r"|(?:security|robot|bot) check|human verification|pardon our interruption|client challenge"
        r"|請稍[候等]|安全驗證|人機驗證|訪問驗證|驗證碼"
    ),
    CONSENT: _any(r"before you continue(?: to \w+)?|(?:cookie|privacy) (?:consent|choices|settings)|在您繼續之前"),
    PAYWALL: _any(r"subscribe(?: to (?:read|continue))?|sign in|log ?in|(?:會員|用戶)?登[入錄]"),
}
_SENTENCE_END = re.compile(r"(?<=[.!?…] )|(?<=[。！？])")


@dataclass(frozen=True)
class Judged:
    text: str
    """Without the site's notices."""
    wall: str | None = None
    """What the page is, if it is not the article."""
    doubtful: bool = False
    """It may be the article, but it bears out little of its headline."""


def size(text: str) -> int:
    """In words, of which two Chinese characters make one."""
    spaced, characters = (text, 0) if text.isascii() else _HAN.subn(" ", text)
    return count_words(spaced) + characters // 2


def wall_named(title: str) -> str | None:
    """The wall that a page with this title is."""
    name = re.split(r" [|–—-] |[|｜_]", _plain(title))[0].strip(" .…!?！。")
    return next((wall for wall, pattern in _TITLES.items() if pattern.fullmatch(name)), None)


def speaks_to_the_reader(line: str) -> bool:
    return _TO_THE_READER.search(_own_words(line)) is not None


def _cuts_off(line: str) -> bool:
    return size(line) <= _LONGEST_PROMPT and _CUT_OFF.search(_own_words(line)) is not None


def judge(text: str, headline: str = "", *, around: Iterable[str] = (), marked_as_paid: bool = False) -> Judged:
    """`headline` is the one that the source listed, and `around` the lines of the page beside its main text."""
    lines = [piece for line in text.splitlines() for piece in _notices_apart(line)]
    voices = [_voice(line) for line in lines]
    own = [line for line, voice in zip(lines, voices, strict=True) if not voice]
    rest = "\n".join(own)
    words = size(rest)
    if words < _LONGEST_TEASER and any(map(_cuts_off, lines)):
        return Judged(rest, PAYWALL)
    if wall := next(filter(None, voices), None):
        # Advice speaks to the reader as well, but so does its headline.
        is_advice = speaks_to_the_reader(headline)
        news = "\n".join(line for line in own if is_advice or not speaks_to_the_reader(line))
        if words < _LONGEST_TEASER and (not is_full_article(news) or size(news) < size(text) / 3):
            return Judged(rest, wall)
    if words < _LONGEST_TEASER_BY_OTHER_SIGNS and (
        marked_as_paid or any(map(_is_a_prompt, lines[-_LAST_LINES:])) or any(map(_cuts_off, around))
    ):
        return Judged(rest, PAYWALL)
    return Judged(rest)


def _is_a_prompt(line: str) -> bool:
    words = _own_words(line) if size(line) <= _LONGEST_PROMPT else ""
    return all(part.search(words) for part in _PARTS_OF_A_PROMPT) and not _NO_PROMPT.search(words)


@lru_cache(maxsize=256)  # Each line of a page is asked about twice.
def _voice(line: str) -> str | None:
    words = _own_words(line)
    return next((wall for wall, pattern in _SAID_BY_THE_SITE.items() if pattern.search(words)), None)


def _notices_apart(line: str) -> list[str]:
    """Some pages run the article and a notice together, and the notice must not take the article with it."""
    if not _voice(line) or size(line) <= _LONGEST_PROMPT:
        return [line]
    pieces: list[str] = []
    for _, run in groupby(_SENTENCE_END.split(line), key=lambda sentence: _voice(sentence) is None):
        piece = "".join(run)
        pieces.append(pieces.pop() + piece if pieces and not _voice(piece) and size(piece) <= _A_BUTTON else piece)
    return [piece.strip() for piece in pieces]


def _own_words(line: str) -> str:
    """What the site says in its own voice: nothing that it quotes or reports."""
    if len(line) > _LONGEST_NOTICE_CHARACTERS:
        return ""
    unquoted = _plain(_QUOTED.sub(" ", line))
    return "" if _REPORTED.search(unquoted) else unquoted
