"""Tells an article from a paywall, a consent page or a bot check, in English and Chinese.

A subject proves nothing, since news is written about cookies and subscriptions too. What gives a wall away is its
voice: the site itself speaks to the reader, outside quotation marks, and there is little else on the page.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

import opencc

from briefing.editorial.text import HAN, is_full_article
from briefing.phrases import Phrase

PAYWALL, CONSENT = Phrase("a paywall"), Phrase("a consent page")
BOT_CHECK, REGION = Phrase("a bot check"), Phrase("closed to this region")

# In words. Above the first, a prompt to subscribe is taken for one that follows a whole article.
_LONGEST_TEASER, _LONGEST_TEASER_BY_OTHER_SIGNS = 300, 150
_LONGEST_PROMPT, _A_BUTTON = 60, 6
_LAST_LINES = 3
_LONGEST_NOTICE_CHARACTERS = 2_000

_HAN = re.compile(f"[{HAN}]")
_SIMPLIFIED = opencc.OpenCC("t2s")


def _plain(text: str) -> str:
    """Patterns and texts both go through this, so that one pattern serves both scripts."""
    return (str(_SIMPLIFIED.convert(text)) if _HAN.search(text) else text).replace("’", "'")


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(_plain("|".join(patterns)), re.IGNORECASE)


_START = r"(?:^\W{0,5}|[.!?:…|] {1,3})(?:please |just |simply )?"
_JOIN = r"(?:subscribe|sign (?:in|up)|log ?in|register|upgrade|join|become an? \w+|create an? (?:free )?account)"
_PIECE = r"(?:article|story|post|content|report|piece)"
_THE_REST = "(?:全文|完整(?:的)?(?:內容|文章|報導|報道)|剩餘|本文|此文)"
# The site says that the article stops here.
_CUT_OFF = _any(
    rf"{_START}{_JOIN}\b[^.!?]{{0,50}} to (?:(?:continue|keep|finish) reading|continue\W*$|(?:read|unlock|access|view)"
    rf" (?:th(?:is|e) (?:\w+ )?{_PIECE}|the rest|on\b))",
    rf"{_START}to (?:(?:continue|keep) reading|read (?:th(?:is|e) (?:\w+ )?{_PIECE}|the rest))[^.!?]{{0,60}}{_JOIN}",
    rf"{_START}(?:continue|keep) reading[^.!?]{{0,40}}(?:subscri|free trial|free account)",
    rf"\bthis (?:\w+ )?{_PIECE} is (?:only |exclusively |now )?"
    r"(?:for|(?:available|reserved|exclusive) (?:only )?(?:to|for))"
    r" (?:\w+ ){0,3}(?:subscribers|members|users)",
    rf"\byou(?:'ve| have) (?:now )?(?:reached|read|used|hit) [^.!?]{{0,40}}"
    rf"(?:free (?:articles?|stories)|{_PIECE} limit)",
    r"\byou (?:must|need to) be an? (?:\w+ )?(?:subscriber|member) to\b",
    rf"{_START}unlock (?:this|the full) {_PIECE}",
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
    REGION: _any(
        rf"\b(?:our|this) (?:(?:web)?site|{_PIECE}) is (?:\w+ )?(?:not |un)available in (?:your|most|the EU|Europe)",
        r"(?:您|你)所在的?(?:國家|地區)[^。！？]{0,8}(?:無法|不支援|不支持)",
    ),
    BOT_CHECK: _any(
        r"\b(?:verify(?:ing)?|confirm|prove|know|sure) (?:that )?you(?:'re| are) (?:an? )?(?:human|not a (?:ro)?bot)",
        r"\bchecking (?:your browser|if the site connection)|\breview the security of your connection",
        r"\bunusual (?:traffic|activity) from your\b|\bmade us think you (?:are|were) a bot",
        r"\bthis (?:web)?site (?:is using|uses) a security service|\byou have been blocked",
        rf"{_START}(?:enable (?:javascript|js|cookies)\b|press (?:&|and) hold to"
        r"|complete the (?:captcha|security check))",
        r"\baccess to this page has been denied",
        r"(?:請|正在)[^。！？]{0,8}(?:人機驗證|安全驗證|完成驗證|拖動滑塊|輸入驗證碼|(?:啟用|開啟) ?JavaScript)",
        r"(?:驗證|確認)(?:您|你)(?:是否)?(?:是真人|是人類|不是機器人)|正在檢查(?:您|你)的瀏覽器",
        r"(?:您|你)的[^。！？]{0,10}(?:訪問|請求|網絡|網路|流量)[^。！？]{0,8}(?:異常|過於頻繁)",
    ),
    CONSENT: _any(
        r"\b(?:we|(?:this|our) (?:web)?site)\b(?: and[^.!?]{0,40}partners|,[^.!?]{0,60},)? (?:also |would like to )?"
        r"(?:uses?|store|set|place)s? (?:\w+ ){0,2}cookies",
        r"\bwe and our (?:\d+ |\w+ )?partners (?:store|process|use|access)",
        r"\b(?:by (?:clicking|selecting|choosing)|if you (?:click|select|choose to))"
        r"\W{1,4}(?:i )?(?:accept|agree|reject)",
        r"\bwe (?:value|care about|respect) your privacy",
        r"(?:我們|本網?站)[^。！？]{0,20}(?:使用|利用|採用)[^。！？]{0,8}cookie",
        r"繼續(?:瀏覽|使用|訪問)[^。！？]{0,12}(?:表示|代表|視為)(?:您|你)(?:已)?(?:同意|接受)",
        r"我們(?:非常)?(?:重視|尊重)(?:您|你)的隱私",
    ),
    PAYWALL: _any(
        _CUT_OFF.pattern,
        rf"{_START}already (?:an? (?:\w+ )?(?:subscriber|member)|have an account|subscribed)\?",
        rf"{_START}(?:disable|turn off) your ad ?blocker",
        r"已(?:經)?(?:是|成為)(?:訂戶|會員|訂閱用戶)[？?]",
    ),
}
# The rest of what such a page says.
_SMALL_PRINT: dict[str, re.Pattern[str]] = {
    REGION: _any(r"region|countr|complian|readers|\bEU\b|GDPR|地區"),
    BOT_CHECK: _any(
        r"browser|javascript|captcha|\b(?:ro)?bots?\b|network|security|block|challenge|scrap|\bID\b|驗證|瀏覽器|訪問|安全"
    ),
    CONSENT: _any(
        r"cookie|consent|privacy|personal|advertis|\bads\b|partners|settings|device|同意|隱私|個人|廣告|設[定置]|夥伴"
    ),
    PAYWALL: _any(
        r"subscri|unlimited|\baccess\b|per (?:month|week|year)|cancel any|trial|upfront|訂閱|訂戶|會員|無限|暢讀"
    ),
}
_NEVER_WITHOUT = {
    BOT_CHECK: _any(r"captcha|javascript|驗證"),
    CONSENT: _any(r"cookie"),
    PAYWALL: _any(r"subscri|digital access|訂閱"),
}
_TO_THE_READER = _any(r"\b(?:we|our|you|your|please)\b|我們|您|你|本網?站")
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
_CUE = re.compile(rf"\b[a-z]{{4,5}}|[{HAN}]{{2}}")
_SENTENCE_END = re.compile(r"(?<=[.!?…] )|(?<=[。！？])")


@dataclass(frozen=True)
class Judged:
    text: str
    """Without the site's notices."""
    wall: str | None = None


