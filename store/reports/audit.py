"""An edition's whole record, from SQL alone: what was published, from what, by whose leave, and what went wrong."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from briefing.failure import Failure
from briefing.record import Record, Ref, Time
from briefing.run.state import BRIEFING, RunState
from briefing.run.status import RunStatus
from settle import effects
from settle.sql import changes_in, effects_in, log_of, refusals_in, versions_in
from store import rechecks, reviews
from store.access import act_log
from store.database import Transaction
from store.reports.executions import executions_in
from store.reports.provenance import AuditedTopic, Provenance
from store.reports.runs import Manifest, RefusalReport, VersionReport, manifest_of
from store.runs import Run, checkpoints, find_run, model_calls, newest_run, public_versions
from store.runs.checkpoints import Checkpoint, NodeTrace


class AuditedRun(Record):
    run_id: str
    status: RunStatus
    ending: str | None
    corrects: str | None
    manifest: Manifest
    model_calls: tuple[model_calls.ModelCall, ...]


class DeliveryStep(Record):
    at: Time
    cause: effects.Cause
    status: effects.Status
    detail: str


class Delivery(Record):
    key: str
    target: str
    guarantee: effects.Guarantee
    status: effects.Status
    sends: int
    log: tuple[DeliveryStep, ...]


class AuditedVersion(VersionReport):
    approval: reviews.Request | None
    """The review of this very digest. A rollback has that of the version it restores, and a withdrawal has none."""
    topics: tuple[AuditedTopic, ...]
    deliveries: tuple[Delivery, ...]


class AuditedDraft(Record):
    digest: Ref
    topics: tuple[AuditedTopic, ...]


class AuditedRetry(Record):
    """A node that took more than one attempt."""

    run_id: str
    revision: int
    node: str
    attempts: int | None
    """None where they ran out with no report."""
    errors: tuple[Failure, ...]
    lost: int | None
    """How many attempts never reported, because a worker or the database was lost."""
    result: str
    at: Time


class AuditedChange(Record):
    run_id: str
    revision: int
    by: str
    summary: str
    at: Time


class Blocked(Record):
    """A node's result that was thrown away, or a node that failed."""

    run_id: str
    revision: int
    node: str
    result: str
    summary: str
    error: Failure | None
    at: Time


class Audit(Record):
    run_id: str
    edition: str
    domain: str
    date: date
    audited_at: Time
    standing: int | None
    """The newest version that may have reached a target, or still can."""
    versions: tuple[AuditedVersion, ...]
    draft: AuditedDraft | None
    """The run's last text, if it is no version's."""
    runs: tuple[AuditedRun, ...]
    retries: tuple[AuditedRetry, ...]
    reviews: tuple[reviews.Request, ...]
    changes: tuple[AuditedChange, ...]
    refusals: tuple[RefusalReport, ...]
    blocked: tuple[Blocked, ...]
    findings: tuple[rechecks.StoredFinding, ...]
    """Of rechecks."""
    acts: tuple[act_log.Act, ...]


def audit(tx: Transaction, run: Run) -> Audit:
    """Of the run's whole edition, since a correction is another run and a rollback is none."""
    edition = run.edition
    runs = [find_run(tx, edition.run_id(n + 1)) for n in range((newest_run(tx, edition) or run).number)]
    traces = {each.id: checkpoints.traces_of(tx, each.id) for each in runs}
    saved = {checkpoint.id: checkpoint for each in runs for checkpoint in checkpoints.all_of(tx, each.id)}
    requests = [_without_secret(request) for each in runs for request in reviews.requests_of(tx, each.id)]
    provenance, sent = Provenance(tx, traces), effects_in(tx.db, edition.id)
    approvals = {each.version: each for each in requests if each.outcome in ("approved", "waived")}
    versions = []
    for version in versions_in(tx.db, edition.id):
        approval = approvals.get(version.restores or version.number)
        state = saved[approval.checkpoint_id].state if approval else RunState()
        versions.append(
            AuditedVersion(
                **dict(VersionReport.model_validate(version, from_attributes=True)),
                approval=approval,
                topics=provenance.topics_of(version.digest, state),
                deliveries=tuple(_delivery(tx, each) for each in sent if each.version == version.number),
            )
        )
    return Audit(
        run_id=run.id,
        edition=edition.id,
        domain=edition.domain,
        date=edition.day,
        audited_at=tx.now,
        standing=max(public_versions(tx, edition), default=None),
        versions=tuple(versions),
        draft=_draft(provenance, [each for each in saved.values() if each.run_id == run.id], versions),
        runs=tuple(_audited(tx, each) for each in runs),
        retries=tuple(_retries(traces)),
        reviews=tuple(requests),
        changes=tuple(
            AuditedChange(**each.detail, revision=each.revision, at=each.at) for each in changes_in(tx.db, edition.id)
        ),
        refusals=tuple(RefusalReport(**vars(each)) for each in refusals_in(tx.db, edition.id)),
        blocked=tuple(_blocked(traces)),
        findings=tuple(rechecks.findings_of(tx, edition)),
        acts=tuple(act_log.on_edition(tx, edition)),
    )


def _without_secret(request: reviews.Request) -> reviews.Request:
    """An audit is made to be handed on, and an open request's token would approve it."""
    return request if request.outcome else request.model_copy(update={"token": ""})


def _audited(tx: Transaction, run: Run) -> AuditedRun:
    return AuditedRun(
        run_id=run.id,
        status=run.status,
        ending=run.ending,
        corrects=run.corrects,
        manifest=manifest_of(tx, run),
        model_calls=tuple(model_calls.calls_of(tx, run.id)),
    )


def _delivery(tx: Transaction, effect: effects.Effect) -> Delivery:
    return Delivery(
        key=effect.key,
        target=effect.target,
        guarantee=effect.to.guarantee,
        status=effect.status,
        sends=effect.sends,
        log=tuple(DeliveryStep(**vars(each)) for each in log_of(tx.db, effect.key)),
    )


def _draft(
    provenance: Provenance, saved: Sequence[Checkpoint], versions: Sequence[AuditedVersion]
) -> AuditedDraft | None:
    state = next((each.state for each in reversed(saved) if BRIEFING.name in each.state.values), None)
    if state is None or (digest := state.values[BRIEFING.name]) in {each.digest for each in versions}:
        return None
    return AuditedDraft(digest=digest, topics=provenance.topics_of(digest, state))


def _retries(traces: Mapping[str, Sequence[NodeTrace]]) -> Iterator[AuditedRetry]:
    for run_id, its in traces.items():
        for execution in (each for each in executions_in(its) if each.retried):
            last = execution.last
            yield AuditedRetry(
                run_id=run_id,
                revision=last.revision,
                node=last.node,
                attempts=last.attempt,
                errors=tuple(each.error for each in execution.setbacks if each.error),
                lost=execution.lost,
                result=last.result,
                at=last.finished_at,
            )


def _blocked(traces: Mapping[str, Sequence[NodeTrace]]) -> Iterator[Blocked]:
    for run_id, its in traces.items():
        for trace in (each for each in its if each.result in ("refused", "failed")):
            said = trace.model_dump(include={"revision", "node", "result", "summary", "error"})
            yield Blocked(run_id=run_id, at=trace.finished_at, **said)
