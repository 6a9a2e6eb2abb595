"""Whether a topic may be published, whoever wrote it."""

from collections.abc import Mapping

from briefing.edition import Sentence, Topic
from briefing.news import Article
from briefing.phrases import Phrase


def faults(topic: Topic, articles: Mapping[str, Article]) -> list[str]:
    """Each reason why the topic may not be published, in words for its editor."""
    found: list[str] = []
    if not topic.title.strip():
        found.append(Phrase("The topic has no title."))
    if not topic.sentences:
        found.append(Phrase("The topic has no sentences."))
    for number, sentence in enumerate(topic.sentences, start=1):
        is_the_editors_own = sentence.edited and sentence.url is None
        if not is_the_editors_own and (fault := citation_fault(sentence, topic, articles)):
            found.append(Phrase("Sentence {number} {fault}.", number, fault))
    return found


def citation_fault(sentence: Sentence, topic: Topic, articles: Mapping[str, Article]) -> str | None:
    if sentence.url not in topic.urls:
        return Phrase("cites {url}, which is not one of the topic's articles", sentence.url)
    if sentence.url not in articles:
        return Phrase("cites {url}, whose text is not stored", sentence.url)
    if not sentence.quote.strip():
        return Phrase("has no quote")
    if sentence.quote not in articles[sentence.url].text:
        return Phrase("has a quote that does not occur in {url}", sentence.url)
    if not sentence.text.strip():
        return Phrase("has no text")
    return None
