"""The whole article, where a feed carries it. Most carry only its opening, often in the same field."""

import re
from collections.abc import Iterable

from activities.web.text import plain_paragraphs
from briefing.editorial.text import is_full_article
from briefing.sources.walls import judge, size

MAX_TEXT_LENGTH = 100_000
# A field that is meant for a summary has to be too long for one.
_LONGEST_SUMMARY_WORDS = 150
_FOOTER = re.compile(r"The post .{1,500} (?:appeared first|first appeared) on .{1,200}")
_BREAKS_OFF = re.compile(
    r"(?:\.\.\.|…)[\s\])）】]*$"
    r"|(?:^|[.!?…。！？”\]] ?)\W{0,3}(?:read (?:more|on|the (?:full|rest|whole))|continue reading|keep reading)\b"
    r"|[閱阅][讀读](?:全文|更多|原文)|[繼继][續续][閱阅][讀读]|[詳详]全文|查看全文",
    re.IGNORECASE,
)


def full_text(contents: Iterable[str], summaries: Iterable[str], title: str) -> str:
    """A paragraph to a line, or "" if the entry has no more than a teaser."""
    briefs = [_text(summary) for summary in summaries]
    offered = [text for content in contents if (text := _text(content)) not in briefs]
    offered += [text for text in briefs if size(text) > _LONGEST_SUMMARY_WORDS]
    for text in offered:
        if is_full_article(text) and not _BREAKS_OFF.search(text.rpartition("\n")[2][-200:]):
            judged = judge(text, title)
            if not judged.wall and is_full_article(judged.text):
                return judged.text
    return ""


def _text(field: str) -> str:
    lines = plain_paragraphs(field)
    text = "\n".join(line for line in lines if not _FOOTER.fullmatch(line))
    return text if len(text) <= MAX_TEXT_LENGTH else text[:MAX_TEXT_LENGTH].rpartition("\n")[0]
