"""What a domain's people should have heard by now, worked out from SQL alone.

Nothing is queued when it happens. So no crash can fall between an event and its notice, and one that has been put
right in the meantime is never sent.
"""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from sqlalchemy import ColumnElement, select

from briefing.edition import Briefing
from briefing.failure import ErrorClass
from briefing.ids import Edition
from briefing.notices import Notice
from briefing.phrases import Phrase, joined, term
from briefing.policy import Policy
from briefing.policy.cron import Cron
from briefing.policy.notices import NoticeKind
from briefing.run.review import REQUIRED
from briefing.run.status import ENDED, RunStatus
from settle import fingerprint
from settle.sql import unfinished_effects, versions_in
from store import rechecks, reviews, stops, tables, values
from store.database import Transaction
from store.delivery import dead_letters, outbox
from store.memory.sources import source_records
from store.runs import Run, checkpoints, editions_of, find_run, lifecycle, newest_run
from store.tables import runs

ENDINGS_ARE_NEWS_FOR = timedelta(days=7)
DELIVERY_IS_LATE_AFTER = timedelta(minutes=30)
_HEARTBEAT_IS_NEWS_FOR = timedelta(hours=24)
_FAILURES_OF_A_DEAD_SOURCE = 2
_IS_SCHEDULED = runs.c.trigger["type"].as_string() == "cron"
# After these the editor has left. A request that follows an edit is still the same wait.
_END_A_WAIT = ("approved", "waived", "unchanged", "more_evidence")


def due(tx: Transaction, domain: str, policy: Policy) -> list[Notice]:
    found = list(_heartbeats(tx, domain, policy)) if policy.heartbeat_url or policy.heartbeat_url_env else []
    if policy.notify.variables:
        found += [*_endings(tx, domain), *_dead_letters(tx, domain), *_dead_sources(tx, domain, policy)]
        found += _changed_articles(tx, domain)
        if not stops.pause_of(tx, domain):
            found += [*_reviews(tx, domain, policy), *_missed(tx, domain, policy), *_late_deliveries(tx, domain)]
        elif stops.of_a_copy(tx):  # No person placed this stop, so none may know of it.
            found += _missed(tx, domain, policy)
    return found


def last_policy(tx: Transaction, domain: str) -> Policy | None:
    """The newest that a run has read."""
    read = select(runs.c.policy).where(runs.c.domain == domain, runs.c.policy.is_not(None))
    ref = tx.db.scalar(read.order_by(runs.c.created_at.desc()).limit(1))
    return values.load(tx, ref, Policy) if ref else None


def language_of(tx: Transaction, domain: str, policy: Policy) -> str:
    """With none in the policy, that of the newest draft."""
    if stated := policy.notify.language or next(iter(policy.languages), None):
        return stated
    drafts = select(tables.reviews.c.digest).where(tables.reviews.c.domain == domain)
    digest = tx.db.scalar(drafts.order_by(tables.reviews.c.opened_at.desc()).limit(1))
    return values.load(tx, digest, Briefing).language if digest else "en"


def _runs(tx: Transaction, domain: str, condition: ColumnElement[bool]) -> list[Run]:
    names = select(runs.c.id).where(runs.c.domain == domain, condition).order_by(runs.c.day.desc())
    return [find_run(tx, name) for name in tx.db.scalars(names).all()]


