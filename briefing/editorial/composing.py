"""A topic made of sentences quoted from an event's articles.

One report, the anchor, gives the headline, the lead and what follows from them. Reports that are close to it may then
add a fact. A topic stops short rather than take a sentence that strays.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from briefing.edition import Citation, Sentence, Topic
from briefing.editorial.anchoring import Anchor, Report, anchors_among, is_colourful, report_of
from briefing.editorial.headlines import headline_of
from briefing.editorial.memory import KnownEvent, Told
from briefing.editorial.profiles import dot, sample_of
from briefing.editorial.quotable import Quotable, has_quotation, length_of
from briefing.editorial.text import figures, is_unspaced, language_of, terms
from briefing.editorial.timing import is_background, is_of_another_day
from briefing.editorial.turns import turns_in
from briefing.news import Article, Event

READ_ARTICLES = 24
TRIED_ANCHORS = 4
MOST_SENTENCES = 4
ANCHOR_SENTENCES = 3
ENOUGH_WORDS = 85
SHORT_WORDS = 70
"""A topic that is shorter than this looks to other reports for more."""
LONGEST_WORDS = 50
ANCHOR_DEPTH = 5
OTHER_DEPTH = 3
"""How many sentences below the lead, or below the top of another report, still tell the news and not its setting."""
TIE = 0.18
"""The share of a sentence's terms that the topic must already have, unless it is the very next sentence."""
FEWEST_NEW_TERMS = 5
CLOSE = 0.35
"""The cosine between two reports' gists at which they tell the same part of a story."""
PHRASE_WORDS = 6
REPEATED_WORDS = 0.5
REPEATED_CHARACTER_PAIRS = 0.4
"""The share of a sentence's terms that, when already said, makes it the same fact again."""


def compose(event: Event, articles: Mapping[str, Article], known: KnownEvent | None = None) -> Topic:
    """A lead that says what happened, then sentences that each add something. `known` is what the event follows."""
    urls = tuple(sorted(event.urls))
    language, sample = _in_one_language(sample_of(urls, articles, READ_ARTICLES))
    reports = [report_of(article) for article in sample]
    told = Told([known] if known else [])
    drafts = [_Draft(anchor, reports, told) for anchor in anchors_among(reports, told)[:TRIED_ANCHORS]]
    best = max(drafts, key=_Draft.merit, default=None)
    headlines = [each.headline for each in ([best.anchor.report, *reports] if best else reports)]
    chosen = best.sentences if best else []
    return Topic(
        id=event.id,
        title=next(filter(None, headlines), ""),
        language=language,
        urls=urls,
        sources=tuple(
            Citation(url=url, title=headline_of(articles[url]), publisher=articles[url].publisher) for url in urls
        ),
        sentences=tuple(Sentence(text=each.text, quote=each.text, url=each.url) for each in chosen),
    )


def _in_one_language(articles: Sequence[Article]) -> tuple[str, list[Article]]:
    """The language that most of the articles are in, and those articles."""
    languages = [language_of(article.text) for article in articles]
    votes = Counter(languages)
    language = max(sorted(votes), key=lambda each: (each != "und", votes[each]))
    return language, [article for article, its in zip(articles, languages, strict=True) if its == language]


