"""Why an article is in a run's draft or is not, from what the run's nodes left behind."""

from typing import Literal

from briefing.news import Article
from briefing.phrases import count
from briefing.record import Record
from briefing.run import state as slots
from briefing.run.state import RunState
from briefing.sources.identity import url_key
from store import memory, values
from store.database import Transaction
from store.reports.runs import left_out_by_slot
from store.runs import Run, checkpoints

Stage = Literal["unread", "dropped", "considered", "unseen", "fetch", "text", "repeat", "subject", "rank", "topic"]

_STAGES: dict[str, Stage] = {
    slots.NEW_EVENTS.name: "repeat",
    slots.ON_SUBJECT.name: "subject",
    slots.RANKED_EVENTS.name: "rank",
}


class Explanation(Record):
    url: str
    included: bool
    stage: Stage
    reason: str


def explain(tx: Transaction, run: Run, url: str) -> Explanation:
    """`url` is canonical. The answer is for the run's newest checkpoint."""
    stage, reason = _trace(tx, run, checkpoints.newest_state(tx, run.id), url)
    return Explanation(url=url, included=stage == "topic", stage=stage, reason=reason)


def _trace(tx: Transaction, run: Run, state: RunState, url: str) -> tuple[Stage, str]:
    not_yet: tuple[Stage, str] = "unread", f"The run did not get that far. It is {run.status}."
    if url in run.inputs.reading.dropped:
        return "dropped", "An editor dropped it."
    if (candidates := values.load_slot_if_written(tx, state, slots.CANDIDATES)) is None:
        return not_yet
    key = url_key(url)
    if not (candidate := next((each for each in candidates if key in each.keys), None)):
        if memory.considered_elsewhere(tx, run.edition, [key], values.load_slot(tx, state, slots.HORIZON).now):
            return "considered", "Another published edition has considered it."
        if any(key in each.keys for each in values.load_slot(tx, state, slots.DISCOVERED)):
            return "considered", "It leads to an article that was dropped, or that another edition has considered."
        return "unseen", "No feed had it within the edition's window. `revise --add-url` adds it."
    if candidate.page is None and not candidate.has_stand_in:
        return "fetch", f"Its page could not be fetched: {candidate.failure and candidate.failure.detail}"
    if (evidence := values.load_slot_if_written(tx, state, slots.EVIDENCE)) is None:
        return not_yet
    if candidate.item.url not in evidence:
        if candidate.failure:
            return "fetch", f"Its page could not be fetched: {candidate.failure.detail}"
        return "text", "No article could be read from its page."
    stage, reason = _among_events(tx, state, candidate.item.url) or not_yet
    article = values.load(tx, evidence[candidate.item.url], Article)
    if article.basis == "summary":
        return "topic" if stage == "topic" else "text", f"Only its summary could be read: {article.obstacle}. {reason}"
    return stage, reason + (f" Its text is the feed's: {article.obstacle}." if article.basis == "feed" else "")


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
