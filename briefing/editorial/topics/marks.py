"""What keeps a quotation honest out of its page: where it skips text, and on what day it was written."""

import datetime
from collections.abc import Iterator, Mapping
from itertools import pairwise

from briefing.edition import Sentence, Topic
from briefing.editorial.text.days import relative_day
from briefing.editorial.text.prose import letters_of
from briefing.news import Article
from briefing.phrases import Phrase


def with_marks(topic: Topic, articles: Mapping[str, Article], zone: datetime.tzinfo) -> Topic:
    """For a topic that has the editor's changes, since dropping a sentence makes a skip."""
    sources = []
    for source in topic.sources:
        article = articles[source.url]
        date = article.published.astimezone(zone).date() if article.published else article.carried_since
        sources.append(source.model_copy(update={"date": date}))
    sentences = [*topic.sentences[:1]]
    for before, sentence in pairwise(topic.sentences):
        is_one_quotation = before.url == sentence.url and not (topic.written_by or before.edited or sentence.edited)
        after_skip = is_one_quotation and not _follows(sentence, before, articles[sentence.url or ""].text)
        sentences.append(sentence.model_copy(update={"after_skip": after_skip}))
    return topic.model_copy(update={"sources": tuple(sources), "sentences": tuple(sentences)})


def _follows(sentence: Sentence, before: Sentence, text: str) -> bool:
    """Anywhere in the text, since a page may give its lead twice. A line of […] stands for text that was left out."""
    return any(letters_of(before.quote + sentence.quote) in letters_of(part) for part in text.split("\n[…]\n"))


def stale_days(topic: Topic, day: datetime.date) -> Iterator[str]:
    """A warning for each word such as "today" that was written on another day than the edition's."""
    dates = {source.url: source.date for source in topic.sources}
    headlines = [source.url for source in topic.sources if topic.title in source.title]
    lines = [(topic.title, url) for url in headlines[:1]]
    lines += [(each.text, each.url) for each in topic.sentences if each.url and not each.edited]
    for word, date in dict.fromkeys((relative_day(text), dates.get(url)) for text, url in lines):
        if word and date and date != day:
            yield Phrase("“{title}” says “{word}”, which was written on {date}", topic.title, word, date.isoformat())
