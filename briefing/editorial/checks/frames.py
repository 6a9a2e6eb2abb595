"""Whether a sentence has taken words out of the frame that its source put them in: a rumour, a claim, a condition."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from briefing.editorial.checks.evidence import Evidence
from briefing.editorial.checks.folded import any_of, folded
from briefing.editorial.events.turns import turns_in
from briefing.editorial.text import sentences, terms
from briefing.phrases import Phrase

FRAMED = 0.6
"""The share of a sentence's terms that have to come from inside the frame for it to be telling that part."""

_GRAVE_TURNS = {
    "death": Phrase("a death"),
    "verdict": Phrase("a verdict"),
    "arrest": Phrase("an arrest"),
    "departure": Phrase("a resignation"),
}


class _Frame(NamedTuple):
    opens: re.Pattern[str]
    kept_by: re.Pattern[str]
    covers_its_sentence: bool
    """Otherwise only what follows it."""


_FALSE = (
    r"falsely|false (?:claim|report|post|stor)[a-z]{0,3}|(?:is|are|was|were) (?:false|untrue)|wrongly|incorrectly"
    r"|mistakenly|erroneous(?:ly)?|rumou?r(?:s|ed)?|hoax(?:es)?|debunk(?:s|ed)?"
    r"|unfounded|baseless(?:ly)?|unsubstantiated|unverified|without (?:any |providing |offering )?(?:evidence|proof)",
    "网传|谣传|谣言|辟谣|造谣|传言|传闻|不实|假消息|误传|谎称|未经证实",
)
_UNTRUE = _Frame(
    any_of(*_FALSE),
    any_of(rf"{_FALSE[0]}|not|no|never|false|untrue|den(?:y|ies|ied)|wrong|fake", f"{_FALSE[1]}|否认|澄清|并[未非无]"),
    True,
)
_CLAIMED = _Frame(
    any_of(
        r"claim(?:s|ed|ing)? (?:that|he|she|it|they|to have)|alleg(?:es?|ed|ing) that"
        r"|accus(?:e[ds]?|ing)(?= .{1,80} of )",
        "声称|宣称|指控|指责|爆料",
    ),
    any_of(
        r"(?:claim|alleg|accus|suspect|charg|argu|assert|report)[a-z]{0,7}|sa(?:y|ys|id)|according",
        "称|控|指|涉|爆料|说|表示",
    ),
    False,
)
_SUPPOSED = _Frame(
    any_of(r"(?<!even )(?<!as )(?<!asked )if|unless", "如果|倘若|假如|一旦|除非|若(?!干)"),
    any_of(
        r"if|unless|whether|without|[cw]ould|should|may|might|(?:threat|risk|warn|face|depend)[a-z]{0,5}",
        "如|若|一旦|除非|否则|可能|恐|警告",
    ),
    True,
)


def framing_faults(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    for frame in (_UNTRUE, _CLAIMED):
        if word := _dropped(frame, text, evidence):
            yield Phrase("states as fact what {source} introduces with “{word}”", source, word)
            return


def framing_doubts(text: str, evidence: Evidence) -> Iterator[str]:
    if word := _dropped(_SUPPOSED, text, evidence):
        yield Phrase("leaves out the “{word}” on which its source makes it depend", word)
    for turn in sorted((turns_in(text) - turns_in(evidence.context)) & _GRAVE_TURNS.keys()):
        yield Phrase("tells of {turn}, for which its evidence has no word", _GRAVE_TURNS[turn])


def _dropped(frame: _Frame, text: str, evidence: Evidence) -> str | None:
    """The frame's word, if the source's sentences that best match the text all have one, and the text has none."""
    own = set(terms(text))
    if not own or frame.kept_by.search(folded(text)):
        return None
    shares = {each: len(own.intersection(terms(each))) for each in sentences(evidence.passage)}
    closest = [each for each, share in shares.items() if share == max(shares.values())]
    words = []
    for sentence in closest:
        word = frame.opens.search(folded(sentence))
        inside = sentence if frame.covers_its_sentence or not word else sentence[word.end() :]
        if not word or len(own.intersection(terms(inside))) < FRAMED * len(own):
            return None
        words.append(sentence[slice(*word.span())])
    return next(iter(words), None)
