"""Whether a text bears out its headline and summary, by words alone and in any language.

An article uses the words of its headline again. A consent page, a parked domain or another story does not, whatever
it says instead. The bars were fitted with bench/quality/agreement.py.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from itertools import islice

from briefing.editorial.text import is_another_language, is_full_article, is_unspaced, language_of, terms
from briefing.editorial.text.prose import has_stop
from briefing.phrases import Phrase
from briefing.sources.walls import CONSENT, Judged, size, speaks_to_the_reader

UNRELATED = Phrase("a text that does not bear out its headline or summary")

# The shares of a headline's cues at which a text is doubted, and at which it is believed.
_UNDER_ITS_HEADLINE, _WITH_A_SUMMARY, _UNDER_ANOTHER = (0.2, 0.35), (0.25, 0.45), (0.35, 0.5)
_MOST, _BETTER_FIT = 0.65, 0.2
_FEWEST_WORDS, _FEWEST_CUES = 4, 8
"""Fewer are shared by chance."""
_UNSPACED_ALLOWANCE = 1.3
"""Some pairs of characters span two words, and never occur again."""
_LONGER_THAN_A_NOTICE = 250
# Below these shares of its cues, a passage has nothing to do with the story.
_STRAY, _STRAY_ABOVE_THE_LEAD, _STRAY_UNDER_A_HEADLINE = 0.02, 0.06, 0.1
_HEADLINE_WORDS = range(5, 25)
_SHORTEST_LEAD = 10
_MOST_BREAKS = 6
_LISTERS_TITLE, _LONGEST_CLAIM, _OPENING, _LONGEST_TEXT = 80, 500, 4_000, 8_000

_SEPARATOR = re.compile(r" [|–—-] |[|｜]")
_THAI = re.compile("[\u0e01-\u0e4e]+")
_HANGUL_STEM = re.compile("([\uac00-\ud7a3]{2})[\uac00-\ud7a3]*")
# Thai and Korean; hiragana, which are mostly grammar; and the particles that Arabic and Hebrew join to a word's start.
_NOT_IN_TERMS = re.compile(r"[\u0e01-\u0e4e\uac00-\ud7a3\u3041-\u3096]+|\b(?:[وفبك]?ال|لل|[והבל]{1,2}(?=\w{3}))")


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


def borne_out(text: str, listed: Claim, own: Claim) -> Judged:
    """The part of a page's text that is the article. `listed` is the source's claim, and `own` is the page's."""
    listed, own = _bare(listed), _bare(own)
    story = _story_in(text, listed)
    verdict = _agreement(story, listed, own)
    if story != text and not is_full_article(story):
        # Below a lead, this is a notice or other stories, or else a short report that never uses a word twice.
        rest = text.replace(story, "").splitlines()
        is_other_matter = any(speaks_to_the_reader(line) or _is_a_headline(line) for line in rest)
        may_be_a_report = same_headline(listed.headline, own.headline) and not is_other_matter
        story, verdict = text, min(verdict, Agreement.DOUBTFUL if may_be_a_report else Agreement.NONE)
    if verdict is not Agreement.GOOD and "cookie" in text.casefold():  # Nearly every language has borrowed the word.
        return Judged(text, CONSENT)
    if verdict is Agreement.NONE:
        return Judged(text, UNRELATED)
    return Judged(story, doubtful=verdict is Agreement.DOUBTFUL)


def _bare(claim: Claim) -> Claim:
    """Without the site's name, which its notices give too."""
    headline = max(_SEPARATOR.split(claim.headline[:_LONGEST_CLAIM]), key=len).strip()
    return replace(claim, headline=headline, summary=claim.summary[:_LONGEST_CLAIM])


def _agreement(text: str, listed: Claim, own: Claim) -> Agreement:
    if not _cues(listed.headline):
        return Agreement.GOOD
    body = _without(listed.headline, _without(own.headline, text[:_OPENING]))
    found = {cue for line in body.splitlines() for cue in _cues(line)}
    share = max(_share(listed.headline, found), _share(listed.summary, found, _FEWEST_CUES))
    if not same_headline(listed.headline, own.headline):
        return _under_another_headline(share, listed, _share(own.headline, found, _FEWEST_CUES), body)
    # It is the right page, so a text that fails is under a pun or else is a notice in the article's place.
    has_summary = _says_enough(listed.summary) and not listed.secondhand
    verdict = _verdict(share, _WITH_A_SUMMARY if has_summary else _UNDER_ITS_HEADLINE)
    if _share(own.summary, found, _FEWEST_CUES) >= _MOST:
        verdict = Agreement(min(verdict + 1, Agreement.GOOD))
    if size(body) > _LONGER_THAN_A_NOTICE and not has_summary:
        verdict = max(verdict, Agreement.DOUBTFUL)
    if listed.secondhand and _says_enough(listed.summary) and not _is_what_was_listed(listed.summary, found):
        # A lister may say anything. But any page may bear out its own title, as "Page not found" does.
        return min(verdict, Agreement.DOUBTFUL if _says_enough(listed.headline) else Agreement.NONE)
    return verdict


def _is_what_was_listed(words: str, found: set[str]) -> bool:
    return max(_share(words, found), _share(words[:_LISTERS_TITLE], found)) >= _UNDER_ITS_HEADLINE[0]


