"""Where a story starts and ends in a text that has other matter too: a notice above it, or more stories below."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from briefing.editorial.text import is_full_article
from briefing.editorial.text.prose import has_stop
from briefing.sources.cues import cues_by_line, cues_of
from briefing.sources.walls import size

# In words.
LONGEST_NOTICE = 250
_HEADLINE_LENGTHS = range(5, 25)
_SHORTEST_LEAD = 10

# A passage has nothing to do with the story if less than this share of its cues are the story's.
_STRAY, _STRAY_ABOVE_THE_LEAD, _STRAY_UNDER_A_HEADLINE = 0.02, 0.06, 0.1
_CHARACTERS_READ = 8_000
_MOST_BREAKS = 6


def story_in(text: str, headline: str, summary: str) -> str:
    lines, cues = text.splitlines(), cues_by_line(text[:_CHARACTERS_READ], headline)
    claimed = {*cues_of(headline), *cues_of(summary)}
    echoes = [len(claimed.intersection(each)) for each in cues]
    if not any(echoes):
        return text
    lead = next(at for at, echo in enumerate(echoes) if 2 * echo > max(echoes))
    # A story's last line may be as stray as what follows it, so a headline just below is the likelier end.
    breaks = sorted(
        islice(_breaks(lines, cues, lead, claimed), _MOST_BREAKS), key=lambda at: not is_a_headline(lines[at])
    )
    end = next((at for at in breaks if _can_end(lines[:at], lines[at : len(cues)])), len(lines))
    above = Counter(cue for each in cues[:lead] for cue in each)
    told = claimed.union(*cues[lead:end])
    is_stray = sum(count for cue, count in above.items() if cue in told) < _STRAY_ABOVE_THE_LEAD * above.total()
    start = lead if is_stray and _is_notice_sized("\n".join(lines[:lead])) else 0
    return "\n".join(lines[start:end])


def is_a_headline(line: str) -> bool:
    return not has_stop(line) and size(line) in _HEADLINE_LENGTHS


def _breaks(lines: Sequence[str], cues: Sequence[Sequence[str]], lead: int, claimed: set[str]) -> Iterator[int]:
    """The lines from which on the text has nothing to do with what came before."""
    told = claimed.union(*cues[: lead + 1])
    rest = Counter(chain.from_iterable(cues[lead + 1 :]))
    shared, total = sum(rest[cue] for cue in told), rest.total()
    for at in range(lead + 1, len(cues)):
        # The items of a roundup have little in common, but together they bear out its headline.
        is_promised = 2 * sum(rest[cue] > 0 for cue in claimed) >= len(claimed)
        if not is_promised and shared < total * (_STRAY_UNDER_A_HEADLINE if is_a_headline(lines[at]) else _STRAY):
            yield at
        for cue in cues[at]:
            if cue not in told:
                told.add(cue)
                shared += rest[cue]
            rest[cue] -= 1
        shared, total = shared - len(cues[at]), total - len(cues[at])


def _can_end(story: Sequence[str], after: Sequence[str]) -> bool:
    told, rest = "\n".join(story), "\n".join(after)
    if is_full_article(told):
        return is_full_article(rest) or (is_a_headline(after[0]) and len(after) > 1)
    # A few words cannot say what belongs with them, unless all that follows could be a notice.
    return size(told) >= _SHORTEST_LEAD and _is_notice_sized(rest)


def _is_notice_sized(text: str) -> bool:
    return is_full_article(text) and size(text) <= LONGEST_NOTICE
