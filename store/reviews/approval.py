"""Answering a review. Signals, commands and a waiving policy all come through here."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from briefing.editorial.memory import remember
from briefing.failure import BadInput
from briefing.record import Ref
from briefing.run.changes import Changed, Edit, topic_named, with_more_evidence
from briefing.run.inputs import Inputs
from briefing.run.review import Answer
from briefing.run.state import BRIEFING, CANDIDATES, POLICY, RANKED_EVENTS
from briefing.run.status import Cause
from settle.effects import Destination
from store import memory, reviews, stops, values
from store.delivery import outbox
from store.memory import feedback
from store.reviews import conflicts
from store.runs import Desk, lifecycle, revisions


@dataclass(frozen=True)
class Refusal:
    reason: str
    detail: str


def answer_review(desk: Desk, answer: Answer, via: reviews.Via, more_edits: Sequence[Edit] = ()) -> Refusal | None:
    """`more_edits` follow the answer's own in the same revision. Only the last may change the line-up."""
    refusal = check_token(desk, answer.token) or _apply(desk, answer, via, more_edits)
    if refusal:
        record_refusal(desk, refusal, f"{answer.action} by {reviews.name_on_record(answer.reviewer, via)}")
    return refusal


def record_refusal(desk: Desk, refusal: Refusal, what: str) -> None:
    desk.scope.refuse("review", refusal.reason, f"{what}: {refusal.detail}")


def authorise(desk: Desk, reviewer: str, via: reviews.Via, reason: str | None = None) -> None:
    """Turns the open request into a version, and reserves its events. Check for a conflict first."""
    tx, state = desk.tx, lifecycle.position(desk).state
    kind = "corrected" if any(desk.has_arrived(each.number) for each in desk.ledger.versions()) else "published"
    by = reviews.name_on_record(reviewer, via)
    version = desk.ledger.authorise(kind, state.values[BRIEFING.name], _destinations(desk), by=by).number
    events, articles = conflicts.drafted_events(tx, state)
    fingerprints = [values.pack(remember(event, articles)) for event in events]
    values.save(tx, fingerprints)
    chosen = zip(values.load_slot(tx, state, BRIEFING).topics, events, [each.ref for each in fingerprints], strict=True)
    told = {url for event in events for url in event.urls}
    candidates = [each for each in values.load_slot(tx, state, CANDIDATES) if not each.try_again]
    # What was only asked for, and not used, may be another date's to consider.
    candidates = [each for each in candidates if not each.asked_for or each.item.url in told]
    keys = {key: each.item.url in told for each in candidates for key in each.keys}
    memory.reserve(tx, desk.run, version, list(chosen), keys)
    outcome: reviews.Outcome = "waived" if via == "policy" else "approved"
    reviews.close(desk, outcome, reviewer=reviewer, via=via, reason=reason, version=version, inputs=_keep_inputs(desk))


def carry_over_if_unchanged(desk: Desk, digest: Ref) -> bool:
    """A correction that comes out as the newest version did makes no version, and so needs no approval."""
    newest = next(reversed(desk.ledger.public_versions()), None)
    if (
        not newest
        or newest.revoked
        or (newest.digest, desk.ledger.destinations(newest)) != (digest, _destinations(desk))
    ):
        return False
    desk.scope.close_change()
    reviews.close(desk, "unchanged", version=newest.number, inputs=_keep_inputs(desk))
    return True


def check_token(desk: Desk, token: str) -> Refusal | None:
    lifecycle.expire_review(desk)
    request = reviews.named(desk.tx, token)
    if request is None:
        return Refusal("wrong_token", "the token names no review request")  # Not quoted: it may be nearly right.
    if request.run_id != desk.run.id:
        return Refusal("stale_token", f"the token is for the run {request.run_id}, not {desk.run.id}")
    if request.outcome:
        who = f" by {request.answered_by}" if request.reviewer else ""
        why = f" ({desk.run.ending})" if desk.run.ending and request.outcome == "voided" else ""
        return Refusal("stale_token", f"the token's request is closed: {request.outcome}{who}{why}")
    return None


def _apply(desk: Desk, answer: Answer, via: reviews.Via, more_edits: Sequence[Edit]) -> Refusal | None:
    if answer.action == "reject":
        by = reviews.name_on_record(answer.reviewer, via)
        feedback.keep(desk, answer, by, feedback.REJECTED)
        reviews.close(desk, "rejected", reviewer=answer.reviewer, via=via, reason=answer.reason)
        because = f": {answer.reason}" if answer.reason else ""
        lifecycle.stop(desk, Cause.CANCELLED, f"rejected by {by}{because}")
    elif answer.action != "approve":
        return _send_back(desk, answer, via, [answer.edit, *more_edits] if answer.edit else [])
    elif stop := stops.after_restore(desk.tx):
        return Refusal("held", str(stop))
    elif conflicts.redraft_if_overtaken(desk):
        return Refusal("conflict", "another date has since published one of these events, so the draft is being redone")
    else:
        if not carry_over_if_unchanged(desk, lifecycle.position(desk).state.values[BRIEFING.name]):
            authorise(desk, answer.reviewer, via, answer.reason)
        desk.move(Cause.APPROVED)
    return None


def _send_back(desk: Desk, answer: Answer, via: reviews.Via, edits: Sequence[Edit]) -> Refusal | None:
    inputs, by = revisions.current_inputs(desk), reviews.name_on_record(answer.reviewer, via)
    try:
        if edits:
            changed = _edit(desk, answer, by, inputs, edits)
        else:
            changed = with_more_evidence(inputs, desk.scope.revision + 1)
    except BadInput as error:
        return Refusal("bad_input", str(error))
    outcome: reviews.Outcome = "edited" if edits else "more_evidence"
    reviews.close(desk, outcome, reviewer=answer.reviewer, via=via, reason=answer.reason)
    revisions.change_input(desk, f"answer:{answer.token}", changed, by)
    return None


def _edit(desk: Desk, answer: Answer, by: str, inputs: Inputs, edits: Sequence[Edit]) -> Changed:
    state = lifecycle.position(desk).state
    draft = values.load_slot(desk.tx, state, BRIEFING)
    runners_up = [each.event for each in values.load_slot(desk.tx, state, RANKED_EVENTS).left_out]
    by_topic: dict[str, list[tuple[Edit, str]]] = defaultdict(list)
    for edit in edits:
        changed = edit.applied_to(inputs, draft, runners_up)
        by_topic[topic_named(draft.topics, edit.topic).id].append((edit, changed.summary))
        inputs, draft = changed.inputs, edit.shown_in(draft)
    summaries = [", ".join(summary for _, summary in its) for its in by_topic.values()]
    for its, summary in zip(by_topic.values(), summaries, strict=True):
        feedback.keep(desk, answer.model_copy(update={"edit": its[-1][0]}), by, summary)
    return Changed(inputs, ", ".join(summaries))


def _keep_inputs(desk: Desk) -> Ref:
    return values.keep(desk.tx, revisions.current_inputs(desk))


def _destinations(desk: Desk) -> list[Destination]:
    """A correction goes where the edition has gone, repairs and additions included, unless it reloaded the policy."""
    published = reviews.published_request(desk.tx, desk.run.edition)
    before = values.load(desk.tx, published.inputs, Inputs).reading if published and published.inputs else None
    if before and before.policy == desk.run.inputs.reading.policy:
        return outbox.current_destinations(desk)
    return list(map(outbox.destination, values.load_slot(desk.tx, lifecycle.position(desk).state, POLICY).targets))
