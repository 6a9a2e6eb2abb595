"""Answering a review. Signals, commands and a waiving policy all come through here."""

from dataclasses import dataclass

from briefing.editorial.memory import KnownEvent, link, remember
from briefing.news import Article, Event
from briefing.policy import TargetSettings
from briefing.review import Answer
from briefing.state import BRIEFING, CANDIDATES, EVIDENCE, KNOWN, POLICY, RANKED_EVENTS, RunState
from briefing.status import Cause
from settle.effects import Destination, Guarantee
from store import lifecycle, memory, reviews, values
from store.runs import Desk

SENDS_PER_ROUND = 3
# Between a claim and the start of its request, and between the answer and its record.
_CLAIM_SLACK_SECONDS = 5


@dataclass(frozen=True)
class Refusal:
    reason: str
    detail: str


def answer_review(desk: Desk, answer: Answer, via: reviews.Via) -> Refusal | None:
    lifecycle.expire_review(desk)
    refusal = _check_token(desk, answer.token) or _apply(desk, answer, via)
    if refusal:
        record_refusal(desk, refusal, f"{answer.action} by {answer.reviewer}")
    return refusal


def record_refusal(desk: Desk, refusal: Refusal, what: str) -> None:
    desk.scope.refuse("review", refusal.reason, f"{what}: {refusal.detail}")


def authorise(desk: Desk, state: RunState, reviewer: str, via: reviews.Via, reason: str | None = None) -> bool:
    """Turns the open request into a version and reserves its events. False if another date got there first."""
    tx = desk.tx
    briefing = values.load_slot(tx, state, BRIEFING)
    ranked = {event.id: event for event in values.load_slot(tx, state, RANKED_EVENTS).kept}
    events = [ranked[topic.id] for topic in briefing.topics]
    evidence = values.load_slot(tx, state, EVIDENCE)
    articles = values.load_by_key(tx, {url: evidence[url] for event in events for url in event.urls}, Article)
    fingerprints = [values.pack(remember(event, articles)) for event in events]
    keys = [key for candidate in values.load_slot(tx, state, CANDIDATES) for key in candidate.keys]

    # Always taken after an edition's lock, and never before one.
    tx.lock(f"domain:{desk.run.edition.domain}")
    if taken := _published_since(desk, state, events, articles):
        lifecycle.change_input(desk, f"conflict:{desk.scope.revision}", {"published elsewhere": taken})
        return False
    destinations = [_destination(target) for target in values.load_slot(tx, state, POLICY).targets]
    version = desk.ledger.authorise("published", state.values[BRIEFING.name], destinations, by=reviewer).number
    values.save(tx, fingerprints)
    chosen = zip(briefing.topics, events, [each.ref for each in fingerprints], strict=True)
    memory.reserve(tx, desk.run, version, list(chosen), keys)
    outcome: reviews.Outcome = "waived" if via == "policy" else "approved"
    reviews.close(desk, outcome, reviewer=reviewer, via=via, reason=reason, version=version)
    return True


def _check_token(desk: Desk, token: str) -> Refusal | None:
    request = reviews.named(desk.tx, token)
    if request is None:
        return Refusal("wrong_token", f"the token {token!r} names no review request")
    if request.run_id != desk.run.id:
        return Refusal("stale_token", f"the token is for the run {request.run_id}, not {desk.run.id}")
    if request.outcome:
        who = f" by {request.reviewer}" if request.reviewer else ""
        why = f" ({desk.run.ending})" if desk.run.ending and request.outcome == "voided" else ""
        return Refusal("stale_token", f"the token's request is closed: {request.outcome}{who}{why}")
    return None


def _apply(desk: Desk, answer: Answer, via: reviews.Via) -> Refusal | None:
    if answer.action == "reject":
        reviews.close(desk, "rejected", reviewer=answer.reviewer, via=via, reason=answer.reason)
        because = f": {answer.reason}" if answer.reason else ""
        lifecycle.stop(desk, Cause.CANCELLED, f"rejected by {answer.reviewer}{because}")
    elif authorise(desk, lifecycle.position(desk).state, answer.reviewer, via, answer.reason):
        desk.move(Cause.APPROVED)
    else:
        return Refusal("conflict", "another date has since published one of these events, so the draft is being redone")
    return None


def _published_since(desk: Desk, state: RunState, events: list[Event], articles: dict[str, Article]) -> list[str]:
    """The ids of those of `events` that another edition published after this draft had been checked for repeats."""
    seen = set(values.load_slot(desk.tx, state, KNOWN).values())
    unseen = [ref for ref in memory.published_events(desk.tx, desk.run.edition).values() if ref not in seen]
    if not unseen:
        return []
    return [each.event.id for each in link(events, articles, values.load_all(desk.tx, unseen, KnownEvent)).left_out]


def _destination(target: TargetSettings) -> Destination:
    return Destination(
        target=target.id,
        guarantee=Guarantee(target.guarantee),
        settings=target.model_dump(mode="json"),
        claim_seconds=target.timeout_seconds + _CLAIM_SLACK_SECONDS,
        sends_allowed=SENDS_PER_ROUND,
    )
