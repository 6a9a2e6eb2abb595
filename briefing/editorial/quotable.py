"""Which of an article's sentences can be lifted out of it and still be understood."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from briefing.editorial.profiles import body_of
from briefing.editorial.text import HAN, is_unspaced, sentences, terms
from briefing.news import Article

READ_CHARACTERS = 6000
READ_SENTENCES = 30
FEWEST_WORDS = 6
MOST_WORDS = 70

_HAN_CHARACTER = re.compile(f"[{HAN}]")
_QUOTATION = re.compile(r'“[^“”]*”|"[^"]*"|「[^「」]*」')
_DATELINE = re.compile(
    r"""
    (?:[A-Z][\w.,'’ ]{1,40})?\([A-Z][\w. ]{1,25}\)\s*(?:[-–—:]+\s*|(?<=CNN\))\s*)     # Exampleton (Wire) -
    | [A-Z][A-Z.'’ ]{2,30}(?:,\ [A-Z][\w. ]{1,20}?)?\s*(?:[–—]|--|-\ |:)\s*(?=[A-Z“"])   # EXAMPLETON, Testvale -
    | [A-Z][a-z]+(?:,?\ [A-Z][a-z.]+)?\ (?:[–—]|--?)\ (?=[A-Z])                          # Exampleton -
    | [（(【〔\[][^）)】〕\]]{0,30}(?:记者|記者|报道|報導|[电電讯訊網网])[^）)】〕\]]{0,30}[）)】〕\]]\s*
    | [^，。：“「]{2,20}?(?:日[电電]|[报報网網][讯訊]|日[讯訊])(?:\s*[（(][^）)]{1,30}[）)]|[\s，：:])\s*
    """,
    re.VERBOSE,
)
_WHOLE = re.compile(r"""[^\W_].*[^.…][.。।۔]["”’'」』)）]?|["“‘「『《$£€].*[^.…][.。।۔]["”’'」』)）]?""")
_NOT_NEWS = re.compile(
    r"""
    https?:|www\.|\.com/|@\w|\#\w|[|｜丨<>{}©►▲▼△●■◆★→【】\ufffd]|&\w{2,6};|[\x00-\x08]
    | \b(?:click|tap)\ (?:here|on)|\bsign\ up\b|\bsubscribe\b|\bnewsletter|\b(?:uses?|accept)\ cookies|\bjavascript\b
    | \ball\ rights\ reserved|\bcontributed\ (?:to\ this|reporting)|\bread\ more\b|\bfollow\ (?:us|him|her)\b
    | \bthis\ (?:story|article|report|post|site|website|video|material)\b|\bstory\ (?:continues|highlights)
    | \badvertisement\b|\b(?:file|ap)\ photo|\bphoto(?:graph)?(?::|\ by|\ credit)|\bgetty\b|\bimage\ (?:caption|copyright)
    | \bpictured\b|\((?:left|right|centre|center|[LRC])\)|,\ (?:left|right|center|centre),|^(?:file|photo|image)\b
    | ^(?:related|watch|more|read|see\ also|update|correction|editor.s\ note|copyright\ \d)\b[^.]{0,20}[:\d]
    | (?:did\ not|didn.t)\ (?:immediately\ )?(?:respond|return|reply)|\bbe\ reached\ for\ comment
    | 责任编辑|責任編輯|[编編][辑輯][：:/]|[来來]源[：:]|作者[：:]|原[标標][题題]|[点點][击擊]|[扫掃][码碼描]|[转轉][载載]|版[权權]所有
    | [图圖][为為：:／/]|[资資]料[图圖照]|示意[图圖]|截[图圖]|[摄攝][）)。]|延伸[阅閱][读讀]|本文|小[编編]|[订訂][阅閱]我
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SHOUTING = re.compile(r"(?:\b[A-Z]{2,}\b[ ,:'’]+){4}")
_LEANS_BACK = re.compile(
    r"""
    ["“‘]?(?:But|And|Or|So|Yet|Still|However|Also|Then|Instead|Meanwhile|Moreover|Furthermore|Nevertheless|Nonetheless
      |Therefore|Thus|Indeed|Otherwise|Besides|Plus|Likewise|Similarly|Separately|Additionally|Even\ so|In\ addition
      |In\ response|In\ other\ words|In\ fact|In\ turn|In\ contrast|By\ contrast|For\ (?:example|instance)|As\ a\ result
      |At\ the\ same\ time|On\ the\ other\ hand|After\ all|Of\ course|Later|Earlier,|Afterwards?|Now|Here|Both|Neither
      |Others?|Another|Such|This(?!\ (?:week|month|year|morning))|That|These|Those|It|Its|He|She|They|His|Her|Their|Asked
      |The\ (?:latter|former|two|pair|same|other|move|comments?|remarks?)|Aber|Doch|Er|Sie|Mais|Il|Elle|Pero)\b
    | 但|可是|不[过過]|然而|而|因此|所以|于是|於是|此外|另外|另一|同[时時]|[与與]此|[对對]此|[为為]此|[随隨][后後]|之[后後]|此[后後]
    | [这這那他她它其该該此并並且也还還又]|上述|以上|以下|首先|最[后後]|接[着著]|[当當]然|例如|比如|[总總]之|不[仅僅]|除此|甚至|否[则則]
    | [对對][于於][这這此]|[针針][对對][这這此]|[会會]上|[双雙]方|[两兩]人|[一二三四五]是|第[一二三四五][，、]|\d{1,2}[、.]\D
    | (?:[报報][道導]|[声聲]明|文章|消息)(?:[还還]|[称稱说說]|指出|表示|中)
    """,
    re.VERBOSE,
)
_UNNAMED_SPEAKER = re.compile(
    r"\b(?:he|she|they) (?:also )?(?:said|says|added|told|wrote|noted|continued)\b|[他她](?:[说說]|表示)"
)
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Oo]ur|[Yy]our?|my|me|[Ll]et.s)\b(?!-)|我[们們]|[你您]|^我(?![国國])")
_PRONOUN = re.compile(r"\b(?:he|she|his|her|him)\b")
_NAME = re.compile(r"(?<=.)\b[A-Z][a-z]")


class Quotable(NamedTuple):
    text: str
    """Verbatim from the article."""
    place: int
    """How many of the article's whole sentences come before it."""


def quotable_sentences(article: Article) -> Iterator[Quotable]:
    body = body_of(article)
    found = sentences(body[:READ_CHARACTERS])
    if len(body) > READ_CHARACTERS:
        found = found[:-1]
    headline = terms(article.title[:READ_CHARACTERS])
    place = 0
    for sentence in found[:READ_SENTENCES]:
        if dateline := _DATELINE.match(sentence[:120]):
            sentence = sentence[dateline.end() :]
        if _is_whole(sentence) and _is_news(sentence) and terms(sentence) != headline and sentence in body:
            if _stands_alone(sentence):
                yield Quotable(sentence, place)
            place += 1


def length_of(text: str) -> float:
    """In words, or their equivalent in Chinese characters."""
    return len(text) / 2 if is_unspaced(text) else len(text.split())


def has_quotation(sentence: str) -> bool:
    """Whether it is mostly someone's words."""
    return len(_QUOTATION.sub("", sentence)) < 0.6 * len(sentence)


def is_balanced(text: str) -> bool:
    """Whether every quotation mark and bracket that it opens is closed, and the reverse."""
    for opening, closing in ("“”", "「」", "『』", "《》", "()", "（）", "[]"):
        # German opens with „ and closes with “.
        marks = re.sub("„[^“]*“", "", text) if opening == "“" else text
        if marks.count(opening) != marks.count(closing) or marks.find(opening) > marks.find(closing):
            return False
    return text.count('"') % 2 == 0 and text.count("‘") <= text.count("’")


def _is_whole(sentence: str) -> bool:
    return (
        FEWEST_WORDS <= length_of(sentence) <= MOST_WORDS
        and len(sentence) <= 10 * MOST_WORDS
        and not sentence.split()[0].islower() | sentence.startswith(("，", "、"))
        and bool(_WHOLE.fullmatch(sentence))
        and is_balanced(sentence)
    )


def _is_news(sentence: str) -> bool:
    return not _NOT_NEWS.search(sentence) and not _SHOUTING.search(sentence)


def _stands_alone(sentence: str) -> bool:
    narration = _QUOTATION.sub("", sentence)
    if _LEANS_BACK.match(sentence) or _PERSONAL.search(narration) or length_of(narration) < 2:
        return False
    pronoun = _UNNAMED_SPEAKER.search(narration) or _PRONOUN.search(narration)
    # A pronoun needs someone before it to stand for.
    return not pronoun or length_of(narration[: pronoun.start()]) >= 2 and not sentence.startswith(('"', "“", "「"))
