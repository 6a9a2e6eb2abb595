"""What is going on across domains. `domains` is those that the reader may see, or None for all."""

from typing import Literal

from sqlalchemy import func, select

from briefing.edition import Briefing
from briefing.ids import Edition
from briefing.phrases import Wording
from briefing.record import Record, Time
from briefing.run.status import RunStatus
from kernel.messages import domain_of_script
from settle.effects import DELIVERED, Cause, Effect
from settle.sql import effects_in, log_of, versions_in
from store import reviews, tables, values
from store.database import Database, Transaction
from store.delivery import outbox
from store.kernel import publications
from store.reports import scripts
from store.reports.deliveries import OpenEffect, open_effects, unfinished_withdrawals
from store.reports.runs import RunSummary, summarise
from store.reports.scripts import Domains
from store.runs import Run, find_run, live_runs, lock_edition, newest_run
from store.tables import runs


class Waiting(Record):
    run_id: str
    domain: str
    date: str
    name: str
    language: str
    titles: tuple[str, ...]
    corrects: str | None
    reasons: tuple[Wording, ...]
    reason_codes: tuple[str, ...]
    opened_at: Time
    expires_at: Time


class Readers(Record):
    """What an edition's readers have, which the status of its last run does not tell."""

    have: Literal["nothing", "unconfirmed", "text", "withdrawal"]
    version: int | None = None
    unconfirmed: tuple[str, ...] = ()
    """The targets that are not known to have that version. After a withdrawal, they may still have the text."""


def readers_of(tx: Transaction, edition: Edition) -> Readers:
    versions, effects = versions_in(tx.db, edition.id), effects_in(tx.db, edition.id)
    if versions and versions[-1].withdraws:
        given_up = [each for each in effects if each.version == versions[-1].number and _was_dropped(tx, each)]
        left = sorted({each.target for each in (*unfinished_withdrawals(tx, edition.id), *given_up)})
        return Readers(have="withdrawal", version=versions[-1].number, unconfirmed=tuple(left))
    sent = {each.version for each in effects if each.may_have_arrived}
    if not (newest := next((each for each in reversed(versions) if each.number in sent), None)):
        return Readers(have="nothing")
    its = [each for each in effects if each.version == newest.number]
    if newest.withdraws:
        return Readers(have="withdrawal", version=newest.number)
    lacking = tuple(each.target for each in its if each.status not in DELIVERED)
    return Readers(
        have="text" if len(lacking) < len(its) else "unconfirmed", version=newest.number, unconfirmed=lacking
    )


def queue(tx: Transaction, domains: Domains) -> list[Waiting]:
    """Oldest first."""
    found = []
    for run in live_runs(tx):
        if _among(run.edition.domain, domains) and (request := reviews.open_request_of(tx, run.id)):
            draft = values.load(tx, request.digest, Briefing)
            titles = tuple(topic.title for topic in draft.topics)
            about = {"date": str(draft.date), "titles": titles, "corrects": run.corrects}
            found.append(Waiting.model_validate(dict(draft) | dict(request) | about))
    return sorted(found, key=lambda each: (each.opened_at, each.run_id))


def waiting_for_their_time(tx: Transaction, domains: Domains) -> list[RunSummary]:
    """Soonest first."""
    requests = tables.reviews.c
    waiting = select(requests.run_id, requests.domain).where(reviews.IS_WAITING)
    rows = tx.db.execute(waiting.order_by(requests.publish_at, requests.run_id)).all()
    return [summarise(tx, find_run(tx, row.run_id)) for row in rows if _among(row.domain, domains)]


def latest(tx: Transaction, domains: Domains) -> dict[str, RunSummary]:
    """The newest run of each domain's newest date."""
    days = select(runs.c.domain, func.max(runs.c.day)).group_by(runs.c.domain).order_by(runs.c.domain)
    return {
        domain: summarise(tx, find_run(tx, f"{domain}-{day}"))
        for domain, day in tx.db.execute(days).all()
        if _among(domain, domains)
    }


def domains_with_runs(tx: Transaction) -> list[str]:
    return list(tx.db.scalars(select(runs.c.domain).distinct()))


def history(tx: Transaction, domains: Domains, status: RunStatus | None, limit: int, skip: int = 0) -> list[RunSummary]:
    query = select(runs.c.id).order_by(runs.c.day.desc(), runs.c.domain, runs.c.number.desc())
    query = query if domains is None else query.where(runs.c.domain.in_(domains))
    query = query if status is None else query.where(runs.c.status == status)
    return [summarise(tx, find_run(tx, each)) for each in tx.db.scalars(query.limit(limit).offset(skip)).all()]


def with_work(tx: Transaction, domain: str = "") -> list[Run]:
    """The runs that may have something to do when a stop is lifted: those of a domain, or all."""
    editions = dict.fromkeys([*(run.edition for run in live_runs(tx)), *outbox.unfinished_editions(tx)])
    return [run for each in editions if domain in ("", each.domain) and (run := newest_run(tx, each))]


def unfinished_deliveries(database: Database, domains: Domains) -> list[OpenEffect]:
    """With those of scripts. Each ledger is read under its own lock, briefly."""
    with database.reading() as tx:
        editions = [each for each in outbox.unfinished_editions(tx) if _among(each.domain, domains)]
        senders = {scope: scripts.of_scope(tx, scope) for scope in publications.unfinished_scopes(tx)}
    found: list[OpenEffect] = []
    for edition in editions:
        with database.writing() as tx:
            found += open_effects(tx, lock_edition(tx, edition).ledger, edition.id, edition.domain)
    for scope, run in senders.items():
        if _among(domain_of_script(run.key), domains):
            with database.writing() as tx:
                found += scripts.deliveries(tx, run, scope)
    return found


def _was_dropped(tx: Transaction, effect: Effect) -> bool:
    return any(entry.cause == Cause.SAID_DROP for entry in log_of(tx.db, effect.key))


def _among(domain: str, domains: Domains) -> bool:
    return domains is None or domain in domains
