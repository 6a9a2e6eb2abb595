"""What a person can do to a run. Each is one transaction, and is complete before Temporal hears of it."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Literal

from briefing.failure import BadInput
from briefing.ids import Edition
from briefing.messages import Trigger
from briefing.phrases import Phrase
from briefing.policy import Policy
from briefing.run.changes import Amendment, Changed, Edit
from briefing.run.inputs import Inputs
from briefing.run.review import ReviewAnswer
from briefing.run.state import CANDIDATES, SOURCES
from briefing.run.status import RunCause, RunStatus
from briefing.sources.identity import page_of, typed_url, url_key, url_meant
from nightdesk.errors import ActDeclined
from settle import fingerprint
from settle.sql import changes_in
from store import reviews, stops, values
from store.access import act_log
from store.access.act_log import Actor
from store.database import Transaction
from store.reviews import approval, editing
from store.reviews.approval import ActRefusal
from store.runs import (
    LockedEdition,
    Run,
    checkpoints,
    find_run,
    history,
    lifecycle,
    lock_edition,
    newest_run,
    open_run,
    revisions,
)

EventOutcome = Literal["started", "joined", "too_late", "repeat"]


def start(tx: Transaction, domain: str, day: date, how: Literal["manual", "event"] = "manual") -> Run:
    if stop := stops.pause_of(tx, domain):
        raise ActDeclined(Phrase("refused: {stop}", stop))
    return open_run(tx, Edition(domain=domain, day=day), Trigger(type=how, time=tx.now))


def trigger(
    tx: Transaction, edition: Edition, key: str, day_given: date | None, urls: Sequence[str], by: str
) -> tuple[Run, EventOutcome]:
    """An event never makes an edition's second run, and never changes what has been approved."""
    urls = [*map(typed_url, urls)]
    # The date as it was given, so that a repeat after midnight is still a repeat.
    if first := act_log.claim_event(tx, edition.domain, key, fingerprint([str(day_given), sorted(set(urls))])):
        return find_run(tx, first), "repeat"
    tx.lock(edition.id)
    is_new = newest_run(tx, edition) is None
    run = start(tx, edition.domain, edition.day, "event")
    act_log.note_event_run(tx, edition.domain, key, run.id)
    locked = lock_edition(tx, edition)
    if run.status.ended or any(each.version or each.publish_at for each in reviews.requests_of(tx, run.id)):
        return run, "too_late"
    # An editor's decision to leave an article out stands.
    wanted = tuple(url for url in urls if url not in run.inputs.reading.dropped)
    revisions.revise(locked, Amendment(add=wanted).applied_to, by)
    return locked.run, "started" if is_new else "joined"


def answer(
    tx: Transaction, run: Run, given: ReviewAnswer, via: reviews.Via = "command", more_edits: Sequence[Edit] = ()
) -> ActRefusal | None:
    locked = lock_edition(tx, run.edition)
    if locked.run.id == run.id:
        return approval.answer_review(locked, given, via, more_edits)
    refusal = ActRefusal(
        "stale_token", Phrase("{run} has ended, and the edition's run is now {newest}", run.id, locked.run.id)
    )
    approval.record_refusal(locked, refusal, Phrase("{action} by {by}", given.action, given.reviewer))
    return refusal


def amend(
    tx: Transaction,
    run: Run,
    token: str,
    edits: Sequence[Edit],
    drop: Sequence[str],
    actor: Actor,
    reason: str | None,
) -> ActRefusal | None:
    """Edits and dropped articles, only if the draft is still the one that `token` names."""
    if edits:
        given = ReviewAnswer(token=token, action="edit", reviewer=actor.by, reason=reason, edit=edits[0])
        refusal = answer(tx, run, given, actor.via, edits[1:])
    elif refusal := approval.check_token(locked := lock_edition(tx, run.edition), token):
        approval.record_refusal(locked, refusal, Phrase("{action} by {by}", "edit", actor.by))
    if not refusal and drop:
        _, refusal = revise(tx, find_run(tx, run.id), drop, (), None, actor.by)
    return refusal


