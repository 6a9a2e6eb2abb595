"""Whether an entailment model has passed all that a language model wrote, so that no person need read it."""

from collections.abc import Mapping

from briefing.edition import Topic
from briefing.editorial.checks.evidence import evidence_for, pooled
from briefing.editorial.checks.folded import excerpt
from briefing.editorial.checks.strength import Entailment, is_entailed
from briefing.editorial.text import sentences
from briefing.languages import will_do
from briefing.news import Article
from briefing.phrases import Phrase


def why_not_entailed(topic: Topic, articles: Mapping[str, Article], entailment: Entailment) -> str | None:
    """None if the title and every sentence follow from their evidence. The topic must have passed the other checks."""
    if not all(will_do(language, "en") for language in (topic.language, topic.quoted_language or topic.language)):
        return Phrase("the entailment model reads only English")
    evidence = [evidence_for(each.quote, articles[each.url]) for each in topic.sentences]
    claims = [(topic.title, pooled(evidence, headlines=()))]
    # Sentences that rest on one quote were joined, and a true one must not carry a false one.
    for sentence, its in zip(topic.sentences, evidence, strict=True):
        claims += [(part, its) for part in sentences(sentence.text) if not sentence.edited]
    for claim, its in claims:
        if not is_entailed(claim, its.context, entailment):
            return Phrase("the entailment model does not find “{claim}” in its evidence", excerpt(claim))
    return None
