"""What follows a lead: the run of sentences, from its own report and then from others, that tells the most."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from math import sqrt
from typing import NamedTuple

from briefing.editorial.events.stories import Told
from briefing.editorial.events.turns import turns_in
from briefing.editorial.text import is_unspaced, terms
from briefing.editorial.text.days import is_of_another_day, says_when
from briefing.editorial.text.profiles import dot
from briefing.editorial.text.voice import QUOTATION, is_attributed
from briefing.editorial.topics.leads import Anchor, Report
from briefing.editorial.topics.quotable import FLAW, Quotable, length_of

MOST_SENTENCES = 4
MOST_WORDS = 140
KEPT_DRAFTS = 4
DEPTH = 10
OTHER_DEPTH = 5
"""How many sentences below the lead, or below the top of another report, still tell the news and not its setting."""
OTHER_REPORTS = 5
LEAST_POLISH = 0.3
LEAST_POLISH_OF_COMMENT = 0.7
"""For a sentence with no figure, day or source."""
CLOSE = 0.28
"""The cosine between two reports' gists at which they tell the same part of a story."""
TIE = 0.2
"""The share of a sentence's terms that should be in the topic or the anchor's gist, if it is not the next one."""
COSTS = (0.2, 0.45, 0.65)
"""What a second, a third and a fourth sentence must be worth. A plain next sentence with only new terms is about 1."""
SKIP = 0.88
SECOND_OUTLET = 1.6
SAME_FACT = 0.27
"""The cosine at which another report's sentence retells the lead, or the anchor's sentence that is nearest to it."""
COPY = 0.8
REPEATED_WORDS = 0.38
REPEATED_CHARACTER_PAIRS = 0.3
"""The share of the shorter sentence's terms that, when both have them, makes two sentences one fact."""

_HOW_IT_WAS_REPORTED = re.compile(
    r"(?:not|n.t) (?:immediately )?(?:respond|return|reply)|\b(?:for|to) comment\b|未[获獲予]?回[复覆]"
    r"|\b(?:spoke|speaking|asked|requested|granted)\b[^.]{0,40}\banonymity\b|\bfirst (?:to )?report"
)
_FILLER = re.compile(
    r"""
    \bnot\ immediately\ (?:clear|known)
    | ^[“"][^“”"]{0,45},[”"]
    | 如下|是指|又名|出生[于於]|[两兩三几幾][点點个個方][面]?[。因]
    # The stir that a story has made is not the story.
    | [网網]友|[热熱](?:搜|榜|[议議])|[广廣极極][泛大][关關]注|[发發]酵|刷屏|震[惊驚]|反[响響]|[轩軒]然大波
    """,
    re.VERBOSE,
)
_MEASURE = re.compile(r"(?<![\d.,])\d[\d.,]*+ ?([mb]illion|people|[万萬亿億]?[人名例]|[万萬亿億][美欧歐港日]?元)")


class Draft(NamedTuple):
    sentences: tuple[Quotable, ...]
    worth: float
    """Of the sentences after the lead, less their costs."""
    said: frozenset[str]


def draft_from(anchor: Anchor, reports: Sequence[Report], told: Told) -> Draft:
    """A beam search. Each sentence is judged by what stands before it, so none is moved afterwards."""
    desk = _Desk(anchor, reports, told)
    best = Draft((anchor.lead,), 0.0, anchor.lead.terms)
    drafts = [best]
    for cost in COSTS:
        longer = [each for draft in drafts for each in desk.continuations(draft, cost)]
        drafts = sorted(longer, key=lambda each: -each.worth)[:KEPT_DRAFTS]
        best = max([best, *drafts], key=lambda each: each.worth)
    return best


