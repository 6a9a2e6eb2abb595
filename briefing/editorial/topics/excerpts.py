"""What is quoted after a lead: the report's next sentences as they stand, until the news is told."""

import re
from collections.abc import Sequence

from briefing.editorial.events.stories import Told
from briefing.editorial.text import figures, is_unspaced, terms
from briefing.editorial.text.prose import has_stop
from briefing.editorial.text.voice import QUOTATION, is_attributed, is_comment, is_mostly_quotation
from briefing.editorial.topics.quotable import MOST_WORDS, Quotable, length_of
from briefing.editorial.topics.references import leans_back

MOST_SENTENCES = 4
ENOUGH_WORDS = 50
FEWEST_WORDS = 30
"""With fewer, it is worth skipping text to find another fact."""
LONGEST_SKIP = 3
REPEATED_WORDS = 0.5
REPEATED_CHARACTER_PAIRS = 0.3
"""The share of the shorter sentence's terms that, when both have them, makes two sentences one fact."""

_HOW_IT_WAS_REPORTED = re.compile(
    r"(?:not|n.t) (?:immediately )?(?:respond|return|reply)|\b(?:for|to) comment\b|未[获獲予]?回[复覆]"
    r"|\banonymity\b|\bfirst (?:to )?report|\bobtained a copy"
)
_LEAD_IN = re.compile(r"(?:[?？]|\b(?:as follows|the following|below)\.|(?:如下|以下)[^，]{0,8}。)$")
SHORTEST_LAST_WORDS = 8
"""A shorter sentence mostly sets up the one that follows it."""


def excerpt_from(lead: Quotable, later: Sequence[Quotable], promised: frozenset[str], told: Told) -> list[Quotable]:
    """`later` are the report's sentences after the lead, and `promised` the terms of its headline."""
    excerpt = [lead]
    for each in later:
        words = words_in(excerpt)
        if len(excerpt) == MOST_SENTENCES or each.place - excerpt[-1].place > LONGEST_SKIP + 1:
            break
        if words + length_of(each.text) > MOST_WORDS:
            break
        is_next = each.after == excerpt[-1].text
        # A Chinese report sums itself up in its first paragraph, and then tells it all again.
        if is_next and is_unspaced(each.text) and not each.opens_paragraph and has_stop(each.text):
            excerpt.append(each)
            continue
        enough = ENOUGH_WORDS if is_next and not is_unspaced(each.text) else FEWEST_WORDS
        is_owed = len((each.terms & promised) - terms_in(excerpt)) >= max(2, len(promised) / 4)
        is_wanted = words < enough or is_owed or (is_next and len(excerpt) == 1 and not is_unspaced(each.text))
        if is_wanted and (is_next or stands_after(each, excerpt)) and adds_a_fact(each, excerpt, told):
            excerpt.append(each)
    while len(excerpt) > 1 and _leads_in(excerpt[-1].text):
        excerpt.pop()
    return excerpt


def words_in(excerpt: Sequence[Quotable]) -> float:
    return sum(length_of(each.text) for each in excerpt)


def terms_in(excerpt: Sequence[Quotable]) -> frozenset[str]:
    return frozenset(term for each in excerpt for term in each.terms)


def stands_after(sentence: Quotable, excerpt: Sequence[Quotable]) -> bool:
    """Whether a reader of the excerpt can follow it without what came before it in its own report."""
    if leans_back(sentence.text) or is_mostly_quotation(sentence.text) or not sentence.presumes <= terms_in(excerpt):
        return False
    # A speaker's words run on without quotation marks in Chinese, so a bare statement may be anyone's claim.
    return not is_unspaced(sentence.text) or is_attributed(sentence.text)


def adds_a_fact(sentence: Quotable, excerpt: Sequence[Quotable], told: Told) -> bool:
    text = sentence.text
    if told.has_sentence(text) or _HOW_IT_WAS_REPORTED.search(text):
        return False
    # A blog tells its news in its own voice, but in a report that voice is an aside.
    if is_comment(text) and not is_comment(excerpt[0].text):
        return False
    # A quotation is often the lead's own source.
    quoted = set(terms(" ".join(QUOTATION.findall(text))))
    if len(quoted) > 2 and len(quoted & terms_in(excerpt)) >= 0.4 * len(quoted):
        return False
    return not any(_repeats(sentence, each) for each in excerpt)


def _repeats(sentence: Quotable, other: Quotable) -> bool:
    limit = REPEATED_CHARACTER_PAIRS if is_unspaced(sentence.text) else REPEATED_WORDS
    if figures(sentence.text) & figures(other.text):
        limit /= 2
    return len(sentence.terms & other.terms) >= limit * min(len(sentence.terms), len(other.terms))


def _leads_in(sentence: str) -> bool:
    is_brief = length_of(sentence) < SHORTEST_LAST_WORDS and not figures(sentence) and leans_back(sentence)
    return is_brief or bool(_LEAD_IN.search(sentence))
