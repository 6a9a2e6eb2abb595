"""Topics that a model might write, over invented articles."""

from briefing.edition import Sentence, Topic
from briefing.editorial.checks import verify
from briefing.editorial.text import is_unspaced, language_of
from briefing.news import Article
from tests.briefing.editorial.reports import NOON

URL = "https://courier.example/story"


def article(text, title="", url=URL, publisher="Courier"):
    return Article(url=url, title=title, publisher=publisher, text=text, fetched_at=NOON)


def topic(*said, title, language="en", urls=(URL,)):
    sentences = tuple(Sentence(text=text, quote=quote, url=urls[0]) for text, quote in said)
    return Topic(id="event", title=title, language=language, urls=urls, sources=(), sentences=sentences)


def judged(text, quote, before="", after="", language=None, entailment=None):
    """The verdict on one sentence, under a title that is beyond reproach."""
    is_chinese = is_unspaced(quote)
    title = "地方消息" if is_chinese else "Local news"
    written = topic((text, quote), title=title, language=language or (language_of(quote) if is_chinese else "en"))
    return verify(written, {URL: article(f"{before}{quote}{after}", title)}, entailment)