def revise(
    tx: Transaction,
    run: Run,
    drop: Sequence[str],
    add: Sequence[str],
    policy: Policy | None,
    by: str,
    *,
    reread: Sequence[str] = (),
    reopen: bool = False,
) -> tuple[Run, ActRefusal | None]:
    """The run that has the change, which is a new one if the last has ended."""
    locked = lock_edition(tx, run.edition)
    basis = history.basis_of(tx, locked.run)
    reloaded = values.keep(tx, policy) if policy else None
    dropped = _identify(tx, basis, drop)
    amendment = Amendment(
        drop=tuple(dropped),
        add=tuple(url_meant(each, set(map(url_key, basis.inputs.reading.dropped))) for each in add),
        policy=None if reloaded == (basis.inputs.reading.policy or basis.policy) else reloaded,
        reread=_identify(tx, basis, reread),
        reopen=reopen
        and locked.run.status is not RunStatus.WAITING_FOR_HUMAN
        and bool(locked.ledger.public_versions()),
    )
    return _revised(locked, amendment.applied_to, by)


def edit(tx: Transaction, run: Run, change: Edit, actor: Actor) -> tuple[Run, ActRefusal | None]:
    """Of the edition as it now is, with a review open or not. With the run that has the change."""
    locked = lock_edition(tx, run.edition)
    if request := reviews.open_request_of(tx, locked.run.id):
        given = ReviewAnswer(token=request.token, action="edit", reviewer=actor.by, edit=change)
        return locked.run, approval.answer_review(locked, given, actor.via)
    basis = history.basis_of(tx, locked.run)
    state = checkpoints.newest_state(tx, basis.id) if basis.status.ended else lifecycle.position(locked).state
    if change.restore is not None:  # It is the one change that a rejected draft takes.
        locked = lock_edition(tx, open_run(tx, run.edition, Trigger(type="manual", time=tx.now)).edition)
    return _revised(locked, partial(editing.apply_unreviewed, locked, basis, state, change), actor.by)


def _revised(locked: LockedEdition, change: Callable[[Inputs, int], Changed], by: str) -> tuple[Run, ActRefusal | None]:
    if revised := revisions.revise(locked, change, by):
        return revised.run, None
    detail = Phrase("{run} was cancelled with nothing published, so draft the edition afresh", locked.run.id)
    return locked.run, ActRefusal("ended", detail)


def cancel(tx: Transaction, run: Run, by: str) -> ActRefusal | None:
    locked = lock_edition(tx, run.edition)
    status = locked.run.status if locked.run.id == run.id else run.status
    if locked.run.id == run.id and not status.ended:
        lifecycle.stop(locked, RunCause.CANCELLED, Phrase("cancelled by {by}", by))
    elif status is not RunStatus.CANCELLED:
        return ActRefusal("ended", Phrase("{run} has already ended", run.id))
    return None


def approvers(locked: LockedEdition) -> set[str]:
    """Who has approved the live run as it now is."""
    number = None if locked.run.status.ended else reviews.version_made(locked)
    return {each.authorised_by for each in locked.ledger.versions() if each.number == number}


def editors(locked: LockedEdition) -> set[str]:
    """Who has changed the live run's input."""
    changes = [] if locked.run.status.ended else changes_in(locked.tx.db, locked.run.edition.id)
    return {each.detail["by"] for each in changes if each.detail["run_id"] == locked.run.id}


def _identify(tx: Transaction, run: Run, typed: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Each address with all the identities of its article.

    A mistyped one must not look like a correction that was made. Until the pages are read, any could be right.
    """
    urls, head = [typed_url(each, anchored=True) for each in typed], checkpoints.newest(tx, run.id)
    if not urls or not head or CANDIDATES.name not in head.state.values:
        return {each: (url_key(each),) for url in urls for each in (url, page_of(url))}
    reading = run.inputs.reading
    sources = [source.url for source in values.load_slot(tx, head.state, SOURCES)]
    known: dict[str, tuple[str, ...]] = {
        key: (key,) for key in map(url_key, (*sources, *reading.dropped, *reading.added))
    }
    known |= {key: each.keys for each in values.load_slot(tx, head.state, CANDIDATES) for key in each.keys}
    urls = [url_meant(each, known) for each in typed]
    for url in urls:
        if url_key(url) not in known:
            raise BadInput(Phrase("{url} is neither an article nor a feed of {run}", url, run.id))
    return {url: known[url_key(url)] for url in urls}
