"""Whose voice a sentence is in: a reporter's, a commentator's or a speaker's."""

import re
from functools import lru_cache

from briefing.editorial.text import SENTENCES_KEPT

QUOTATION = re.compile(r'“[^“”]*”|"[^"]*"|「[^「」]*」')

_SAYS_ZH = (
    r"表示|指出|宣[布佈]|透露|介[绍紹]|[强強][调調]|回[应應]|[证證][实實]|[报報][道導]|通[报報]|[显顯]示|告[诉訴]"
    r"|(?<![名简簡堪俗])[称稱](?![为為作])|(?<![来來以是话話虽雖再])[说說](?![明法白是到起])|[写寫]道"
)
_SAYS = re.compile(
    r"\b(?:said|says?|told|tells|according to|announced|reported|confirmed|wrote|added|warned|testified|ruled|found)\b"
    rf"|{_SAYS_ZH}|[发發][布佈]|公告|爆料|否[认認]|[声聲]明|[获獲]悉|消息|(?<![数數证證占佔])[据據]"
)
_REPORTED_SPEECH = re.compile(rf"(?:{_SAYS_ZH})[，：].*")
_PERSONAL = re.compile(
    r"\b(?:I|[Ww]e|[Oo]ur|[Yy]our?|[Mm]y|me|[Ll]et.s)\b(?![-.]\w)|[你您咱]|(?<!自)我(?![国國方军軍省市])"
    r"|[笔筆]者|[?？!！]$"
)
_AUTHORS = re.compile(r"\b(?:[Ww]e|[Tt]his (?:paper|work|study))\b|我[们們]|本研究")
_COLOUR = re.compile(
    r"""
    ^(?:If|When|While|As|For|With|Whether|Though|Although|Even|Just|There|What|Sometimes|Imagine|Call|Think|Well|Yes)\b
    | \b(?:might|[Pp]erhaps|[Mm]aybe|seem(?:s|ed)?|probably|apparently|surely|really|pretty|ought|clearly|of\ course)\b
    | \w['’](?:re|ll|ve)\b|\b(?:[Ii]t|[Tt]hat|[Tt]here)['’]s\b|[?!？！…]|；[^；]*；|\.\.\.
    # Asides, judgements and intensifiers.
    | [众眾]所周知|一般[来來][说說]|不得不[说說]|可以[说說]|[说說]白了|[话話][说說]
    | 言[归歸]正[传傳]|[归歸]根[结結到]底|要知道|[没沒]想到
    | 可[谓謂见見]|[无無]疑|其[实實]|似乎|竟然?|居然|[显顯当當]然|[简簡]直
    | 堪[称稱]|到底|真的|真是|更是|不禁|[让讓令]人|[难難]免|或[许許]|恐怕
    | [应應][该該]|本[质質]|[吗嗎呢吧啊呀嘛啦][，。]|[不而]是[^，。]{1,20}，而是
    | 很多人|大家|不少人|事[实實]上|看似|值得|相信|期待
    """,
    re.VERBOSE,
)


def narration_of(sentence: str) -> str:
    """What its writer says, without what is quoted. Chinese often reports speech in the first person, unmarked."""
    unquoted = QUOTATION.sub("", sentence)
    return _REPORTED_SPEECH.sub("", unquoted) if "，" in unquoted or "：" in unquoted else unquoted


@lru_cache(maxsize=SENTENCES_KEPT)
def is_attributed(sentence: str) -> bool:
    return bool(_SAYS.search(QUOTATION.sub("", sentence)))


def is_mostly_quotation(sentence: str) -> bool:
    return len(QUOTATION.sub("", sentence)) < 0.6 * len(sentence)


@lru_cache(maxsize=SENTENCES_KEPT)
def is_comment(sentence: str) -> bool:
    """Whether its writer asks, exclaims, or speaks of themselves or to the reader."""
    return bool(_PERSONAL.search(narration_of(sentence)))


def is_authors_own(sentence: str) -> bool:
    """Whether a document's authors say in it what they did or found."""
    return bool(_AUTHORS.search(narration_of(sentence)))


def colour_of(sentence: str) -> int:
    """How many marks it has of a feature writer or a commentator, up to two."""
    return min(2, len(_COLOUR.findall(narration_of(sentence))))
