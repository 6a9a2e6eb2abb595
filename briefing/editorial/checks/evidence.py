"""How far from its quote a sentence's evidence reaches."""

from collections.abc import Sequence
from dataclasses import dataclass

from briefing.editorial.text import sentences
from briefing.news import Article

_WINDOW = 1500
SENTENCES_BEFORE = 3


@dataclass(frozen=True)
class Evidence:
    quote: str
    passage: str
    """The whole sentences that the quote lies in, so that a quote cannot stop short of a "not"."""
    nearby: tuple[str, ...]
    """What the passage takes as read: the headline, the lead, the sentences before it and the one after."""
    article: str

    @property
    def context(self) -> str:
        return "\n".join([*self.nearby, self.passage])


def evidence_for(quote: str, article: Article) -> Evidence:
    """The quote must occur in the article."""
    at = article.text.index(quote)
    offset = max(0, at - _WINDOW)
    window = article.text[offset : at + len(quote) + _WINDOW]
    start, end = at - offset, at - offset + len(quote)
    before, after, place = [], [], 0
    for sentence in sentences(window):
        first = window.index(sentence, place)
        place = first + len(sentence)
        if place <= start:
            before.append(sentence)
        elif first >= end:
            after.append(sentence)
        else:
            start, end = min(start, first), max(end, place)
    lead = sentences(article.text[: min(at, _WINDOW)])[:1] if before else []
    nearby = dict.fromkeys([article.title, *lead, *before[-SENTENCES_BEFORE:], *after[:1]])
    return Evidence(quote, window[start:end], tuple(nearby), f"{article.title}\n{article.publisher}\n{article.text}")


def pooled(evidence: Sequence[Evidence], headlines: Sequence[str]) -> Evidence:
    """What a title may draw on."""
    passage = "\n".join(dict.fromkeys([*(each.passage for each in evidence), *headlines]))
    nearby = tuple(dict.fromkeys(sentence for each in evidence for sentence in each.nearby))
    return Evidence(passage, passage, nearby, "\n".join([passage, *dict.fromkeys(each.article for each in evidence)]))
