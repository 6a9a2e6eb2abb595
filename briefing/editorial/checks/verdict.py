"""Whether a topic that a model wrote says only what its sources say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from briefing.edition import Topic
from briefing.editorial.checks.amounts import date_faults, figure_faults
from briefing.editorial.checks.evidence import Evidence, evidence_for, pooled
from briefing.editorial.checks.figures import MOST_FIGURES, figures_in
from briefing.editorial.checks.folded import excerpt
from briefing.editorial.checks.form import is_cut_short, leftovers, link_faults, quotation_faults, without_links
from briefing.editorial.checks.language import language_fault
from briefing.editorial.checks.names import name_doubts, name_faults
from briefing.editorial.checks.stance import framing_doubts, stance_doubts, stance_faults
from briefing.editorial.checks.strength import Entailment, added_clause, coverage, is_entailed, is_weak
from briefing.editorial.checks.topic import citation_fault
from briefing.editorial.text import sentences, terms
from briefing.languages import will_do
from briefing.news import Article
from briefing.phrases import Phrase

LONGEST_SENTENCE = 600
LONGEST_TITLE = 200
LONGEST_QUOTE = 1200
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
        pool.append(evidence := evidence_for(sentence.quote, articles[sentence.url or ""]))
        earlier = [each.text[:LONGEST_SENTENCE] for each in topic.sentences[: number - 1]]
        verdict = _of_sentence(sentence.text, evidence, earlier, topic.language, entailment)
        faults += (Phrase("Sentence {number} {fault}.", number, fault) for fault in verdict.faults)
        doubts += (Phrase("Sentence {number} {fault}.", number, doubt) for doubt in verdict.doubts)
    cited = dict.fromkeys([*topic.quoted_urls, *topic.urls])
    headlines = [articles[url].title[: 2 * LONGEST_TITLE] for url in cited if url in articles and url in topic.urls]
    verdict = _of_title(topic.title, pooled(pool, headlines[:READ_HEADLINES]), topic.language)
    faults += (Phrase("The title {fault}.", fault) for fault in verdict.faults)
    doubts += (Phrase("The title {fault}.", doubt) for doubt in verdict.doubts)
    return Verdict(tuple(dict.fromkeys(faults)), tuple(doubts))


def why_not_entailed(topic: Topic, articles: Mapping[str, Article], entailment: Entailment) -> str | None:
    """None if the title and every sentence follow from their evidence. The topic must have passed the other checks."""
    if not all(will_do(language, "en") for language in (topic.language, topic.quoted_language or topic.language)):
        return Phrase("the entailment model reads only English")
    sourced = [(each, evidence_for(each.quote, articles[each.url])) for each in topic.sentences if each.url]
    claims = [(topic.title, pooled([its for _, its in sourced], headlines=()))]
    # Sentences that rest on one quote were joined, and a true one must not carry a false one.
    for sentence, its in sourced:
        claims += [(part, its) for part in sentences(sentence.text) if not sentence.edited]
    for claim, its in claims:
        if not is_entailed(claim, its.context, entailment):
            return Phrase("the entailment model does not find “{claim}” in its evidence", excerpt(claim))
    return None


def _too_long(text: str, quote: str) -> str | None:
    if len(text) > LONGEST_SENTENCE:
        return Phrase("is longer than {most} characters", LONGEST_SENTENCE)
    return Phrase("has a quote longer than {most} characters", LONGEST_QUOTE) if len(quote) > LONGEST_QUOTE else None


def _of_sentence(
    text: str, evidence: Evidence, earlier: Sequence[str], language: str, entailment: Entailment | None
) -> Verdict:
    faults = list(_faults(text, evidence, language, Phrase("its quote")))
    if repeated := [number for number, each in enumerate(earlier, start=1) if _repeats(text, each)]:
        faults.append(Phrase("repeats sentence {number}", repeated[0]))
    if faults:
        return Verdict(tuple(faults))
    own, best = coverage(text, evidence.passage), max(coverage(text, each) for each in evidence.nearby)
    if own < UNRELATED or (own < LOOSELY_RELATED and best > own + FAR_MORE):
        return Verdict((Phrase("is not supported by its quote"),))
    doubts = [doubt for check in (name_doubts, stance_doubts, framing_doubts) for doubt in check(text, evidence)]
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
    if faults := tuple(_faults(title, evidence, language, source, is_title=True)):
        return Verdict(faults)
    share = coverage(title, evidence.context)
    if share < UNRELATED:
        return Verdict((Phrase("is not supported by {source}", source),))
    weak = [Phrase("is only weakly supported by {source}", source)] if share < WEAK_TITLE else []
    return Verdict(doubts=(*weak, *framing_doubts(title, evidence)))


def _faults(text: str, evidence: Evidence, language: str, source: str, *, is_title: bool = False) -> Iterator[str]:
    """A text that cannot be read leaves no sense in asking whether it is true."""
    if found := list(leftovers(text, evidence.passage)):
        yield from found
    elif text not in evidence.passage and (fault := language_fault(text, language, evidence.context)):
        yield fault
    elif len(figures_in(text)) > MOST_FIGURES:
        yield Phrase("has more than {most} numbers", MOST_FIGURES)
    elif is_cut_short(text, is_title=is_title):
        yield Phrase("is cut short")
    else:
        yield from link_faults(text, evidence, source)
        yield from quotation_faults(text, evidence, source)
        for check in (figure_faults, date_faults, name_faults, stance_faults):
            yield from check(without_links(text), evidence, source)


def _repeats(text: str, earlier: str) -> bool:
    own, theirs = set(terms(text)), set(terms(earlier))
    figures, their_figures = ({each.value for each in figures_in(one) if each.firm} for one in (text, earlier))
    if figures - their_figures:
        return False
    return bool(own) and len(own & theirs) >= (REPEATED - 0.2 * bool(figures)) * len(own)
