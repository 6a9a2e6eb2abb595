"""Which of an article's sentences can be lifted out of it and still be understood."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from briefing.editorial.profiles import body_of
from briefing.editorial.text import is_unspaced, sentences, terms
from briefing.news import Article

READ_CHARACTERS = 6000
READ_SENTENCES = 30
FEWEST_WORDS = 6
MOST_WORDS = 70

_QUOTATION = re.compile(r'“[^“”]*”|"[^"]*"|「[^「」]*」')
_DATELINE = re.compile(
    r"""
    (?:[A-Z][\w.,'’/ ]{1,40})?\([A-Z][\w. ]{1,25}\)\s*(?:[-–—:]+\s*|(?=[A-Z][a-z]*\ ))     # Exampleton (Wire) -
    | [A-Z][A-Z.'’/ ]{2,40}(?:,\ [A-Z][\w. ]{1,20}?)?\s*(?:[–—]|--|-\ |:)\s*(?=[A-Z“"])   # EXAMPLETON, Testvale -
    | [A-Z][a-z]+(?:,?\ [A-Z][a-z.]+)?\ (?:[–—]|--?)\ (?=[A-Z])                           # Exampleton -
    | [-–—]+\s*
    | [（(【〔\[][^）)】〕\]]{0,30}(?:记者|記者|报道|報導|[电電讯訊网網])[^）)】〕\]]{0,30}[）)】〕\]]\s*
    | [^，。：“「]{2,20}?(?:日[电電]|[报報网網日][讯訊])(?:\s*[（(][^）)]{1,30}[）)]|[\s，：:])\s*
    | [^，。：“「\d]{0,10}[记記]者\s?[^\W\d]{2,3}\s?(?=\d{1,2}月|[据據])                   # a byline run into the text
    """,
    re.VERBOSE,
)
_WHOLE = re.compile(r"""(?:[^\W_的]|["“‘„«「『《$£€]).*[^.…][.。।۔]["”“’'»」』)）]?""")
_NOT_NEWS = re.compile(
    r"""
    https?:|www\.|\.com/|@\w|\#\w|[|｜丨<>{}©►▲▼△●■◆★→↓【】\ufffd]|&\w{2,6};|[\x00-\x08]|Ã[\x80-\xbf]|â€
    | \b(?:click|tap)\ (?:here|on)|\bsign\ up\b|\bsubscribe\b|\bnewsletter|\b(?:uses?|accept)\ cookies
    | \benable\ javascript|\ball\ rights\ reserved|\bcontributed\ (?:to\ this|reporting)|\bread\ more\b
    | \bthis\ (?:story|article|report|post|site|website|video|material)\b|\bstory\ (?:continues|highlights)
    | ^advertisement\b|\bfile\ photo|\bphoto(?:graph)?(?::|/|\ by|\ credit)|\bgetty\b|\bimage\ (?:caption|copyright)
    | \bpictured\b|\((?:left|right|centre|center)\)|,\ (?:left|right|center|centre),|^(?:file|photo|image)\b
    | ^(?:related|watch|more|read|see\ also|update|correction|editor.s\ note)\b[^.]{0,12}:|^copyright\ \d
    | (?:did\ not|didn.t)\ (?:immediately\ )?(?:respond|return|reply)|\bbe\ reached\ for\ comment|\bfollow\ us\b
    | [责責]任[编編][辑輯]|[编編][辑輯][：:/]|[来來]源[：:]|作者[：:]|原[标標][题題]|[点點][击擊]|[扫掃][码碼描]
    | [转轉][载載]|版[权權]所有|延伸[阅閱][读讀]|本文|小[编編]|[订訂][阅閱]我|如下[：:]
    | 微信ID|^[导導][读讀]|^0\d|\[[\d/-]{8,10}\]
    | (?-i:[a-z]:[A-Z][a-z])                                # a link's label run into the text
    | (?-i:\b[A-Z][a-z]{2,8}\.?\ \d\d?,\ 20\d\d\.$)     # captions end in a full date
    | [图圖][为為源据據：:／/]|[资資]料[图圖照]|示意[图圖]|截[图圖]|[摄攝][）)。]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SHOUTING = re.compile(r"(?:\b[A-Z]{2,}\b[ ,:'’]+){4}")
_LEANS_BACK = re.compile(
    r"""
    ["“‘]?(?:But|And|Or|So|Yet|Still|However|Also|Then|Instead|Meanwhile|Moreover|Furthermore|Nevertheless
      |Nonetheless|Therefore|Thus|Indeed|Otherwise|Besides|Plus|Likewise|Similarly|Separately|Additionally|Even\ so
      |In\ (?:addition|response,|other\ words|fact|turn|contrast|that|this|it|the\ (?:first|second),)
      |By\ contrast|For\ (?:example|instance)
      |As\ a\ result,|At\ the\ same\ time|On\ the\ other\ hand|After\ all|Of\ course|Later|Afterwards?|Now|Here|Both
      |Neither|Others?|Another|Such|This(?!\ (?:week|month|year|morning))|That|These|Those|It|Its|He|She|They|His|Her
      |Their|Asked|The\ (?:latter|two|pair|same|other|comments?|remarks?)
      |Aber|Doch|Er|Sie|Mais|Il|Elle|Pero)(?!\w)
    | 但|可是|不[过過]|然而|而|因此|所以|[于於]是|此外|另外|另一|同[时時]|[与與对對为為除]此|[随隨之][后後]
    | [这這那他她它其该該此并並且也还還又]|上述|以上|以下|首先|最[后後]|接[着著]|[当當]然|例如|比如|[总總]之
    | 不[仅僅]|甚至|否[则則]|原本|[对對][于於][这這此]|[针針][对對][这這此]|[会會]上|[双雙]方|[两兩]人|[视視][频頻]中
    | [一二三四五六][是、]|第[一二三四五][，、]|\d{1,2}[、.]\D
    | [几幾][天日][后後]|如[：:]|同日|接下[来來]|[节節]目中|可(?![口可能再持])
    | (?:[报報][道導]|[声聲]明|文章|消息)(?:[还還称稱说說中]|指出|表示)
    """,
    re.VERBOSE,
)
_REFERS_BACK = re.compile(
    r"\bwas (?:referring|responding) to\b|\b(?:the latter|(?:did|do) the same)\b|就此|[对對]此|上述"
)
_UNNAMED_SPEAKER = re.compile(
    r"\b(?:he|she|they) (?:also )?(?:said|says|added|told|wrote|noted)\b|[他她](?:[说說]|表示)"
)
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Oo]ur|[Yy]our?|my|me|[Ll]et.s)\b(?!-)|我[们們]|[你您]|^我(?![国國])")
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|his|her|him|they)\b|(?<!其)[他她]")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]\w*(?:[ -][A-Z][a-z]\w*)*")


class Quotable(NamedTuple):
    text: str
    """Verbatim from the article."""
    place: int
    """How many of the article's whole sentences come before it."""
    strangers: frozenset[str]
    """Terms for the names that it shortens, having been given in full earlier in the article."""


def quotable_sentences(article: Article) -> Iterator[Quotable]:
    body = body_of(article)
    found = sentences(body[:READ_CHARACTERS])
    if len(body) > READ_CHARACTERS:
        found = found[:-1]
    headline = terms(article.title[:READ_CHARACTERS])
    place = 0
    surnames: set[str] = set()
    for sentence in found[:READ_SENTENCES]:
        if dateline := _DATELINE.match(sentence[:120]):
            sentence = sentence[dateline.end() :]
        if not (_is_whole(sentence) and _is_news(sentence) and terms(sentence) != headline and sentence in body):
            continue
        names = _CAPITALISED.findall(sentence)
        if _stands_alone(sentence):
            yield Quotable(sentence, place, frozenset(terms(" ".join(surnames.intersection(names)))))
        surnames.update(name.split()[-1] for name in names if " " in name.removeprefix("The "))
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
        and not re.match(r"[a-z]+\b", sentence)
        and bool(_WHOLE.fullmatch(sentence))
        and is_balanced(sentence)
    )


def _is_news(sentence: str) -> bool:
    return not _NOT_NEWS.search(sentence) and not _SHOUTING.search(sentence)


def _stands_alone(sentence: str) -> bool:
    narration = _QUOTATION.sub("", sentence)
    if _LEANS_BACK.match(sentence) or _REFERS_BACK.search(narration) or _PERSONAL.search(narration):
        return False
    if not terms(narration):
        return False
    pronoun = _PRONOUN.search(narration)
    if not pronoun:
        return True
    # A pronoun needs someone before it to stand for, and a speaker needs a name or a role.
    before = narration[: pronoun.start()]
    if _UNNAMED_SPEAKER.match(narration, pronoun.start()) and before.rstrip().endswith((",", "，")):
        return False
    return bool(terms(before))