def _under_another_headline(share: float, listed: Claim, own_share: float, body: str) -> Agreement:
    verdict = _verdict(share, _UNDER_ANOTHER)
    # Two stories of one beat share many words, so it tells against a text that its own headline fits far better.
    if share < _MOST and own_share - share > _BETTER_FIT:
        if verdict is Agreement.GOOD:
            return Agreement.DOUBTFUL
        if _says_enough(listed.summary):
            verdict = Agreement.NONE
    if verdict is Agreement.NONE and own_share >= _MOST:
        # It is some article, and words cannot tell whether a headline in another language is its own.
        is_foreign = is_another_language(f"{listed.headline} {listed.summary}", language_of(body))
        return Agreement.DOUBTFUL if is_foreign else verdict
    return verdict


def same_headline(one: str, other: str) -> bool:
    """Either may have been reworded a little, or have its site's name tacked on."""
    ours, theirs = ({cue[:4] for cue in _cues(each[:_LONGEST_CLAIM])} for each in (one, other))
    if not ours:
        return bool(one) and one.casefold() in other.casefold()
    return len(ours & theirs) >= _MOST * min(len(ours), max(len(theirs), _FEWEST_WORDS))


def _story_in(text: str, listed: Claim) -> str:
    """The text without an article's worth of other matter before or after the story, as of endless scrolling."""
    lines = text.splitlines()
    claimed = set(_cues(f"{listed.headline}\n{listed.summary}"))
    cues = [_cues(line) for line in _without(listed.headline, text[:_LONGEST_TEXT]).splitlines()]
    echoes = [len(claimed.intersection(each)) for each in cues]
    if not any(echoes):
        return text
    lead = next(at for at, echo in enumerate(echoes) if 2 * echo > max(echoes))
    end = _end_of_story(lines, cues, lead, claimed)
    before = Counter(cue for each in cues[:lead] for cue in each)
    is_preceded = _is_stray(before, claimed.union(*cues[lead:end]), _STRAY_ABOVE_THE_LEAD)
    start = lead if is_preceded and _is_notice_sized("\n".join(lines[:lead])) else 0
    return "\n".join(lines[start:end])


def _end_of_story(lines: Sequence[str], cues: Sequence[Sequence[str]], lead: int, claimed: set[str]) -> int:
    """A story's last line may be as stray as what follows it, so a headline just below is the likelier end."""
    breaks = list(islice(_breaks(lines, cues, lead, claimed), _MOST_BREAKS))
    breaks.sort(key=lambda at: not _is_a_headline(lines[at]))
    return next((at for at in breaks if _can_end(lines[:at], lines[at : len(cues)])), len(lines))


def _breaks(lines: Sequence[str], cues: Sequence[Sequence[str]], lead: int, claimed: set[str]) -> Iterator[int]:
    """The lines from which on the text has nothing to do with what came before."""
    told = claimed.union(*cues[: lead + 1])
    rest = Counter(cue for each in cues[lead + 1 :] for cue in each)
    for at in range(lead + 1, len(cues)):
        # The items of a roundup have little in common, but together they bear out its headline.
        is_promised = 2 * sum(rest[cue] > 0 for cue in claimed) >= len(claimed)
        if not is_promised and _is_stray(rest, told, _STRAY_UNDER_A_HEADLINE if _is_a_headline(lines[at]) else _STRAY):
            yield at
        told.update(cues[at])
        rest.subtract(cues[at])


def _can_end(story: Sequence[str], after: Sequence[str]) -> bool:
    told, rest = "\n".join(story), "\n".join(after)
    if is_full_article(told):
        return is_full_article(rest) or (_is_a_headline(after[0]) and len(after) > 1)
    # A few words cannot say what belongs with them, unless all that follows could be a notice.
    return size(told) >= _SHORTEST_LEAD and _is_notice_sized(rest)


def _is_notice_sized(text: str) -> bool:
    return is_full_article(text) and size(text) <= _LONGER_THAN_A_NOTICE


def _is_a_headline(line: str) -> bool:
    return not has_stop(line) and size(line) in _HEADLINE_WORDS


def _is_stray(passage: Counter[str], story: set[str], bar: float) -> bool:
    return sum(passage[cue] for cue in story & passage.keys()) < bar * passage.total()


def _says_enough(claim: str) -> bool:
    return len(set(_cues(claim))) >= _FEWEST_CUES


def _verdict(share: float, bars: tuple[float, float]) -> Agreement:
    return Agreement(sum(share >= bar for bar in bars))


def _share(claim: str, found: set[str], fewest: int = 1) -> float:
    """How much of the claim is among the cues that were `found`. One of too few cues proves nothing."""
    cues = set(_cues(claim))
    if len(cues) < fewest:
        return 0.0
    return min(1.0, len(cues & found) / len(cues) * (_UNSPACED_ALLOWANCE if is_unspaced(claim) else 1))


@lru_cache(maxsize=512)  # Each line of a page is read more than once.
def _cues(text: str) -> Sequence[str]:
    """Each word's first four, five and six letters. So a long word counts for more, and an inflected one in part."""
    cues = []
    if not text.isascii():
        cues += [run[at : at + 4] for run in _THAI.findall(text) for at in range(len(run) - 3)]
        cues += _HANGUL_STEM.findall(text)
        text = _NOT_IN_TERMS.sub(" ", text)
    for term in terms(text):
        if len(term) <= 4 or term[0].isdigit():
            cues.append(term)
        else:
            cues += [term[:length] for length in range(4, len(term) + 1)]
    return cues


def _without(headline: str, text: str) -> str:
    """A page that only repeats a headline does not bear it out. One of a word or two may be the story's subject."""
    if size(headline) > 3:
        text = text.replace(headline, " ")
    return "\n".join(" " if line in headline else line for line in text.splitlines())
