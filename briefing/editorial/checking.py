"""Whether a topic may be published, whoever wrote it."""

from collections.abc import Mapping

from briefing.edition import Sentence, Topic
from briefing.news import Article


def faults(topic: Topic, articles: Mapping[str, Article]) -> list[str]:
    """Each reason why the topic may not be published, in words for its editor."""
    found = []
    if not topic.title.strip():
        found.append("The topic has no title.")
    if not topic.sentences:
        found.append("The topic has no sentences.")
    for number, sentence in enumerate(topic.sentences, start=1):
        if fault := citation_fault(sentence, topic, articles):
            found.append(f"Sentence {number} {fault}.")
    return found


def citation_fault(sentence: Sentence, topic: Topic, articles: Mapping[str, Article]) -> str | None:
    if sentence.url not in topic.urls:
        return f"cites {sentence.url}, which is not one of the topic's articles"
    if sentence.url not in articles:
        return f"cites {sentence.url}, whose text is not stored"
    if not sentence.quote.strip():
        return "has no quote"
    if sentence.quote not in articles[sentence.url].text:
        return f"has a quote that does not occur in {sentence.url}"
    if not sentence.text.strip():
        return "has no text"
    return None