def _reviews(tx: Transaction, domain: str, policy: Policy) -> Iterator[Notice]:
    stages: dict[NoticeKind, float] = {
        "review_reminder": policy.notify.remind_hours,
        "review_escalated": policy.notify.escalate_hours,
    }
    for run in _runs(tx, domain, runs.c.status == RunStatus.WAITING_FOR_HUMAN):
        *earlier, request = reviews.requests_of(tx, run.id)
        if request.expires_at <= tx.now:
            continue
        titles = [f"• {topic.title}" for topic in values.load(tx, request.digest, Briefing).topics]
        # From its expiry backwards, which leaves out the time that it spent paused.
        lifetime = values.load(tx, str(run.policy), Policy).review.expires_hours
        waited = lifetime - (request.expires_at - tx.now) / timedelta(hours=1)
        kinds: list[NoticeKind] = ["review_waiting", *(kind for kind, hours in stages.items() if 0 < hours <= waited)]
        for kind in kinds:
            yield Notice(
                kind=kind,
                occasion=f"{run.id}/{1 + sum(each.outcome in _END_A_WAIT for each in earlier)}",
                subject=run.edition.id,
                path=f"/runs/{run.id}/review",
                details=(*titles, *(joined(" ", ["⚠", reason]) for reason in request.reasons if reason != REQUIRED)),
                time=request.expires_at,
            )


def _endings(tx: Transaction, domain: str) -> Iterator[Notice]:
    recent = (runs.c.finished_at > tx.now - ENDINGS_ARE_NEWS_FOR) & (runs.c.status != RunStatus.COMPLETED)
    for run in _runs(tx, domain, recent):
        if newest_run(tx, run.edition) == run and (ending := _ending(tx, run)):
            kind, details = ending
            yield Notice(kind=kind, occasion=run.id, subject=run.edition.id, path=f"/runs/{run.id}", details=details)


def _ending(tx: Transaction, run: Run) -> tuple[NoticeKind, tuple[str, ...]] | None:
    if run.status is RunStatus.FAILED:
        return "edition_failed", (str(run.ending),)
    if run.status is RunStatus.CANCELLED:
        if run.ending == lifecycle.TERMINATED:
            return "edition_failed", (run.ending,)
        expired = any(each.outcome == "expired" for each in reviews.requests_of(tx, run.id))
        return ("review_expired", ()) if expired else None
    gaps = checkpoints.findings_of(tx, checkpoints.newest_state(tx, run.id)).gaps
    if any(gap.kind in ("nothing_new", "no_topics") for gap in gaps):
        causes = [joined(" ", ["⚠", gap.detail]) for gap in reversed(gaps) if gap.kind != "nothing_new"]
        return "nothing_new", tuple(causes)
    is_emptied = run.inputs.reading.warnings and any(gap.kind == "nothing_left" for gap in gaps)
    if is_emptied and not reviews.published_request(tx, run.edition):
        return "nothing_new", tuple(joined(" ", ["⚠", each]) for each in run.inputs.reading.warnings)
    return None


def _changed_articles(tx: Transaction, domain: str) -> Iterator[Notice]:
    """Of published editions. A draft's editor learns of a change from the draft."""
    for each in rechecks.open_findings(tx, [domain]):
        details: list[str] = [each.finding.summary, f"• {each.title}"]
        for old, new in each.finding.passages:
            details += [Phrase("Was: {text}", old)] if old else []
            details += [Phrase("Now: {text}", new)] if new else []
        path = f"/runs/{each.edition}"
        yield Notice(kind="article_changed", occasion=each.id, subject=each.edition, path=path, details=tuple(details))


def _missed(tx: Transaction, domain: str, policy: Policy) -> Iterator[Notice]:
    """Past dates with no run, since the last that a schedule started. Today's is the sweeper's to start."""
    today = tx.now.astimezone(policy.zone).date()
    scheduled = select(runs.c.id).where(runs.c.domain == domain, runs.c.day < today, _IS_SCHEDULED)
    if not policy.schedule or not (name := tx.db.scalar(scheduled.order_by(runs.c.day.desc()).limit(1))):
        return
    last = find_run(tx, name)
    days = [last.edition.day + timedelta(offset) for offset in range(1, (today - last.edition.day).days)]
    if not days:
        return
    # A day that only a schedule changed since would have had was not missed.
    then = values.load(tx, last.policy, Policy) if last.policy else policy
    made = {edition.day for edition in editions_of(tx, domain)}
    if missed := [day for day in days if day not in made and _due_on(day, policy) and _due_on(day, then)]:
        dates = f"{missed[0]} – {missed[-1]} ({len(missed)})" if len(missed) > 1 else str(missed[0])
        yield Notice(kind="edition_missed", occasion=f"after {last.edition.id}", subject=dates, path="/")


