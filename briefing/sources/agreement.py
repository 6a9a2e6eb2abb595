"""Whether a text bears out its headline and summary, by words alone and in any language.

An article uses the words of its headline again. A consent page, a parked domain or another story does not, whatever
it says instead. The bars were fitted with bench/quality/agreement.py.
"""

import re
from dataclasses import dataclass, replace
from enum import IntEnum

from briefing.editorial.text import is_another_language, is_full_article, language_of
from briefing.phrases import Phrase
from briefing.sources.cues import LONGEST_CLAIM, MOST, cues_by_line, cues_of, same_headline, says_enough, share_of
from briefing.sources.passages import LONGEST_NOTICE, is_a_headline, story_in
from briefing.sources.walls import CONSENT, Judged, size, speaks_to_the_reader

UNRELATED = Phrase("a text that does not bear out its headline or summary")

# The shares at which a text is only doubted, and at which it is believed. A summary is a second chance of a high one.
_UNDER_ITS_HEADLINE, _WITH_A_SUMMARY, _UNDER_ANOTHER = (0.2, 0.35), (0.25, 0.45), (0.35, 0.5)
_BETTER_FIT = 0.2
# In words: a site's name, and a title such as "Press release".
_NAME_LENGTHS, _LONGEST_LABEL = range(2, 5), 2
# In characters.
_OPENING, _LISTERS_TITLE = 4_000, 80

_SEPARATOR = re.compile(r" [|–—-] |[|｜]")


class Agreement(IntEnum):
    NONE = 0
    DOUBTFUL = 1
    GOOD = 2


@dataclass(frozen=True)
class Claim:
    """What a source, or the page itself, says that the article is."""

    headline: str
    summary: str = ""
    secondhand: bool = False
    """The headline is the page's own, and the summary starts with what the lister called it."""
    title: str = ""
    """A page's `<title>`, which names its site."""


def borne_out(text: str, listed: Claim, own: Claim) -> Judged:
    """The part of a page's text that is the article. `listed` is the source's claim, and `own` is the page's."""
    listed, own = _bare(listed), _bare(own)
    story = story_in(text, listed.headline, listed.summary)
    verdict = _agreement(story, listed, own)
    if story != text and not is_full_article(story):
        # What was cut from a mere lead is a notice or other stories, or else a report that never uses a word twice.
        rest = text.replace(story, "").splitlines()
        is_other_matter = any(speaks_to_the_reader(line) or is_a_headline(line) for line in rest)
        may_be_a_report = same_headline(listed.headline, own.headline) and not is_other_matter
        story, verdict = text, min(verdict, Agreement.DOUBTFUL if may_be_a_report else Agreement.NONE)
    may_be_a_notice = verdict is not Agreement.GOOD and (size(text) <= LONGEST_NOTICE or _addresses_the_reader(text))
    if may_be_a_notice and "cookie" in text.casefold():  # Nearly every language has borrowed the word.
        return Judged(text, CONSENT)
    if verdict is Agreement.NONE or (verdict is Agreement.DOUBTFUL and _reads_like_a_notice(story)):
        return Judged(text, UNRELATED)
    return Judged(story, doubtful=verdict is Agreement.DOUBTFUL)


def _bare(claim: Claim) -> Claim:
    """Without the site's name, which its notices give too, or a summary that is too short to prove anything."""
    headline = max(_SEPARATOR.split(claim.headline[:LONGEST_CLAIM]), key=len).strip()
    summary = claim.summary[:LONGEST_CLAIM]
    return replace(claim, headline=headline, summary=summary if says_enough(summary) else "")


def _agreement(text: str, listed: Claim, own: Claim) -> Agreement:
    if not cues_of(listed.headline):
        return Agreement.GOOD
    opening = _without_the_sites_name(text[:_OPENING], own.title, listed.headline)
    found = set[str]().union(*cues_by_line(opening, own.headline, listed.headline))
    share = max(share_of(listed.headline, found), share_of(listed.summary, found))
    if not same_headline(listed.headline, own.headline):
        own_share = share_of(own.headline, found) if says_enough(own.headline) else 0
        return _under_another_headline(text, listed, share, own_share)
    # It is the right page, so a text that fails is under a pun, or else is a notice in the article's place.
    has_summary = listed.summary and not listed.secondhand
    verdict = _verdict(share, _WITH_A_SUMMARY if has_summary else _UNDER_ITS_HEADLINE)
    if share_of(own.summary, found) >= MOST:
        verdict = Agreement(min(verdict + 1, Agreement.GOOD))
    # A summary may only tease, as a pun does.
    if verdict is Agreement.NONE and size(text) > LONGEST_NOTICE and not (has_summary and _addresses_the_reader(text)):
        verdict = Agreement.DOUBTFUL
    is_a_label = size(listed.headline) <= _LONGEST_LABEL and not says_enough(listed.headline)
    if verdict is Agreement.NONE and not has_summary and is_a_label:
        verdict = Agreement.DOUBTFUL
    if listed.secondhand and listed.summary and not _is_what_was_listed(listed.summary, found):
        # A lister may say anything. But any page may bear out a short title of its own, as "Page not found" does.
        return min(verdict, Agreement.DOUBTFUL if says_enough(listed.headline) else Agreement.NONE)
    return verdict


def _without_the_sites_name(text: str, title: str, headline: str) -> str:
    """A town's paper has the town in its name, in its headlines and in its notices."""
    for part in map(str.strip, _SEPARATOR.split(title)):
        if size(part) in _NAME_LENGTHS and part.casefold() not in headline.casefold():
            text = text.replace(part, " ")
    return text


def _under_another_headline(text: str, listed: Claim, share: float, own_share: float) -> Agreement:
    verdict = _verdict(share, _UNDER_ANOTHER)
    # Two stories of one beat share many words, so it tells against a text that its own headline fits far better.
    if share < MOST and own_share - share > _BETTER_FIT:
        if verdict is Agreement.GOOD:
            return Agreement.DOUBTFUL
        if listed.summary:
            verdict = Agreement.NONE
    if verdict is Agreement.NONE and own_share >= MOST:
        # It is some article, and words cannot tell whether a headline in another language is its own.
        is_foreign = is_another_language(f"{listed.headline} {listed.summary}", language_of(text))
        return Agreement.DOUBTFUL if is_foreign else verdict
    return verdict


def _is_what_was_listed(words: str, found: set[str]) -> bool:
    share = max(share_of(words, found), share_of(words[:_LISTERS_TITLE], found))
    return _verdict(share, _UNDER_ITS_HEADLINE) is not Agreement.NONE


def _reads_like_a_notice(text: str) -> bool:
    return size(text) <= LONGEST_NOTICE and _addresses_the_reader(text)


def _addresses_the_reader(text: str) -> bool:
    return 2 * sum(size(line) for line in text.splitlines() if speaks_to_the_reader(line)) > size(text)


def _verdict(share: float, bars: tuple[float, float]) -> Agreement:
    return Agreement(sum(share >= bar for bar in bars))