class _Draft:
    """Sentences in reading order. Each is admitted by what stands before it, so none is moved afterwards."""

    def __init__(self, anchor: Anchor, reports: Sequence[Report], told: Told) -> None:
        self.anchor = anchor
        self.sentences = [anchor.lead]
        self._told = told
        self._headline = frozenset(terms(anchor.report.headline))
        self._read_on(ANCHOR_SENTENCES)
        close = [each for each in reports if each is not anchor.report and self._is_close(each)]
        while self._has_room(MOST_SENTENCES, SHORT_WORDS) and (additions := list(self._additions(close))):
            self.sentences.append(max(additions, key=lambda entry: entry[0])[1])
        if self.sentences[-1].url == anchor.lead.url and self._has_room(MOST_SENTENCES, SHORT_WORDS):
            self._read_on(MOST_SENTENCES)

    def merit(self) -> float:
        """A fine lead that nothing can follow makes a poor topic."""
        return self.anchor.merit * {1: 0.3, 2: 0.75}.get(len(self.sentences), 1.0)

    def _read_on(self, most: int) -> None:
        """The anchor's next sentences, in its writer's order."""
        report, lead = self.anchor.report, self.anchor.lead
        for each in report.sentences:
            near = self.sentences[-1].place < each.place <= lead.place + ANCHOR_DEPTH
            tied = self._is_next(each) or self._is_on_the_lead(each, report)
            if near and tied and self._has_room(most, ENOUGH_WORDS) and self._fits(each):
                self.sentences.append(each)

    def _additions(self, close: Sequence[Report]) -> Iterator[tuple[float, Quotable]]:
        """Each sentence of another report that could come next, with its merit."""
        said = self._said()
        for report in close:
            for each in report.sentences:
                new = each.terms - said
                # Another report's first sentence is the lead in other words.
                near = 0 < each.place <= OTHER_DEPTH
                if near and len(new) >= FEWEST_NEW_TERMS and self._is_on_the_lead(each, report) and self._fits(each):
                    news = len(new) / len(each.terms) + 0.3 * bool(figures(each.text) - said)
                    yield dot(report.gist, self.anchor.report.gist) * news / (1 + 0.3 * each.place), each

    def _is_close(self, report: Report) -> bool:
        if dot(report.gist, self.anchor.report.gist) < CLOSE or not report.sentences:
            return False
        return not is_of_another_day(report.sentences[0].text, self.anchor.lead.text)

    def _has_room(self, most: int, words: int) -> bool:
        return len(self.sentences) < most and sum(length_of(each.text) for each in self.sentences) < words

    def _is_next(self, sentence: Quotable) -> bool:
        last = self.sentences[-1]
        return (sentence.url, sentence.after) == (last.url, last.text)

    def _fits(self, sentence: Quotable) -> bool:
        """Whether a reader of the draft so far would understand it, and learn from it."""
        nothing_skipped = self._is_next(sentence) and sentence.place == len(self.sentences)
        return (
            (self._is_next(sentence) or not sentence.leans_back)
            and (nothing_skipped or sentence.presumes <= self._said() | self._headline)
            and length_of(sentence.text) <= LONGEST_WORDS
            and not self._told.has_sentence(sentence.text)
            and not any(_repeats(sentence, other) for other in self.sentences)
        )

    def _is_on_the_lead(self, sentence: Quotable, report: Report) -> bool:
        """Whether, away from its neighbours, it would still be read as part of the lead's news."""
        return (
            bool(sentence.terms & self._headline & self.anchor.lead.terms or not self._headline)
            and len(sentence.terms & (self._headline | self._said())) >= TIE * len(sentence.terms)
            and not has_quotation(sentence.text)
            and not is_colourful(sentence.text)
            and not is_background(sentence.text, report.article)
            and not is_of_another_day(sentence.text, self.anchor.lead.text)
        )

    def _said(self) -> frozenset[str]:
        return frozenset().union(*(each.terms for each in self.sentences))


def _repeats(sentence: Quotable, other: Quotable) -> bool:
    limit = REPEATED_CHARACTER_PAIRS if is_unspaced(sentence.text) else REPEATED_WORDS
    shared = len(sentence.terms & other.terms)
    # A writer seldom says a thing twice, whereas two writers nearly always do.
    if sentence.url == other.url:
        return shared >= limit * max(len(sentence.terms), len(other.terms)) or shared >= 0.7 * len(sentence.terms)
    # Two counts of the same thing, such as the dead, were made at different hours and would contradict each other.
    recounts = figures(sentence.text) and figures(other.text) and turns_in(sentence.text) & turns_in(other.text)
    return (
        bool(recounts)
        or shared >= 0.8 * limit * min(len(sentence.terms), len(other.terms))
        or bool(figures(sentence.text) & figures(other.text))
        or bool(_phrases(sentence.text) & _phrases(other.text))
    )


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Runs of words too long to recur by chance. Names, which do recur, are passed over."""
    words = [word for word in text.split() if word.islower()]
    return {tuple(words[at : at + PHRASE_WORDS]) for at in range(len(words) - PHRASE_WORDS + 1)}
