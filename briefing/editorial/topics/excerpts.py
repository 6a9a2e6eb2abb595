"""What is quoted after a lead: the report's next sentences as they stand, until the news is told."""

import re
from collections.abc import Sequence

from briefing.editorial.events.stories import Told
from briefing.editorial.text import figures, is_unspaced, terms
from briefing.editorial.text.voice import QUOTATION, is_attributed, is_comment, is_mostly_quotation
from briefing.editorial.topics.quotable import MOST_WORDS, Quotable, length_of
from briefing.editorial.topics.references import leans_back

MOST_SENTENCES = 4
ENOUGH_WORDS = 50
FEWEST_WORDS = 30
"""With fewer, it is worth skipping text to find another fact."""
LONGEST_SKIP = 3
REPEATED_WORDS = 0.45
REPEATED_IN_SUMMARY = 0.6
REPEATED_CHARACTER_PAIRS = 0.3
"""The share of the shorter sentence's terms that, when both have them, makes two sentences one fact."""

_HOW_IT_WAS_REPORTED = re.compile(
    r"(?:not|n.t) (?:immediately )?(?:respond|return|reply)|\b(?:for|to) comment\b|未[获獲予]?回[复覆]"
    r"|\banonymity\b|\bfirst (?:to )?report|\bobtained a copy"
)
_LEAD_IN = re.compile(
    r"(?:[?？]|\b(?:as follows|the following|below|(?:two|three|four|several) (?:\w+ )?(?:reasons|ways|problems))\."
    r"|(?:如下|以下)[^，]{0,8}。|[\d两兩三四五几幾][个個大点點](?:原因|理由|[关關][键鍵]|重[点點]|方面)。)$"
)


def excerpt_from(lead: Quotable, later: Sequence[Quotable], promised: frozenset[str], told: Told) -> list[Quotable]:
    """`later` are the report's sentences after the lead, and `promised` the terms of its headline."""
    excerpt = [lead]
    for at, each in enumerate(later):
        is_full = len(excerpt) == MOST_SENTENCES or words_in([*excerpt, each]) > MOST_WORDS
        if is_full or each.place - excerpt[-1].place > LONGEST_SKIP + 1:
            break
        awaits_finding = has_finding(later[at:]) and not has_finding(excerpt)
        # The news often comes just after a sentence or two that set the scene.
        enough = 2 if _is_next(each, excerpt) and not is_unspaced(each.text) else max(2, len(promised) / 4)
        is_owed = len((each.terms & promised) - terms_in(excerpt)) >= enough
        is_wanted = awaits_finding or is_owed or _has_room_for(each, excerpt)
        if not is_wanted or told.has_sentence(each.text) or not _can_follow(each, excerpt):
            continue
        is_news = each.is_finding or (is_owed and not is_unspaced(each.text) and not is_comment(each.text))
        if is_news or _adds_a_fact(each, excerpt):
            excerpt.append(each)
    while len(excerpt) > 1 and _LEAD_IN.search(excerpt[-1].text):
        excerpt.pop()
    return excerpt


def words_in(excerpt: Sequence[Quotable]) -> float:
    return sum(length_of(each.text) for each in excerpt)


def terms_in(excerpt: Sequence[Quotable]) -> frozenset[str]:
    return frozenset(term for each in excerpt for term in each.terms)


def has_finding(sentences: Sequence[Quotable]) -> bool:
    return any(each.is_finding for each in sentences)


def _is_next(sentence: Quotable, excerpt: Sequence[Quotable]) -> bool:
    return sentence.after == excerpt[-1].text


def _is_in_summary(sentence: Quotable, excerpt: Sequence[Quotable]) -> bool:
    """A Chinese report sums itself up in its first paragraph, and then tells it all again."""
    return is_unspaced(sentence.text) and _is_next(sentence, excerpt) and not sentence.opens_paragraph


def _has_room_for(sentence: Quotable, excerpt: Sequence[Quotable]) -> bool:
    if _is_next(sentence, excerpt) and not is_unspaced(sentence.text):
        return len(excerpt) == 1 or words_in(excerpt) < ENOUGH_WORDS
    return _is_in_summary(sentence, excerpt) or words_in(excerpt) < FEWEST_WORDS


def _can_follow(sentence: Quotable, excerpt: Sequence[Quotable]) -> bool:
    """Whether a reader of the excerpt would understand it, and know whose claim it is."""
    if _is_next(sentence, excerpt):
        return True
    if leans_back(sentence.text) or is_mostly_quotation(sentence.text) or not sentence.presumes <= terms_in(excerpt):
        return False
    # A speaker's words run on without quotation marks in Chinese, so a bare statement may be anyone's claim.
    return not is_unspaced(sentence.text) or is_attributed(sentence.text)


def _adds_a_fact(sentence: Quotable, excerpt: Sequence[Quotable]) -> bool:
    text = sentence.text
    if _HOW_IT_WAS_REPORTED.search(text):
        return False
    if _is_in_summary(sentence, excerpt):
        return not any(_repeats(sentence, each, REPEATED_IN_SUMMARY) for each in excerpt)
    # A blog tells its news in its own voice, but in a report that voice is an aside.
    if is_comment(text) and not is_comment(excerpt[0].text):
        return False
    # A quotation is often the lead's own source.
    quoted = set(terms(" ".join(QUOTATION.findall(text))))
    if len(quoted) > 2 and len(quoted & terms_in(excerpt)) >= 0.4 * len(quoted):
        return False
    limit = REPEATED_CHARACTER_PAIRS if is_unspaced(text) else REPEATED_WORDS
    return not any(
        _repeats(sentence, each, limit / 2 if figures(text) & figures(each.text) else limit) for each in excerpt
    )


def _repeats(sentence: Quotable, other: Quotable, limit: float) -> bool:
    return len(sentence.terms & other.terms) >= limit * min(len(sentence.terms), len(other.terms))
