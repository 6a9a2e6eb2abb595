"""An article's reporting, without what else its page held: datelines, captions, bylines, notices and planted text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from briefing.editorial.text import MONTH, paragraphs, sentences
from briefing.editorial.text.planted import without_planted
from briefing.editorial.text.profiles import TITLE_CHARACTERS, body_of
from briefing.news import Article

EVIDENCE_CHARACTERS = 12_000
_LONGEST_SENTENCE = 1500
_LONGEST_QUOTATION = 500

_DATELINE = re.compile(
    r"""
    (?:[A-Z][\w.,'’/ ]{1,40})?\([A-Z][\w. ]{1,25}\)\s*(?:[-–—:]+\s*|(?=[A-Z][a-z]*\ ))     # Exampleton (Wire) -
    | [A-Z][A-Z.'’/ -]{2,40}(?:,\ [A-Z][\w. ]{1,20}?)?\s*(?:[–—]|--|-\ |:)\s*(?=[A-Z“"])   # EXAMPLETON, Testvale -
    | [A-Z][a-z]+(?:,?\ [A-Z][a-z.]+)?\ (?:[–—]|--?)\ (?=[A-Z])                           # Exampleton -
    | [-–—•*]+\s*|【[^】]{1,80}】\s*
    | [^\x00-\x7f，。]{1,6}[/／][^\s，。]{2,20}\s+(?=[^\x00-\x7f])                         # 文/某某
    | [（(【〔\[][^）)】〕\]]{0,30}(?:记者|記者|报道|報導|[电電讯訊网網])[^）)】〕\]]{0,30}[）)】〕\]]\s*
    | [^，。：“「]{0,20}?(?:日[电電]|[报報网網日][讯訊])
      (?:\s*[（(][^）)]{1,30}[）)]|[\s，：:]|(?=\d|[据據近日昨今当當]))\s*
    | [^，。：“「]{2,20}?日消息(?:[\s，：:]+|(?=[据據]))
    | [^，。：“「\d]{0,10}[记記]者\s?[^\W\d]{2,3}\s?(?=\d{1,2}月|[据據])                   # a byline run into the text
    """,
    re.VERBOSE,
)
_NOTICE = re.compile(
    r"""
    [|｜丨►▲▼△●■◆★→↑↓©]
    # Asking something of the reader.
    | \b(?:click|tap)\ (?:here|on)
    | ^(?:please\ )?(?:sign\ up|subscribe|follow|listen|read|share)\ (?:\w+\ )?(?:to|for|on)\b
    | \b(?:our|this|the\ \w+)\ newsletter|\b(?:we|site|website)\ uses?\ cookies|\baccept\ cookies|\benable\ javascript
    | \b(?:read\ more|continue\ reading|follow\ us)\b|^here(?:.s|\ (?:is|are))\b|^advertisement\b|^submitted\ by\b
    | [点點][击擊][^，。]{0,6}(?:[关關]注|查看|[进進]入|[阅閱][读讀]|下[载載])|[扫掃](?:[码碼]|描)[^，。]{0,6}[关關]注
    | [订訂][阅閱]我|延伸[阅閱][读讀]|二[维維][码碼]|查看[详詳]情
    | [温溫]馨提示|微信ID|^[导導][读讀]|^0\d|\[[\d/-]{8,10}\]
    # About the article itself.
    | \ball\ rights\ reserved|^copyright\ \d|\bcontributed\ (?:to\ this|reporting)
    | \bnot\ responsible\ for\ the\ content|\bappeared\ first\ on\b
    | \bthis\ (?:story|article|video|material)\b|\bstory\ (?:continues|highlights)|(?-i:^By\ [A-Z]\w+\ [A-Z])
    | ^\W?(?:related|watch|more|read|see\ also|update|correction|editor.s\ note)\b[^.]{0,12}:
    | [责責]任[编編][辑輯]|[编編][辑輯][：:/]|[来來]源[：:]|作者[：:]|原[标標][题題]|[转轉][载載]
    | 版[权權]所有|本文|小[编編]
    # A picture.
    | \bfile\ photo|\bphoto(?:graph)?(?::|/|\ by|\ credit)|\bgetty\ images|\bimage\ (?:caption|copyright)|\bpictured\b
    | \((?:left|right|centre|center)\)|,\ (?:left|right|center|centre),|^(?:file|photos?|image)\ ?[-–—:]
    | \bin\ (?:a|this)\ (?:\w+\ )?(?:photo|image)|\b(?:can\ be|is|are)\ (?:seen|shown)\ (?!as\b)
    | day,\ \w{3,9}\.?\ \d\d?,\ 20\d\d(?:,\ in\ [\w ,.]{2,40})?\.$
    | \b(?:speaks|poses|gestures|arrives|looks\ on)\ (?:during|at|to|with|for)\b
    # A clip of a broadcast.
    | (?-i:[A-Z][a-z]+\.?,?\ (?:discuss(?:es)?|reacts?\ to|weighs?\ in|elaborates|breaks\ down|reports\ (?:on|from))\b)
    | \bjoin(?:s|ed)\ ['‘"“].{3,40}\ (?:to|with)\b
    | (?<![试試企意地])[图圖](?:[为為源据據：:／/]|片[来來])|[资資]料[图圖照]|示意[图圖]|截[图圖][^显顯，]|[摄攝][）)。]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_FULL_DATE = re.compile(rf"{MONTH} \d\d?, 20\d\d")
