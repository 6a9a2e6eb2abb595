"""The gate: whether an event is on the domain's subject, and whether the editor's rules let it in."""

from collections import Counter
from collections.abc import Mapping, Sequence

from briefing.editorial.subject.filters import Filter
from briefing.editorial.subject.line import read_line
from briefing.editorial.subject.relevance import Fit, Scorer
from briefing.editorial.text.meaning import Embed
from briefing.editorial.text.profiles import sample_of
from briefing.news import (
    ON_SUBJECT,
    PLAINLY_ON_SUBJECT,
    Article,
    Event,
    Example,
    LeftOut,
    Selection,
    event_id,
    remedy_by_example,
)
from briefing.phrases import Phrase, joined

NEAR_SUBJECT = 0.25
NEAR_MISSES = 5
_TITLE_SHOWN = 80


def gate(
    events: Sequence[Event],
    articles: Mapping[str, Article],
    about: str | None,
    *,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    examples: Sequence[Example] = (),
    embed: Embed | None = None,
) -> Selection:
    """Keeps the events on the subject, with `relevance` and `why_relevant` set, and without their excluded articles.

    Examples are a subject by themselves. With no subject and no `include`, all else is kept.
    """
    allowed = _without(Filter(exclude), events, articles)
    line, included = read_line(about or ""), Filter(include)
    if not allowed.kept or not (line.wanted or line.exceptions or examples or included):
        return allowed
    has_subject = bool(line.wanted or examples)
    scorer = Scorer(allowed.kept, articles, embed if has_subject or line.exceptions else None)
    kept: list[Event] = []
    refused: dict[int, Event] = {}
    misses: dict[int, Fit] = {}
    for at, (event, fit, exception) in enumerate(
        zip(allowed.kept, scorer.fits(line, examples), scorer.exceptions(line), strict=True)
    ):
        relevance, why = fit.relevance, ""
        if rule := _including(included, event, articles):
            relevance, why = max(relevance, PLAINLY_ON_SUBJECT), Phrase("Included by the rule “{rule}”.", rule)
        elif exception:
            relevance, why = 0.0, Phrase("`about` makes an exception of “{exception}”.", exception)
        elif fit.kin and relevance < PLAINLY_ON_SUBJECT:
            relevance, why = PLAINLY_ON_SUBJECT, Phrase("It is close to the example “{title}”.", _title_of(fit.kin))
        elif has_subject:
            why = _verdict(fit, has_meaning=embed is not None)
            if relevance < ON_SUBJECT and (relevance >= NEAR_SUBJECT or not (fit.line.is_readable or embed)):
                misses[at] = fit
        elif included:
            relevance, why = 0.0, Phrase("No `include` rule matches it, and `about` names no subject.")
        rated = event.model_copy(update={"relevance": round(relevance, 4), "why_relevant": why})
        if relevance >= ON_SUBJECT:
            kept.append(rated)
        else:
            refused[at] = rated
    nearest = sorted(misses, key=lambda at: (-misses[at].relevance, refused[at].id))[:NEAR_MISSES]
    remedies = {at: _remedy(refused[at], misses[at], scorer.own_words(at), embed is not None) for at in nearest}
    left_out = [
        LeftOut(event=event, reason=event.why_relevant, remedy=remedies.get(at, "")) for at, event in refused.items()
    ]
    return Selection(kept=tuple(kept), left_out=(*allowed.left_out, *left_out))


def _verdict(fit: Fit, has_meaning: bool) -> str:
    grounds = joined(
        "; ",
        [
            Phrase("it says {words}", _quoted(fit.line.words)) if fit.line.words else None,
            Phrase("it is close to `about` in meaning") if fit.line.is_close else None,
            Phrase("it is like the examples") if fit.is_like_examples else None,
        ],
    )
    if fit.relevance >= ON_SUBJECT:
        grounds = grounds or Phrase("it is like other events that are")
        return Phrase("On the subject, with a relevance of {relevance:.2f}: {grounds}.", fit.relevance, grounds)
    if not fit.line.is_readable and not has_meaning:
        return Phrase("Not shown to be on the subject: `about` is in another language, and only words were compared.")
    # Rounded up, a narrow miss would read as enough.
    shown = min(fit.relevance, ON_SUBJECT - 0.01)
    verdict = Phrase("Off the subject: its relevance is {relevance:.2f}, and {least:.2f} is needed.", shown, ON_SUBJECT)
    if grounds and fit.relevance >= NEAR_SUBJECT:
        return Phrase("{verdict} In its favour, {grounds}.", verdict, grounds)
    return verdict


def _remedy(event: Event, fit: Fit, own_words: Sequence[str], has_meaning: bool) -> str:
    if not fit.line.is_readable and not has_meaning:
        return Phrase("Write `about` in its language too, or set `local_models.embeddings` to compare meaning.")
    words = [word for word in own_words if word not in fit.line.words and not word.isdigit()]
    return joined(
        " ",
        [
            remedy_by_example(event),
            Phrase("Or add a word of its own to `include`: {words}.", _quoted(words)) if words else None,
            None if has_meaning else Phrase("Setting `local_models.embeddings` finds the subject in other words."),
        ],
    )


def _quoted(words: Sequence[str]) -> str:
    return joined(", ", [Phrase("“{word}”", word) for word in words])


def _title_of(example: Example) -> str:
    return example.title or example.text[:_TITLE_SHOWN]


def _without(excluded: Filter, events: Sequence[Event], articles: Mapping[str, Article]) -> Selection:
    """An excluded article leaves its event. Words that most of the articles lead with are the event's own."""
    if not excluded:
        return Selection(kept=tuple(events))
    kept, left_out = [], []
    for event in events:
        rule_of = {url: excluded.for_origin(articles[url]) for url in event.urls}
        worded = {url: excluded.for_words(articles[url]) for url, rule in rule_of.items() if not rule}
        usual = Counter(filter(None, worded.values()))
        whole = max(usual, key=usual.__getitem__) if 2 * usual.total() > len(worded) else None
        parts: dict[str | None, list[str]] = {}
        for url in event.urls:
            parts.setdefault(rule_of[url] or whole or worded[url], []).append(url)
        for rule, urls in parts.items():
            if rule:
                part = event if len(parts) == 1 else Event(id=event_id(urls), urls=tuple(urls))
                left_out.append(LeftOut(event=part, reason=Phrase("Excluded by the rule “{rule}”.", rule)))
            else:
                kept.append(event.model_copy(update={"urls": tuple(urls)}))
    return Selection(kept=tuple(kept), left_out=tuple(left_out))


def _including(included: Filter, event: Event, articles: Mapping[str, Article]) -> str | None:
    if not included:
        return None
    if rule := next(filter(None, (included.for_origin(articles[url]) for url in event.urls)), None):
        return rule
    rules = [included.for_words(article) for article in sample_of(event.urls, articles)]
    return next(filter(None, rules)) if 2 * rules.count(None) <= len(rules) else None