class _Desk:
    """The sentences that could follow one lead."""

    def __init__(self, anchor: Anchor, reports: Sequence[Report], told: Told) -> None:
        self._lead, self._anchor = anchor.lead, anchor.report
        self._reports = reports
        others = sorted(filter(self._is_close, reports), key=lambda each: -dot(each.gist, self._anchor.gist))
        near = [
            (each, report)
            for report in (self._anchor, *others[:OTHER_REPORTS])
            for each in report.sentences
            if 0 < self._depth(each) <= (DEPTH if report is self._anchor else OTHER_DEPTH)
            and each.polish >= (LEAST_POLISH if _marks_of_fact(each) else LEAST_POLISH_OF_COMMENT)
            and not told.has_sentence(each.text)
            and not _HOW_IT_WAS_REPORTED.search(each.text)
        ]
        self._counterparts = {each: max(self._anchor.sentences, key=partial(_likeness, each)) for each, _ in near}
        self._candidates = [
            (each, self._worth_alone(each, report) * (0.3 + 0.7 * told.novelty(each.text)))
            for each, report in near
            if report is self._anchor or not self._retells(each, report)
        ]

    def continuations(self, draft: Draft, cost: float) -> Iterator[Draft]:
        room = MOST_WORDS - sum(length_of(each.text) for each in draft.sentences)
        for each, alone in self._candidates:
            if length_of(each.text) <= room and self._can_follow(each, draft) and not self._repeats(each, draft):
                worth = alone * self._fit(each, draft) - cost
                if worth > 0:
                    yield Draft((*draft.sentences, each), draft.worth + worth, draft.said | each.terms)

    def _is_close(self, report: Report) -> bool:
        return (
            report is not self._anchor
            and bool(report.sentences)
            and dot(report.gist, self._anchor.gist) >= CLOSE
            and not is_of_another_day(report.sentences[0].text, self._lead.text)
            and report.is_preview == self._anchor.is_preview
        )

    def _retells(self, sentence: Quotable, report: Report) -> bool:
        """Whether it is another report's copy of the anchor's sentence, or its own telling of the headline."""
        tellings = (each for each in report.sentences if 2 * len(each.terms & report.promised) >= len(report.promised))
        return sentence is next(tellings, None) or _likeness(sentence, self._counterparts[sentence]) >= COPY

    def _depth(self, sentence: Quotable) -> int:
        """Another report's first sentence is the lead in other words, and so is at no depth."""
        return sentence.place - (self._lead.place if sentence.url == self._lead.url else 0)

    def _worth_alone(self, sentence: Quotable, report: Report) -> float:
        """High for an early, plain statement of fact that other reports also found worth making."""
        new = sentence.terms - self._lead.terms
        others = [each for each in self._reports if each is not report]
        confirmed = max((len(new & each.terms) for each in others), default=0) / max(len(new), 1)
        prominence = 1 / (1 + 0.12 * (self._depth(sentence) - 1))
        brevity = min(1.0, len(new) / (10 if is_unspaced(sentence.text) else 5))
        setting = FLAW ** (0.6 * sentence.is_background + 2 * bool(_FILLER.search(sentence.text)))
        return float(
            sentence.polish * prominence * brevity * setting * (0.7 + 0.2 * _marks_of_fact(sentence) + 0.4 * confirmed)
        )

    def _fit(self, sentence: Quotable, draft: Draft) -> float:
        """High where it is new, keeps to the story, makes good the headline or brings in a second outlet."""
        new = sentence.terms - draft.said
        promised = self._anchor.promised
        fit = len(new) / len(sentence.terms) + 1.5 * len(new & promised) / max(len(promised), 4)
        if _is_next(sentence, draft):
            return 1.2 * fit
        tie = len(sentence.terms & (draft.said | self._anchor.gist.keys())) / len(sentence.terms)
        strays = sentence.is_background + is_of_another_day(sentence.text, self._lead.text)
        # Chinese lets a speaker run on without quotation marks, so a bare statement may be anyone's opinion.
        unsourced = (not _marks_of_fact(sentence)) * (2 if is_unspaced(sentence.text) else 0.5)
        fit *= min(1.0, tie / TIE) * sentence.polish * FLAW ** (strays + unsourced)
        last = draft.sentences[-1]
        if sentence.url == last.url:
            # What was skipped may be what explains it.
            return float(fit * SKIP ** (sentence.place - last.place - 1))
        # The lead's own report usually has the best second sentence.
        is_second_outlet = len(draft.sentences) > 1 and all(each.url == self._lead.url for each in draft.sentences)
        return float(fit * (SECOND_OUTLET if is_second_outlet else 0.9))

    def _can_follow(self, sentence: Quotable, draft: Draft) -> bool:
        """Whether a reader of the draft so far would understand it. A report that has been left is not returned to."""
        last = draft.sentences[-1]
        if _is_next(sentence, draft) and last.place + 1 == len(draft.sentences) and last.url == self._lead.url:
            return True
        is_resumed = any(each.url == sentence.url for each in draft.sentences)
        return (
            (not is_resumed or (sentence.url == last.url and sentence.place > last.place))
            and (_is_next(sentence, draft) or not sentence.leans_back)
            and sentence.presumes <= draft.said | self._anchor.promised
        )

    def _repeats(self, sentence: Quotable, draft: Draft) -> bool:
        retold = [each for each in (self._counterparts[sentence], self._lead) if each.url != sentence.url]
        if any(each in draft.sentences and _likeness(sentence, each) >= SAME_FACT for each in retold):
            return True
        # A quotation is often the lead's own source.
        quoted = set(terms(" ".join(QUOTATION.findall(sentence.text))))
        if len(quoted) > 2 and len(quoted & draft.said) >= 0.4 * len(quoted):
            return True
        return any(_repeats(sentence, each) for each in draft.sentences)


def _is_next(sentence: Quotable, draft: Draft) -> bool:
    last = draft.sentences[-1]
    return (sentence.url, sentence.after) == (last.url, last.text)


def _marks_of_fact(sentence: Quotable) -> int:
    return bool(sentence.figures) + (is_attributed(sentence.text) or says_when(sentence.text))


def _likeness(one: Quotable, other: Quotable) -> float:
    return len(one.terms & other.terms) / sqrt(len(one.terms) * len(other.terms))


def _counted(sentence: str) -> set[str]:
    return turns_in(sentence) | set(_MEASURE.findall(sentence))


def _repeats(sentence: Quotable, other: Quotable) -> bool:
    shared = len(sentence.terms & other.terms) / min(len(sentence.terms), len(other.terms))
    limit = REPEATED_CHARACTER_PAIRS if is_unspaced(sentence.text) else REPEATED_WORDS
    same_figures = sentence.figures & other.figures
    # A writer seldom says a thing twice, whereas two writers nearly always do.
    if sentence.url == other.url:
        same_count = same_figures and same_figures == sentence.figures
        return shared >= (0.5 * limit if same_count else limit if same_figures else limit + 0.1)
    # Two counts of the same thing, such as the dead, were made at different hours and would contradict each other.
    recounts = sentence.figures and other.figures and _counted(sentence.text) & _counted(other.text)
    return bool(same_figures or recounts) or shared >= limit
