"""Whether a topic that a model wrote says only what its sources say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from briefing.edition import Topic
from briefing.editorial.checks.amounts import date_faults, figure_faults
from briefing.editorial.checks.evidence import Evidence, evidence_for, pooled
from briefing.editorial.checks.figures import MOST_FIGURES, figures_in
from briefing.editorial.checks.folded import excerpt
from briefing.editorial.checks.form import is_cut_short, leftovers
from briefing.editorial.checks.frames import framing_doubts, framing_faults
from briefing.editorial.checks.language import language_fault
from briefing.editorial.checks.links import link_faults, quotation_faults, without_links
from briefing.editorial.checks.names import distant_names, name_faults, wrong_speaker
from briefing.editorial.checks.stance import stance_doubts, stance_faults
from briefing.editorial.checks.strength import Entailment, added_clause, coverage, is_weak
from briefing.editorial.checks.topic import citation_fault
from briefing.editorial.text import terms
from briefing.news import Article
from briefing.phrases import Phrase

LONGEST_SENTENCE = 700
LONGEST_TITLE = 200
LONGEST_QUOTE = 3000
READ_HEADLINES = 50
UNRELATED = 0.25
"""The share of a sentence's terms that its quote must have."""
LOOSELY_RELATED = 0.42
"""Below this, a quote is the wrong one if a sentence near it has far more."""
FAR_MORE = 0.3
WEAK_TITLE = 0.5
REPEATED = 0.75
"""The share of a sentence's terms that, when another has them, makes it the same fact again."""


@dataclass(frozen=True)
class Verdict:
    faults: tuple[str, ...] = ()
    """Why the topic may not be published, in words for its editor and for the model that repairs it."""
    doubts: tuple[str, ...] = ()
    """Why a person must look before it is."""


def verify(topic: Topic, articles: Mapping[str, Article], entailment: Entailment | None = None) -> Verdict:
    faults = [] if topic.sentences else [Phrase("The topic has no sentences.")]
    doubts: list[str] = []
    pool = []
    for number, sentence in enumerate(topic.sentences, start=1):
        if fault := citation_fault(sentence, topic, articles) or _too_long(sentence.text, sentence.quote):
            faults.append(Phrase("Sentence {number} {fault}.", number, fault))
            continue
        pool.append(evidence := evidence_for(sentence.quote, articles[sentence.url]))
        earlier = [each.text[:LONGEST_SENTENCE] for each in topic.sentences[: number - 1]]
        verdict = _of_sentence(sentence.text, evidence, earlier, topic.language, entailment)
        faults += (Phrase("Sentence {number} {fault}.", number, fault) for fault in verdict.faults)
        doubts += (Phrase("Sentence {number} {fault}.", number, doubt) for doubt in verdict.doubts)
    cited = dict.fromkeys([*(each.url for each in topic.sentences), *topic.urls])
    headlines = [articles[url].title[: 2 * LONGEST_TITLE] for url in cited if url in articles and url in topic.urls]
    verdict = _of_title(topic.title, pooled(pool, headlines[:READ_HEADLINES]), topic.language)
    faults += (Phrase("The title {fault}.", fault) for fault in verdict.faults)
    doubts += (Phrase("The title {fault}.", doubt) for doubt in verdict.doubts)
    return Verdict(tuple(dict.fromkeys(faults)), tuple(doubts))


def _too_long(text: str, quote: str) -> str | None:
    if len(text) > LONGEST_SENTENCE:
        return Phrase("is longer than {most} characters", LONGEST_SENTENCE)
    return Phrase("has a quote longer than {most} characters", LONGEST_QUOTE) if len(quote) > LONGEST_QUOTE else None


def _of_sentence(
    text: str, evidence: Evidence, earlier: Sequence[str], language: str, entailment: Entailment | None
) -> Verdict:
    if unreadable := tuple(_unreadable(text, evidence, language, is_title=False)):
        return Verdict(unreadable)
    faults = list(_untrue(text, evidence, Phrase("its quote")))
    faults += [
        Phrase("repeats sentence {number}", number)
        for number, each in enumerate(earlier, start=1)
        if _repeats(text, each)
    ][:1]
    if faults:
        return Verdict(tuple(faults))
    own, best = coverage(text, evidence.passage), max(coverage(text, each) for each in evidence.nearby)
    if own < UNRELATED or (own < LOOSELY_RELATED and best > own + FAR_MORE):
        return Verdict((Phrase("is not supported by its quote"),))
    doubts: list[str] = [
        Phrase("names {name}, which is far from its quote", excerpt(name)) for name in distant_names(text, evidence)
    ]
    if speakers := wrong_speaker(text, evidence):
        doubts.append(
            Phrase("gives to {one} what its quote gives to {other}", excerpt(speakers[0]), excerpt(speakers[1]))
        )
    doubts += [*stance_doubts(text, evidence), *framing_doubts(text, evidence)]
    if clause := added_clause(text, evidence.article):
        doubts.append(Phrase("says “{clause}”, of which its article has next to nothing", excerpt(clause)))
    elif text != evidence.passage and is_weak(text, evidence.context, entailment):
        doubts.append(Phrase("is only weakly supported by its quote"))
    return Verdict(doubts=tuple(doubts))


def _of_title(title: str, evidence: Evidence, language: str) -> Verdict:
    if not title.strip():
        return Verdict((Phrase("is empty"),))
    if len(title) > LONGEST_TITLE:
        return Verdict((Phrase("is longer than {most} characters", LONGEST_TITLE),))
    source = Phrase("the topic's evidence")
    if faults := tuple(_unreadable(title, evidence, language, is_title=True)) or tuple(
        _untrue(title, evidence, source)
    ):
        return Verdict(faults)
    share = coverage(title, evidence.context)
    if share < UNRELATED:
        return Verdict((Phrase("is not supported by {source}", source),))
    weak = [Phrase("is only weakly supported by {source}", source)] if share < WEAK_TITLE else []
    return Verdict(doubts=(*weak, *framing_doubts(title, evidence)))


def _unreadable(text: str, evidence: Evidence, language: str, *, is_title: bool) -> Iterator[str]:
    """Faults that leave no sense in looking for others."""
    if found := list(leftovers(text, evidence.passage)):
        yield from found
    elif text not in evidence.passage and (fault := language_fault(text, language, evidence.context)):
        yield fault
    elif len(figures_in(text)) > MOST_FIGURES:
        yield Phrase("has more than {most} numbers", MOST_FIGURES)
    elif is_cut_short(text, is_title=is_title):
        yield Phrase("is cut short")


def _untrue(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    yield from link_faults(text, evidence, source)
    yield from quotation_faults(text, evidence, source)
    for check in (figure_faults, date_faults, name_faults, stance_faults, framing_faults):
        yield from check(without_links(text), evidence, source)


def _repeats(text: str, earlier: str) -> bool:
    own, theirs = set(terms(text)), set(terms(earlier))
    figures, their_figures = ({each.value for each in figures_in(one) if each.firm} for one in (text, earlier))
    if figures - their_figures:
        return False
    return bool(own) and len(own & theirs) >= (REPEATED - 0.2 * bool(figures)) * len(own)
