"""Why an article is in a run's draft or is not, from what the run's nodes left behind."""

from collections.abc import Sequence
from typing import Literal

from briefing.news import Article, Item
from briefing.phrases import count
from briefing.record import Record
from briefing.run import state as slots
from briefing.run.state import Candidate, RunState
from briefing.sources.identity import identity_keys, page_of, url_key
from briefing.sources.window import earliest, in_window, period
from store import memory, values
from store.database import Transaction
from store.memory.sources import recall_source
from store.reports.runs import left_out_by_slot
from store.runs import Run, checkpoints

Stage = Literal["unread", "dropped", "considered", "unseen", "fetch", "text", "repeat", "subject", "rank", "topic"]

_STAGES: dict[str, Stage] = {
    slots.NEW_EVENTS.name: "repeat",
    slots.ON_SUBJECT.name: "subject",
    slots.RANKED_EVENTS.name: "rank",
}
_TO_ADD = "`revise --add-url` adds it."


class Explanation(Record):
    url: str
    included: bool
    stage: Stage
    reason: str


def explain(tx: Transaction, run: Run, url: str) -> Explanation:
    """`url` is canonical, but may have a fragment. The answer is for the run's newest checkpoint."""
    stage, reason = _trace(tx, run, checkpoints.newest_state(tx, run.id), url)
    return Explanation(url=url, included=stage == "topic", stage=stage, reason=reason)


def _trace(tx: Transaction, run: Run, state: RunState, url: str) -> tuple[Stage, str]:
    if not {url, page_of(url)}.isdisjoint(run.inputs.reading.dropped):
        return "dropped", "An editor dropped it."
    if (candidates := values.load_slot_if_written(tx, state, slots.CANDIDATES)) is None:
        return _not_yet(run)
    if not (found := _known_as(url, candidates)):
        return _not_a_candidate(tx, run, state, url)
    if len(found) == 1:
        stage, reason = _of_candidate(tx, run, state, found[0])
        is_another = page_of(taken_for := found[0].item.url) != page_of(url)
        return stage, f"{reason} It is taken to be the article at {taken_for}" if is_another else reason
    traces = [_of_candidate(tx, run, state, each) for each in found]
    stage, reason = next((trace for trace in traces if trace[0] == "topic"), traces[0])
    return stage, f"{reason} The page has {len(found)} stories: {', '.join(each.item.url for each in found[:10])}"


def _not_yet(run: Run) -> tuple[Stage, str]:
    return "unread", f"The run did not get that far. It is {run.status}."


def _known_as(url: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidate with that address, or else all that have a place on that page or were listed under it."""
    key, page_key = url_key(url), url_key(page_of(url))
    found = [each for each in candidates if key in each.keys]
    found = found or [each for each in candidates if page_key in each.keys]
    return found or [each for each in candidates if url in (page_of(each.item.url), *each.item.aliases)]


def _not_a_candidate(tx: Transaction, run: Run, state: RunState, url: str) -> tuple[Stage, str]:
    horizon = values.load_slot(tx, state, slots.HORIZON)
    if memory.considered_elsewhere(tx, run.edition, [url_key(url)], horizon.now):
        return "considered", "Another published edition has considered it."
    if _known_as(url, values.load_slot(tx, state, slots.DISCOVERED)):
        return "considered", "It leads to an article that was dropped, or that another edition has considered."
    sources = values.load_slot(tx, state, slots.SOURCES)
    copies = (recall_source(tx, run.edition.domain, source.url)[1] for source in sources)
    listed = [item for copy in copies if copy for item in copy.known_items]
    entries = [Candidate(item=item, keys=identity_keys(item)) for item in listed if _may_be(item, url)]
    if not (found := _known_as(url, entries)):
        return "unseen", f"No source lists it. {_TO_ADD}"
    item = found[0].item
    if memory.considered_elsewhere(tx, run.edition, [*found[0].keys, *map(url_key, item.aliases)], horizon.now):
        return "considered", "Another published edition has considered it, under another address."
    policy, day = values.load_slot(tx, state, slots.POLICY), run.edition.day
    if item.published and not in_window([item], policy, day, horizon.last_published, horizon.now):
        start, (_, end) = earliest(policy, day, horizon.last_published), period(policy, day, horizon.last_published)
        window = f"{start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M} UTC"
        return (
            "unseen",
            f"Its date, {item.published:%Y-%m-%d %H:%M}, is outside the edition's window, {window}. {_TO_ADD}",
        )
    return "unseen", f"{item.source} lists it, but this run's read of that source did not find it. {_TO_ADD}"


def _may_be(item: Item, url: str) -> bool:
    return page_of(item.url) == page_of(url) or url in item.aliases


def _of_candidate(tx: Transaction, run: Run, state: RunState, candidate: Candidate) -> tuple[Stage, str]:
    url, not_yet = candidate.item.url, _not_yet(run)
    if carried := (values.load_slot_if_written(tx, state, slots.BACKLOG) or {}).get(url):
        age = f"It comes from the backlog, and is {count((run.edition.day - carried.since).days, 'day')} old."
        again = (values.load_slot_if_written(tx, state, slots.RECHECKED) or {}).get(url)
        if again and not again.article:
            return "fetch", f"{age} {again.remark}"
        stage, reason = _among_events(tx, state, url) or not_yet
        return stage, f"{reason} {age}"
    if candidate.too_old:
        dated = f"its page is dated {candidate.item.published:%Y-%m-%d}"
        return "unseen", f"Its source gave no date, and {dated}, before the edition's window. {_TO_ADD}"
    if candidate.failure and not candidate.has_stand_in:
        return "fetch", f"Its page could not be fetched: {candidate.failure.detail}"
    if (evidence := values.load_slot_if_written(tx, state, slots.EVIDENCE)) is None:
        return not_yet
    if url not in evidence:
        if candidate.failure:
            return "fetch", f"Its page could not be fetched: {candidate.failure.detail}"
        why = (values.load_slot_if_written(tx, state, slots.UNREAD) or {}).get(url)
        return "text", f"No article could be read from its page{f': {why}' if why else ''}."
    stage, reason = _among_events(tx, state, url) or not_yet
    article = values.load(tx, evidence[url], Article)
    if article.basis == "summary":
        return "topic" if stage == "topic" else "text", f"Only its summary could be read: {article.obstacle}. {reason}"
    if article.obstacle:
        reason += f" Its text is the feed's: {article.obstacle}."
    if article.doubtful:
        reason += " Its page bears out little of its headline, so it may not be the article."
    return stage, reason


def _among_events(tx: Transaction, state: RunState, url: str) -> tuple[Stage, str] | None:
    for slot, each in left_out_by_slot(tx, state):
        if url in each.event.urls:
            return _STAGES[slot.name], f"Its event, {each.event.id}, was left out. {each.reason} {each.remedy}".rstrip()
    briefing = values.load_slot_if_written(tx, state, slots.BRIEFING)
    for number, topic in enumerate(briefing.topics if briefing else (), 1):
        if url in topic.urls:
            quoted = sum(sentence.url == url for sentence in topic.sentences)
            share = f"{quoted} of its {count(len(topic.sentences), 'sentence')}"
            event = next(each for each in values.load_slot(tx, state, slots.RANKED_EVENTS).kept if url in each.urls)
            told = f"It is a source of topic {number}, “{topic.title}”, and the evidence for {share}."
            return "topic", " ".join(filter(None, (told, event.why_relevant, event.why_scored, event.advice)))
    return None
