"""Things as the console and the API show them: with the state that an act on each names, and no secret of others."""

from collections.abc import Iterable
from datetime import datetime

from pydantic import Field

from briefing.failure import BadInput
from briefing.ids import edition_named
from briefing.phrases import Wording
from briefing.record import Record
from briefing.sources import SourceRecord
from nightdesk.acts import repairs
from nightdesk.acts.door import policy_of
from settle.effects import Status
from settle.sql import log_of
from store.access import subjects
from store.access.users import Role, User
from store.database import Transaction
from store.delivery import dead_letters
from store.delivery.dead_letters import DeadLetter
from store.memory.sources import source_records
from store.reports import overview
from store.reports.deliveries import OpenEffect
from store.reports.overview import Readers
from store.reports.runs import RunReport, RunSummary
from store.stops import Stop
from store.workspace import Workspace


class _WithState(Record):
    state: str = Field(description="Send it as `seen` with an act on this.")


class ShownRun(RunSummary, _WithState):
    readers: Readers


class ShownReport(RunReport, ShownRun):
    pass


class ShownEffect(OpenEffect, _WithState):
    pass


class ShownLetter(DeadLetter, _WithState):
    retry_plan: repairs.RetryPlan | None = Field(description="What `retry` would do. Null for a delivery's letter.")


class ShownStop(Stop, _WithState):
    pass


def shown_run(tx: Transaction, run: RunSummary, user: User) -> ShownRun:
    """A review's token is the power to answer it, so it is empty for a user who may not."""
    edition = edition_named(run.run_id)
    fields = dict(run) | {"state": subjects.edition_state(tx, edition), "readers": overview.readers_of(tx, edition)}
    if run.review and not user.may(Role.REVIEWER, run.domain):
        fields["review"] = run.review.model_copy(update={"token": ""})
    return ShownRun(**fields)


def shown_report(tx: Transaction, run: RunReport, user: User) -> ShownReport:
    fields = dict(run) | dict(shown_run(tx, run, user))
    if not user.may(Role.REVIEWER, run.domain):
        fields["reviews"] = tuple(each.model_copy(update={"token": ""}) for each in run.reviews)
    return ShownReport(**fields)


def shown_effect(effect: OpenEffect) -> ShownEffect:
    return ShownEffect(**dict(effect), state=subjects.effect_state(effect))


def last_sends(tx: Transaction, keys: Iterable[str]) -> dict[str, datetime]:
    """When each of these deliveries was last sent, if it ever was."""
    return {key: entry.at for key in keys for entry in log_of(tx.db, key) if entry.status is Status.IN_FLIGHT}


def shown_letter(tx: Transaction, letter: DeadLetter) -> ShownLetter:
    plan = None if letter.node == dead_letters.DELIVERY else repairs.retry_plan(tx, letter)
    return ShownLetter(**dict(letter), state=subjects.trouble_state(tx, letter), retry_plan=plan)


def shown_stop(stop: Stop) -> ShownStop:
    return ShownStop(**dict(stop), state=subjects.stop_state(stop))


class DomainSources(Record):
    domain: str
    sources: tuple[SourceRecord, ...]
    policy_error: Wording | None
    """If the policy cannot be read, `sources` has every source that the domain has ever read."""


def source_health(tx: Transaction, workspace: Workspace, domain: str) -> DomainSources:
    known, error = source_records(tx, domain), None
    try:
        urls = [source.name for source in policy_of(workspace, domain).every_source]
    except BadInput as fault:
        urls, error = list(known), str(fault)
    records = [known.get(url) or SourceRecord(domain=domain, url=url) for url in urls]
    records.sort(key=lambda each: (-each.failures_in_a_row, not (each.warnings or each.access_note)))
    return DomainSources(domain=domain, sources=tuple(records), policy_error=error)