def size(text: str) -> int:
    """In words, of which two Chinese characters make one."""
    spaced, characters = _HAN.subn(" ", text)
    return sum(any(map(str.isalnum, word)) for word in spaced.split()) + characters // 2


def wall_named(title: str) -> str | None:
    """The wall that a page with this title is."""
    name = re.split(r" [|–—-] |[|｜_]", _plain(title))[0].strip(" .…!?！。")
    return next((wall for wall, pattern in _TITLES.items() if pattern.fullmatch(name)), None)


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
    for wall in filter(None, dict.fromkeys(voices)):
        # Advice on cookies speaks to the reader as well, but its headline says that this is its subject.
        on_subject = _SMALL_PRINT[wall].search(_plain(headline))
        news = "\n".join(line for line in own if on_subject or not _is_small_print(line, wall))
        if not is_full_article(news) or size(news) < size(text) / 3:
            return Judged(rest, wall)
    for wall, word in _NEVER_WITHOUT.items():
        if word.search(_plain(text)) and not _SMALL_PRINT[wall].search(_plain(headline)):
            small_print = "\n".join(line for line in lines if _is_small_print(line, wall))
            if size(small_print) > size(text) * 2 / 3 and not _echoes(small_print, headline):
                return Judged(rest, wall)
    if words < _LONGEST_TEASER_BY_OTHER_SIGNS and (
        marked_as_paid or any(map(_is_a_prompt, lines[-_LAST_LINES:])) or any(map(_cuts_off, around))
    ):
        return Judged(rest, PAYWALL)
    return Judged(rest)


def _is_a_prompt(line: str) -> bool:
    words = _own_words(line) if size(line) <= _LONGEST_PROMPT else ""
    return all(part.search(words) for part in _PARTS_OF_A_PROMPT) and not _NO_PROMPT.search(words)


def _echoes(text: str, headline: str) -> bool:
    """Whether the text has anything to do with the headline. With no headline, it gets the benefit of the doubt."""
    cues, plain = _CUE.findall(_plain(headline).lower()), _plain(text).lower()
    echoed = sum(bool(re.search(rf"(?<![a-z]){cue}" if cue.isascii() else cue, plain)) for cue in cues)
    return 3 * echoed >= len(cues)


def _voice(line: str) -> str | None:
    words = _own_words(line)
    return next((wall for wall, pattern in _SAID_BY_THE_SITE.items() if pattern.search(words)), None)


def _notices_apart(line: str) -> list[str]:
    """Some pages run the article and a notice together, and the notice must not take the article with it."""
    if size(line) <= _LONGEST_PROMPT or not _voice(line):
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


def _is_small_print(line: str, wall: str) -> bool:
    words = _own_words(line)
    found = len(_SMALL_PRINT[wall].findall(words))
    # An offer or a list of purposes often has no pronoun, but it is dense with the wall's words.
    return found > 0 and (_TO_THE_READER.search(words) is not None or 12 * found >= size(line))
