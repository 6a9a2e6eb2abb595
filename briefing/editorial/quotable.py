"""Which of an article's sentences are whole, clean news, and so can be quoted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from briefing.editorial.profiles import TITLE_CHARACTERS, body_of
from briefing.editorial.references import QUOTATION, Introductions, leans_back
from briefing.editorial.text import HAN, is_unspaced, language_of, sentences, terms
from briefing.news import Article

READ_CHARACTERS = 6000
READ_SENTENCES = 30
FEWEST_TERMS = 3
FEWEST_WORDS = 6
MOST_WORDS = 70

_DATELINE = re.compile(
    r"""
    (?:[A-Z][\w.,'’/ ]{1,40})?\([A-Z][\w. ]{1,25}\)\s*(?:[-–—:]+\s*|(?=[A-Z][a-z]*\ ))     # Exampleton (Wire) -
    | [A-Z][A-Z.'’/ ]{2,40}(?:,\ [A-Z][\w. ]{1,20}?)?\s*(?:[–—]|--|-\ |:)\s*(?=[A-Z“"])   # EXAMPLETON, Testvale -
    | [A-Z][a-z]+(?:,?\ [A-Z][a-z.]+)?\ (?:[–—]|--?)\ (?=[A-Z])                           # Exampleton -
    | [-–—]+\s*
    | [（(【〔\[][^）)】〕\]]{0,30}(?:记者|記者|报道|報導|[电電讯訊网網])[^）)】〕\]]{0,30}[）)】〕\]]\s*
    | [^，。：“「]{2,20}?(?:日[电電]|[报報网網日][讯訊])(?:\s*[（(][^）)]{1,30}[）)]|[\s，：:])\s*
    | [^，。：“「]{2,20}?日消息(?:[\s，：:]+|(?=[据據]))
    | [^，。：“「\d]{0,10}[记記]者\s?[^\W\d]{2,3}\s?(?=\d{1,2}月|[据據])                   # a byline run into the text
    """,
    re.VERBOSE,
)
_WHOLE = re.compile(r"""(?:[^\W_的]|["“‘„«「『《$£€]).*[^.…][.。।۔]["”“’'»」』)）]?""")
_ENDS = re.compile(r"""[.。।۔?!？！]["”“’'»」』)）]?$""")
_NOT_NEWS = re.compile(
    r"""
    https?:|www\.|\.com/|@\w|\#\w|[|｜丨<>{}©►▲▼△●■◆★→↓【】\ufffd]|&\w{2,6};|[\x00-\x08]|Ã[\x80-\xbf]|â€
    | \b(?:click|tap)\ (?:here|on)|\bsign\ up\b|\bsubscribe\b|\bnewsletter|\b(?:uses?|accept)\ cookies
    | \benable\ javascript|\ball\ rights\ reserved|\bcontributed\ (?:to\ this|reporting)|\bread\ more\b
    | \bthis\ (?:story|article|report|post|site|website|video|material)\b|\bstory\ (?:continues|highlights)
    | ^here(?:.s|\ (?:is|are))\b
    | ^advertisement\b|\bfile\ photo|\bphoto(?:graph)?(?::|/|\ by|\ credit)|\bgetty\b|\bimage\ (?:caption|copyright)
    | \bpictured\b|\((?:left|right|centre|center)\)|,\ (?:left|right|center|centre),|^(?:file|photos?|image)\b
    | \bin\ (?:a|this)\ (?:\w+\ )?(?:photo|image)|\b(?:can\ be|is|are)\ (?:seen|shown)\b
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
# Where a page has lost its line breaks, Chinese has no space or capital to show the join.
_RUN_IN = re.compile(
    rf"""
    # A byline, a source's tag, or a label.
    [记記]者(?![会會们們从從在了获獲采採提问問表说說称稱发發注查的就近日今昨，：、\d])
    | [网網报報社][报報][道導](?![，：:,的称稱说說中了指显顯\d])|^[A-Z]{{3,}}\d+月|\d-\d\d-\d|^\d[“「]
    | ^[^，]{{0,5}}(?:回[顾顧]|提要|摘要|[导導][语語]|[编編]者按)：
    # A heading, then the date or the source with which a sentence begins.
    | [^\W\d]{{7}}(?<![于於在至到是为為从從自的道导導称稱国國京地东東部月年和与與及])
      (?:(?:[当當]地|北京|美[东東])[时時][间間]|(?:\d{{4}}年)?\d\d?月\d\d?日[^\W\d]{{0,2}}，)
    | [^\W\d]{{5}}(?<![根依证證数數占佔单單票收])[据據](?:[^，。]{{1,15}}(?:[报報][道導]|消息)|悉|了解)
    # A heading with a space in it, two speakers' headings, or a heading that the sentence restates.
    | [{HAN}]\s+[{HAN}]|^[^，。“「]{{2,12}}：[^“「]*：|([{HAN}]{{7}})[^，。、]{{0,20}}\1
    """,
    re.VERBOSE,
)
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Oo]ur|[Yy]our?|my|me|[Ll]et.s)\b(?!-)|我[们們]|[你您]|^我(?![国國])")


class Quotable(NamedTuple):
    text: str
    """Verbatim from the article."""
    url: str
    terms: frozenset[str]
    place: int
    """How many of the article's whole sentences come before it."""
    after: str
    """The sentence just before it, whether or not that can be quoted."""
    leans_back: bool
    presumes: frozenset[str]


def quotable_sentences(article: Article) -> Iterator[Quotable]:
    body, title = body_of(article), article.title[:TITLE_CHARACTERS]
    headline = terms(title)
    introductions = Introductions()
    place, after = 0, ""
    for sentence in _opening_sentences(body):
        own = terms(sentence)
        if _ENDS.search(sentence[-3:]) and _is_news(sentence) and own != headline:
            if len(set(own)) >= FEWEST_TERMS and _is_clean(sentence, title) and _is_in_language_of(sentence, article):
                presumes = introductions.presumed_by(sentence)
                yield Quotable(sentence, article.url, frozenset(own), place, after, leans_back(sentence), presumes)
            introductions.read(sentence)
            place += 1
        after = sentence


def _opening_sentences(body: str) -> Iterator[str]:
    found = sentences(body[:READ_CHARACTERS])
    if len(body) > READ_CHARACTERS:
        found = found[:-1]
    for sentence in found[:READ_SENTENCES]:
        if sentence in body:
            dateline = _DATELINE.match(sentence[:120])
            yield sentence[dateline.end() :] if dateline else sentence


def length_of(text: str) -> float:
    """In words, or their equivalent in Chinese characters."""
    return len(text) / 2 if is_unspaced(text) else len(text.split())


def has_quotation(sentence: str) -> bool:
    """Whether it is mostly someone's words."""
    return len(QUOTATION.sub("", sentence)) < 0.6 * len(sentence)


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


def _is_clean(sentence: str, title: str) -> bool:
    if not _is_whole(sentence) or _PERSONAL.search(QUOTATION.sub("", sentence)):
        return False
    return not _has_headline_run_in(sentence, title) and not (is_unspaced(sentence) and _RUN_IN.search(sentence))


def _has_headline_run_in(sentence: str, title: str) -> bool:
    if not is_unspaced(sentence):
        return length_of(title) >= 4 and sentence.partition(f"{title.strip()} ")[2][:1].isupper()
    headline = "".join(title.split())
    return len(headline) >= 8 and sentence.partition(headline)[2][:1].isalnum()


def _is_in_language_of(sentence: str, article: Article) -> bool:
    languages = {language_of(sentence)[:2], language_of(article.text)[:2]} - {"un"}
    return len(languages) < 2 and is_unspaced(sentence) == is_unspaced(article.text)