def _due_on(day: date, policy: Policy) -> datetime | None:
    return Cron.parse(policy.schedule).due(day, policy.zone) if policy.schedule else None


def _dead_letters(tx: Transaction, domain: str) -> Iterator[Notice]:
    """The deliveries that only a person can move. Each has a new letter whenever it comes to that again."""
    for letter in dead_letters.listed(tx, domain):
        if letter.node == dead_letters.DELIVERY:
            yield Notice(
                kind="effect_unknown" if letter.error_class is ErrorClass.SIDE_EFFECT_UNKNOWN else "delivery_failed",
                occasion=f"{letter.subject}/{letter.attempts}",
                subject=letter.edition,
                path="/deliveries",
                details=(letter.last_error,),
            )


def _late_deliveries(tx: Transaction, domain: str) -> Iterator[Notice]:
    """Those that are still being tried, or that no publishing worker has taken up."""
    if stops.of_sends(tx, domain):
        return
    letters = tables.dead_letters.c
    editions = {edition.id for edition in outbox.unfinished_editions(tx) if edition.domain == domain}
    told = set(tx.db.scalars(select(letters.subject).where(letters.edition.in_(editions))))
    for effect in unfinished_effects(tx.db):
        if effect.scope not in editions or effect.key in told:
            continue
        version = versions_in(tx.db, effect.scope)[-1]
        run = find_run(tx, effect.scope)
        # A correction that is being made, or waits for its time, holds back what is unsent.
        held = run.status not in (*ENDED, RunStatus.PUBLISHING) or reviews.waiting_approval(tx, run.id)
        wanted = version.number == effect.version and not version.revoked and not held
        if wanted and tx.now - version.authorised_at >= DELIVERY_IS_LATE_AFTER:
            yield Notice(
                kind="delivery_late",
                occasion=effect.key,
                subject=effect.scope,
                path="/deliveries",
                details=(joined(": ", [effect.target, effect.detail or term(effect.status)]),),
                time=version.authorised_at,
            )


def _dead_sources(tx: Transaction, domain: str, policy: Policy) -> Iterator[Notice]:
    """By what reads have shown. A source that nobody has asked for a week is not known to be dead."""
    if not (long_enough := timedelta(hours=policy.notify.dead_source_hours)):
        return
    records = source_records(tx, domain)
    for record in filter(None, (records.get(source.name) for source in policy.every_source)):
        since, failing = record.last_ok or record.first_seen, record.failures_in_a_row >= _FAILURES_OF_A_DEAD_SOURCE
        if failing and since and record.last_seen and record.last_seen - since >= long_enough:
            yield Notice(
                kind="source_dead",
                occasion=fingerprint([record.url, since.isoformat()]),
                subject=record.url,
                path="/sources",
                details=(str(record.last_error),),
                time=since,
            )


def _heartbeats(tx: Transaction, domain: str, policy: Policy) -> Iterator[Notice]:
    """The worker's part is done when a run first waits for a person or for its time, or ends without."""
    found = _runs(tx, domain, _IS_SCHEDULED & (runs.c.created_at > tx.now - _HEARTBEAT_IS_NEWS_FOR))
    today = Edition(domain=domain, day=tx.now.astimezone(policy.zone).date())
    # A person may have run today's edition before its time, and the schedule then starts none.
    if (time := _due_on(today.day, policy)) and time <= tx.now and (run := newest_run(tx, today)):
        found.append(run)
    for run in found:
        if run.status.at_rest or any(
            each.outcome != "waived" or each.publish_at for each in reviews.requests_of(tx, run.id)
        ):
            yield Notice(kind="heartbeat", occasion=run.edition.id, subject=run.edition.id, path=f"/runs/{run.id}")
