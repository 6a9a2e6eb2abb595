"""An article's headline, and how well it would do as a topic's title."""

import html
import re
from collections.abc import Sequence

from briefing.editorial.text import HAN, terms
from briefing.editorial.text.planted import is_planted
from briefing.editorial.text.profiles import TITLE_CHARACTERS, body_of
from briefing.editorial.text.prose import letters_of
from briefing.editorial.topics.quotable import is_balanced, length_of
from briefing.news import Article
from briefing.plain_text import without_bidi_controls

_SEPARATOR = re.compile(r"(\s+[-–—·•»]\s+|\s*[|｜丨]\s*|\s+::\s+|(?<=[^\x00-\x7f])[_-](?=[^\d]))")
_LABEL = re.compile(
    r"^(?:(?:breaking(?: news)?|exclusive|watch|video|live|update[d]?|just in)\s*:\s*|【[^】]{1,10}】"
    r"|(?:快讯|快訊|独家|獨家|突发|突發|重磅|最新|刚刚|剛剛|影)[！!：:／/，]\s*|[^\x00-\x7f]{2,4}\s*[|｜丨]\s*)",
    re.IGNORECASE,
)
_MISDECODED = re.compile("\ufffd|Ã[\x80-\xbf]|â€")
_TEASING = re.compile(
    r"""
    [?？!！…]|\.\.\.|^(?:why|how|this\ is|what|here)\b|\b(?:you|I|we|here.s)\b
    | 怎[么麼样樣]|什[么麼]|[为為缘緣如]何|[这這][样樣些个個回]|[吗嗎呢啊吧了]$|[来來]了
    | [网網]友|背[后後]|真相|竟|\#|[你我](?![国國方])|(?<!其)[他她]|曝光
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CRY = re.compile(f"[{HAN}]{{1,5}}[！!](?=.{{10}})")
_TAIL = re.compile(
    r"(?:\. Here.s [^.]+\.?|[，！ ][网網]友?：[^，！ ]+|[！，→]+"
    r"|[（(](?:附[^）)]{1,10}|[组組多]?[图圖]|[视視][频頻]|全文)[）)])$"
)


def headline_of(article: Article) -> str:
    """The title on one line, without its site's name or a label such as "Breaking:". Empty if planted."""
    decoded = without_bidi_controls(html.unescape(article.title[:TITLE_CHARACTERS]))
    title = " ".join(decoded.replace("\u200b", "").split())
    if is_planted(title):
        return ""
    parts = _SEPARATOR.split(title)
    while len(parts) > 1 and _is_site_or_section(parts[-1], parts[-2], parts[:-2], article):
        del parts[-2:]
    while len(parts) > 1 and _names_the_site(parts[0], article):
        del parts[:2]
    return _LABEL.sub("", "".join(parts)) or title


def title_from(headline: str, said: frozenset[str]) -> str:
    """Without a closing tease or remark from the web, or an opening cry of which the topic says nothing."""
    cry = _CRY.match(headline)
    title = headline[cry.end() :] if cry and said.isdisjoint(terms(cry[0])) else headline
    return _TAIL.sub("", title).strip() or headline


def plainness(headline: str) -> float:
    """1 for a headline that simply states its news, and less for each flaw."""
    length = length_of(headline)
    flaws = len(_TEASING.findall(headline)) + 2 * (not is_balanced(headline)) + (length < 4) + (length > 20)
    flaws += 4 * (not headline or bool(_MISDECODED.search(headline)))
    return 0.55**flaws


def _names_the_site(part: str, article: Article) -> bool:
    name = letters_of(part).removeprefix("the")
    site = letters_of(article.publisher[:TITLE_CHARACTERS]) + " " + letters_of("".join(article.url.split("/")[2:3]))
    return not name or name in site


def _is_site_or_section(last: str, separator: str, before: Sequence[str], article: Article) -> bool:
    if _names_the_site(last, article):
        return True
    if length_of(last) > 5 or length_of(last) >= length_of("".join(before)):
        return False
    if separator.strip() in "|｜丨_" or before[-1].endswith(("！", "？")):
        return True
    # After a dash it may be the end of the headline: then it is not capitalised like a name, or the text tells of it.
    told = set(terms(body_of(article)[:1000]))
    return not last[0].islower() and not told.issuperset(terms(last)) and separator != "-"
