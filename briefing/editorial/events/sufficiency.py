"""Whether an event has enough evidence to be a topic, and where more might be found."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from briefing.editorial.events.independence import independent_reports
from briefing.editorial.events.kinds import is_news
from briefing.editorial.text import terms
from briefing.editorial.text.profiles import OPENING_CHARACTERS, body_of, dot, sharpened, unit
from briefing.editorial.topics.headlines import headline_of
from briefing.news import Article, Event, Item, LeftOut, Selection
from briefing.phrases import Phrase, count
from briefing.run.loops import Lead, Shortfall
from briefing.sources.identity import host_of

LOOK_BACK = timedelta(days=7)
SAME_NEWS = timedelta(hours=24)
LIKE_HEADLINES = 0.2
"""Low, because what is fetched on the strength of it counts only if its full text is then grouped with the event."""
FOUND_FOR_A_LEAD = 4


def full_reports(event: Event, articles: Mapping[str, Article]) -> int:
    full = [url for url in event.urls if articles[url].basis != "summary"]
    return independent_reports(full, articles) if len(full) > 1 else len(full)


def without_strays(selection: Selection, own: Collection[str]) -> Selection:
    """What was looked for as evidence of one event must not become a topic of its own."""

    def is_stray(event: Event) -> bool:
        return not any(url in own for url in event.urls)

    reason = Phrase(
        "It was read only as possible evidence for another event, and turned out to be about something else."
    )
    # A near miss has a remedy, and a model may seat it.
    left_out = tuple(
        LeftOut(event=each.event, reason=reason) if each.remedy and is_stray(each.event) else each
        for each in selection.left_out
    )
    strays = {event.id: reason for event in selection.kept if is_stray(event)}
    return _leaving_out(Selection(kept=selection.kept, left_out=left_out), strays)


def with_enough_evidence(selection: Selection, articles: Mapping[str, Article], needed: int) -> Selection:
    reasons = {}
    for event in selection.kept:
        if (had := full_reports(event, articles)) < needed:
            how_much = (
                Phrase("it has {reports} in full", count(had, "independent report"))
                if had
                else Phrase("only summaries could be read")
            )
            reasons[event.id] = Phrase(
                "Too little evidence: {how_much}, and `evidence.articles` is {needed}.", how_much, needed
            )
    return _leaving_out(selection, reasons)


def worth_more_evidence(
    ranked: Sequence[Event], enough: Collection[str], articles: Mapping[str, Article], topics: int
) -> list[Event]:
    """The events short of evidence that would fill an empty place, or are more widely reported than a topic."""
    eligible = [event for event in ranked if not event.doubt and is_news(event.urls, articles)]
    seated = [event for event in eligible if event.id in enough][:topics]
    short = [event for event in eligible if event.id not in enough][:topics]
    empty_places = topics - len(seated)
    weakest = min((independent_reports(event.urls, articles) for event in seated), default=0)
    wider = [event for event in short[empty_places:] if independent_reports(event.urls, articles) > weakest]
    return short[:empty_places] + wider


def next_leads(
    short: Sequence[Event], articles: Mapping[str, Article], tried: Sequence[Lead], *, can_search: bool
) -> tuple[list[Lead], Shortfall]:
    """For each event, the next way that has not been tried: the policy's own sources, then each page of a search."""
    lap = max((lead.lap for lead in tried), default=0)
    leads = []
    for event in short:
        tries = sum(not set(lead.urls).isdisjoint(event.urls) for lead in tried)
        best = max((articles[url] for url in event.urls), key=lambda article: len(article.text))
        if tries == 0 or can_search:
            lead = Lead(
                headline=headline_of(best),
                opening=body_of(best)[:OPENING_CHARACTERS],
                urls=event.urls,
                published=best.published,
                full_reports=full_reports(event, articles),
                lap=lap + 1,
                search_page=tries,
            )
            leads.append(lead)
    last = [lead for lead in tried if lead.lap == lap]
    stuck = [(set(event.urls), full_reports(event, articles)) for event in short]
    idle = sum(any(urls & set(lead.urls) and had <= lead.full_reports for urls, had in stuck) for lead in last)
    another_way = any(lead.search_page <= 1 for lead in leads)
    detail = Phrase("{events} short of evidence", count(len(short), "event"))
    gain = None if another_way or not last else 1 - idle / len(last)
    return leads, Shortfall(detail=detail, can_try=bool(leads), gain=gain)


def other_reports(leads: Sequence[Lead], items: Iterable[Item], until: datetime) -> list[Item]:
    """Recent items from other hosts whose headline and summary are most like each lead's. `until` ends the day."""
    recent = [item for item in items if not item.published or until - LOOK_BACK <= item.published < until]
    texts = [(lead.headline, lead.opening) for lead in leads] + [(item.title, item.summary) for item in recent]
    profiles = sharpened([_profile(*each) for each in texts])
    found = []
    for lead, own in zip(leads, profiles, strict=False):
        hosts = set(map(host_of, lead.urls))
        scored = [(dot(own, its), item) for item, its in zip(recent, profiles[len(leads) :], strict=True)]
        like = [pair for pair in scored if pair[0] >= LIKE_HEADLINES and host_of(pair[1].url) not in hosts]
        if not lead.full_reports:
            # It would be all that the topic is told from, and an older report tells of an earlier stage.
            since = (lead.published or until - SAME_NEWS) - SAME_NEWS
            like = [(score, item) for score, item in like if not item.published or item.published >= since]
        found += [item for _, item in sorted(like, key=lambda pair: (-pair[0], pair[1].url))[:FOUND_FOR_A_LEAD]]
    return found


def _profile(headline: str, opening: str) -> dict[str, float]:
    return unit(dict.fromkeys(terms(opening[:OPENING_CHARACTERS]), 1.0) | dict.fromkeys(terms(headline), 2.0))


def _leaving_out(selection: Selection, reasons: Mapping[str, str]) -> Selection:
    out = tuple(LeftOut(event=event, reason=reasons[event.id]) for event in selection.kept if event.id in reasons)
    kept = tuple(event for event in selection.kept if event.id not in reasons)
    return Selection(kept=kept, left_out=out + selection.left_out)