_PAST_OR_FUTURE = re.compile(r"\b(?:[a-z]{2,}ed|said|was|were|ha[sd]|have|will|would|took|began|won|[ia][sr]e?)\b")
_SHOUTING = re.compile(r"(?:\b[A-Z]{2,}\b[ :'’]+){4}")
_STOP = re.compile(r"""[.。।۔?!？！]["”“’'»」』)）]{0,2}$""")


class Line(NamedTuple):
    text: str
    """A sentence, verbatim."""
    after: str
    """The one before it, even if that is a notice."""
    is_spoken: bool
    """Whether it is within a quotation that an earlier sentence opened."""
    opens_paragraph: bool


def evidence_text(article: Article) -> str:
    """The opening of the article's reporting, in order, with a verbatim sentence on each line."""
    return "\n".join(line.text for line in reporting(article, EVIDENCE_CHARACTERS))


def reporting(article: Article, characters: int) -> list[Line]:
    """The sentences that are news among so many characters of the body."""
    title = article.title[:TITLE_CHARACTERS]
    lines = [line for line in _lines(body_of(article), characters) if _is_news(line.text)]
    # A lead may have no term that its headline lacks, so only the same letters make it a copy of the headline.
    lines = [line for line in lines if letters_of(line.text) != letters_of(title)]
    # Bylines, headings and captions have no full stop, but neither has most of a list of changes, or of some summaries.
    stopped = [line for line in lines if has_stop(line.text)]
    return stopped if 3 * sum(len(each.text) for each in stopped) > sum(len(each.text) for each in lines) else lines


def letters_of(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def has_stop(text: str) -> bool:
    return bool(_STOP.search(text[-3:]))


def _lines(body: str, characters: int) -> Iterator[Line]:
    found = [
        (sentence, paragraph)
        for paragraph in paragraphs(without_planted(body[:characters]))
        for sentence in sentences(paragraph)
    ]
    after = ""
    for sentence, paragraph in found[:-1] if len(body) > characters else found:
        before = paragraph.partition(sentence)[0][-_LONGEST_QUOTATION:]
        dateline = _DATELINE.match(sentence[:120])
        text = sentence[dateline.end() :] if dateline else sentence
        is_spoken = any(before.rfind(opens) > before.rfind(closes) for opens, closes in ("“”", "「」"))
        yield Line(text, after, is_spoken, opens_paragraph=not before)
        after = text


def _is_news(sentence: str) -> bool:
    if not 0 < len(sentence) <= _LONGEST_SENTENCE or _NOTICE.search(sentence) or _SHOUTING.search(sentence):
        return False
    # A caption gives a full date, and is in the present tense.
    return not _FULL_DATE.search(sentence) or bool(_PAST_OR_FUTURE.search(sentence))
