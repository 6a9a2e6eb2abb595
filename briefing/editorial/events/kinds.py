"""Whether an article is a news report, a primary document, or not news at all.

Blogs and release notes are news to a narrow subject, so a plain text with no sign either way is a report. So is one in
a language whose signs are not known here.
"""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import lru_cache
from itertools import islice
from urllib.parse import urlsplit

import regex

from briefing.editorial.text import paragraphs, terms
from briefing.editorial.text.profiles import BODY_CHARACTERS, OPENING_CHARACTERS, TITLE_CHARACTERS, body_of
from briefing.editorial.text.voice import colour_of, is_attributed, narration_of
from briefing.editorial.text.words import word_set
from briefing.news import Article
from briefing.sources.identity import host_of


class Kind(StrEnum):
    REPORT = "report"
    PRIMARY = "primary"
    """A paper, a ruling, a law or an official notice, from those who made it."""
    NOT_NEWS = "not news"
    """A list, shopping, a round-up, a live blog, an explainer, a teaser or an opinion."""


_SECTIONS = word_set(
    "opinion opinions commentisfree commentary column columns columnists editorial editorials op-ed letters advice "
    "live live-news live-updates liveblog video videos podcast podcasts gallery quiz recipes shopping coupons sponsored"
)
_FORMAT = re.compile(
    r"""
    # A label, set off from the rest of the headline.
    (?:^|[|:–—\[(]\ ?)(?:opinion|op-ed|comment(?:ary)?|editorial|column|analysis|explainer|explained|review|live|video
        |watch|listen|photos|podcast|quiz|sponsored|round-?up)\ ?(?:$|[|:\])]|[–—]\ )
    | (?:社[論论评]|[專专][欄栏]|投[書书]|[觀观][點点]|[時时快][評评]|[評评][論论]|直播|影音|[開开]箱)[》】|｜/／]
    | ^(?:\w[評评]|\w{0,4}(?:社[論论]|[專专][欄栏]|投[書书]|[觀观][點点]))：
    | [懶懒]人包|一文[看讀读]懂|[總总]整理|不[斷断]更新|必[買买]
    # The stock phrases of a live blog, an explainer, a round-up or a shop window.
    | (?:^|:\ )(?:how\ to|what\ (?:to|we)\ know|(?:an?|your)\ guide\ to)\b
    | \b(?:(?:latest\ news|newsletter|recap):|best\ .*\bdeals\b)
    | \b(?:live\ (?:updates|blog)|you\ need\ to\ know|week\ in\ review|top\ headlines|(?:news|weekly)\ round-?up)\b
    # A numbered list.
    | ^(?:the\ )?(?:top\ )?(?:\d\d?|three|five|seven|ten)\ (?:[\w-]+\ ){0,2}
        (?:best|ways|things|tips|reasons|takeaways|\w+s\ (?:to\ (?:watch|try|read)|you))\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_QUESTION = re.compile(r"^(?:How|Why|What|I)\b|[?？]\s*$|^(?:[為为]什[麼么]|如何)")
# `regex` finds these five times as fast.
_PERSON = regex.compile(r"\b(?:I|[Mm]y|me|[Yy]our?)\b(?![-.]\w)|[你您]|(?<!自)我(?![們们国國方军軍])|[筆笔]者")
_DAY = re.compile(r"\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|[Tt]oday|yesterday)\b|[今昨][天日（(]|\d日")
_ANNOUNCEMENT = re.compile(
    r"\b(?:we|I)\b[^.\n]{0,30}\b(?:announc|releas|launch|introduc|publish|shipp|discover|disclos)"
    r"|^(?:announcing|introducing)\b|\b(?:(?:now|generally) available|is out|release notes|changelog)\b"
    r"|^.*\b(?:v\d+|\d+\.\d+)\.\d"  # A version in the headline.
    r"|我[們们].{0,12}(?:宣[布佈]|[發发][布佈表現现]|推出)|正式(?:[發发][布佈]|推出|上[線线])",
    re.IGNORECASE,
)
_OFFICIAL_HOST = re.compile(r"(?:^|\.)(?:(?:gov|gouv|gob|go)\.\w\w|gov|int|europa\.eu|(?:\w*rxiv|doi)\.org|ssrn\.com)$")
_DOCUMENT = re.compile(
    r"(?=[TtIiWwBb本])(?:"  # Only to pass over other letters quickly.
    r"\b(?:[Tt]his (?:paper|work) (?:presents|introduces|proposes|argues)|[Ii]n this (?:paper|study|work), we"
    r"|[Ww]e (?:propose|investigate|evaluate|(?:show|find|hold) that)|[Ww]e (?:present|introduce) [aA-Z]\w*)\b"
    r"|(?i:\bbe it enacted\b|\bit is (?:hereby|so) ordered\b)"
    r"|本(?:文|研究|[論论]文)(?:提出|[發发][現现])|本院[認认]|本法自)"
)

# A logistic regression on model-labelled English news gave these.
WEIGHTS = {"question": 4.2, "asides": 3.2, "person": 1.3, "attribution": -3.9, "dated": -1.0}
SURE = 1.5
"""The evidence at which an article is not news. The odds are then about seven to one."""
STYLE_TERMS = 250


def kind_of(article: Article) -> Kind:
    return _kind(article.url, article.title[:TITLE_CHARACTERS], body_of(article)[:BODY_CHARACTERS])


def is_news(urls: Iterable[str], articles: Mapping[str, Article]) -> bool:
    """Whether any of these articles is a report or a primary document."""
    return any(kind_of(articles[url]) is not Kind.NOT_NEWS for url in urls)


@lru_cache(maxsize=4096)
def _kind(url: str, headline: str, body: str) -> Kind:
    if _OFFICIAL_HOST.search(host_of(url)):
        return Kind.PRIMARY
    if _FORMAT.search(headline) or _SECTIONS.intersection(urlsplit(url).path.lower().split("/")[:-1]):
        return Kind.NOT_NEWS
    narration = narration_of(body)
    persons = len(_PERSON.findall(narration))
    if not persons and _DOCUMENT.search(narration):
        return Kind.PRIMARY
    if _reads_as_comment(headline, body, persons) and not _ANNOUNCEMENT.search(
        f"{headline}\n{narration[:OPENING_CHARACTERS]}"
    ):
        return Kind.NOT_NEWS
    return Kind.REPORT


def _reads_as_comment(headline: str, body: str, persons: int) -> bool:
    """Each sign is from 0 to 1. Six paragraphs that name a source are plenty, and so is half of a short text."""
    lines = paragraphs(body)
    attributed = len(list(islice(filter(is_attributed, lines), 6)))
    signs = {
        "question": bool(_QUESTION.search(narration_of(headline))),
        "person": min(1, persons / 6),
        "attribution": min(1, attributed / min(6, len(lines) / 2 or 1)),
        "dated": bool(_DAY.search(body[:OPENING_CHARACTERS])),
    }
    evidence = sum(WEIGHTS[name] * strength for name, strength in signs.items())
    if evidence + WEIGHTS["asides"] < SURE:  # As for most news, and asides are slow to count.
        return False
    evidence += WEIGHTS["asides"] * min(1, sum(map(colour_of, lines)) / 10)
    # A few lines, such as a feed's summary, show little of a style.
    return evidence * min(1, len(terms(body)) / STYLE_TERMS) >= SURE
