"""The five rates, cost and review time, counted from what runs left in SQL. docs/commands.md defines each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from itertools import groupby
from statistics import median
from typing import Self

from sqlalchemy import ColumnElement, func, select

from briefing.ids import Edition
from briefing.record import Record, Time
from briefing.run.status import RunStatus
from settle.effects import Cause, Guarantee
from store.database import Transaction
from store.reports.executions import NodeExecution, executions_in
from store.reviews import Request
from store.runs.checkpoints import NodeTrace
from store.tables import metadata, model_calls, node_traces, reviews, runs

_EFFECTS, _LOG = metadata.tables["settle_effects"], metadata.tables["settle_effect_log"]

_Version = tuple[str, int | None]

_GOES_ON = ("approved", "edited", "more_evidence")
_ANSWERED = (*_GOES_ON, "rejected")
_SAID_BY_A_PERSON = (Cause.SAID_ARRIVED, Cause.SAID_RESEND, Cause.SAID_DROP, Cause.RETRIED)
_DID_NOT_ARRIVE = (Cause.REFUSED, Cause.REFUSED_FOR_GOOD, Cause.REFUSED_IN_DOUBT)


class Rate(Record):
    count: int
    of: int
    rate: float | None
    """None is no data."""

    @classmethod
    def among(cls, cases: Iterable[bool]) -> Self:
        tally = Counter(cases)
        return cls(count=tally[True], of=tally.total(), rate=tally[True] / tally.total() if tally else None)


class Day(Record):
    """The runs that were opened on one UTC date, by how they now stand."""

    day: date
    completed: int
    partial: int
    failed: int
    cancelled: int
    open: int
    usd: float
    review_seconds: float | None
    """The median."""


class Metrics(Record):
    since: Time
    until: Time
    completion: Rate
    human_intervention: Rate
    retry: Rate
    resume_success: Rate
    duplicate_effect: Rate
    usd: float
    tokens: int
    model_calls: int
    unpriced_calls: int
    """Those whose price is not known, and so is not in `usd`."""
    review_seconds_median: float | None
    days: list[Day]
    """Every date of the period, with or without runs."""


@dataclass
class _Run:
    edition: str
    day: date
    status: RunStatus
    requests: list[Request] = field(default_factory=list)
    retried: list[bool] = field(default_factory=list)
    resumed: list[bool] = field(default_factory=list)
    usd: float = 0
    tokens: int = 0
    calls: int = 0
    unpriced: int = 0


def measure(tx: Transaction, domains: Collection[str] | None, since: datetime, until: datetime) -> Metrics:
    """Of the runs opened, and the effects first sent, from `since` and before `until`. None is every domain."""
    in_domains = [] if domains is None else [runs.c.domain.in_(domains)]
    found = _runs(tx, runs.c.created_at >= since, runs.c.created_at < until, *in_domains)
    duplicates = _duplicates(tx, in_domains, since, until)
    return _summed(found, _versions_that_took_a_person(tx), duplicates, since, until)


def no_data(since: datetime, until: datetime) -> Metrics:
    """For a workspace that has no database yet."""
    return _summed([], (), (), since, until)


def _summed(
    found: Sequence[_Run], repaired: Collection[_Version], duplicates: Iterable[bool], since: datetime, until: datetime
) -> Metrics:
    by_day: defaultdict[date, list[_Run]] = defaultdict(list)
    for run in found:
        by_day[run.day].append(run)
    return Metrics(
        since=since,
        until=until,
        completion=Rate.among(run.status in (RunStatus.COMPLETED, RunStatus.COMPLETED_PARTIAL) for run in found),
        human_intervention=Rate.among(_needed_a_person(run, repaired) for run in found),
        retry=Rate.among(each for run in found for each in run.retried),
        resume_success=Rate.among(each for run in found for each in run.resumed),
        duplicate_effect=Rate.among(duplicates),
        usd=sum(run.usd for run in found),
        tokens=sum(run.tokens for run in found),
        model_calls=sum(run.calls for run in found),
        unpriced_calls=sum(run.unpriced for run in found),
        review_seconds_median=_review_seconds(found),
        days=[_day(day, by_day[day]) for day in _dates(since, until)],
    )


def _runs(tx: Transaction, *wanted: ColumnElement[bool]) -> list[_Run]:
    columns = (runs.c[name] for name in ("id", "domain", "day", "status", "trigger", "created_at"))
    found = {
        row.id: _Run(Edition(domain=row.domain, day=row.day).id, row.created_at.date(), RunStatus(row.status))
        for row in tx.db.execute(select(*columns).where(*wanted))
        if row.trigger["type"] != "restore"  # It only stands in for a run that a restore lost.
    }
    for row in tx.db.execute(select(reviews).join(runs).where(*wanted)):
        if run := found.get(row.run_id):
            run.requests.append(Request.model_validate(row._asdict()))
    # Read here and not in SQL, because PostgreSQL cannot look into JSON that has a NUL in any string.
    traces = select(node_traces).join(runs).where(*wanted).order_by(node_traces.c.run_id, node_traces.c.id)
    with tx.db.execute(traces.execution_options(yield_per=1_000)) as rows:
        for run_id, its in groupby(rows, key=lambda row: row.run_id):
            if run := found.get(run_id):
                done = [each for each in executions_in(NodeTrace(**row.trace) for row in its) if each.finished]
                run.retried, run.resumed = [each.retried for each in done], list(_resumes(run, done))
    calls = model_calls.c
    sums = func.sum(calls.usd), func.sum(calls.input_tokens + calls.output_tokens), func.count(), func.count(calls.usd)
    spent = select(calls.run_id, *sums).join(runs).where(*wanted).group_by(calls.run_id)
    for run_id, usd, tokens, made, priced in tx.db.execute(spent):
        if run := found.get(run_id):
            run.usd, run.tokens, run.calls, run.unpriced = usd or 0, tokens, made, made - priced
    return list(found.values())


def _resumes(run: _Run, done: Sequence[NodeExecution]) -> Iterator[bool]:
    """For each time that the run had to go on from a checkpoint, whether the next node was then done."""
    yield from (each.last.result != "failed" for each in done if each.lost != 0)
    for request in (each for each in run.requests if each.outcome in _GOES_ON):
        if request.outcome == "approved" and not request.version:
            continue  # It is waiting for its time, or lapsed before that.
        # Each finished execution makes one checkpoint, and those are numbered from 1.
        following = done[int(request.checkpoint_id.rpartition("/")[2]) :]
        if following and following[0].lost == 0:
            yield following[0].last.result != "failed"
        elif not following and run.status is not RunStatus.CANCELLED:
            yield False


def _needed_a_person(run: _Run, repaired: Collection[_Version]) -> bool:
    return any(
        (bool(each.reasons) and each.outcome != "waived") or (run.edition, each.version) in repaired
        for each in run.requests
    )


def _versions_that_took_a_person(tx: Transaction) -> set[_Version]:
    said = select(_EFFECTS.c.scope, _EFFECTS.c.version).join(_LOG).where(_LOG.c.cause.in_(_SAID_BY_A_PERSON))
    return {(row.scope, row.version) for row in tx.db.execute(said)}


def _duplicates(
    tx: Transaction, in_domains: Sequence[ColumnElement[bool]], since: datetime, until: datetime
) -> Iterator[bool]:
    dated = tx.db.execute(select(runs.c.domain, runs.c.day).where(*in_domains).distinct())
    editions = {Edition(domain=row.domain, day=row.day).id for row in dated}
    first_send = func.min(_LOG.c.at)
    sent = select(_LOG.c.key).where(_LOG.c.cause == Cause.CLAIMED).group_by(_LOG.c.key)
    query = (
        select(_LOG.c.key, _LOG.c.cause, _EFFECTS.c.scope, _EFFECTS.c.destination)
        .join(_EFFECTS)
        .where(_LOG.c.key.in_(sent.having(first_send >= since, first_send < until)))
        .order_by(_LOG.c.key, _LOG.c.id)
    )
    for _, rows in groupby(tx.db.execute(query), key=lambda row: row.key):
        log = list(rows)
        if log[0].scope in editions:
            takes_repeats = log[0].destination["guarantee"] == Guarantee.PLAIN
            yield takes_repeats and _may_have_arrived_twice(Cause(row.cause) for row in log)


def _may_have_arrived_twice(log: Iterable[Cause]) -> bool:
    copies = 0  # Of the part in hand: the sends that were not certainly refused.
    for cause in log:
        if cause is Cause.CLAIMED:
            copies += 1
        elif cause in _DID_NOT_ARRIVE:
            copies = max(0, copies - 1)
        elif cause is Cause.FORGOTTEN:
            copies = max(1, copies)
        elif cause in (Cause.PART_ARRIVED, Cause.NEXT_RECIPIENT, Cause.BACK_IN_DOUBT):
            if copies > 1:
                return True
            copies = 1 if cause is Cause.BACK_IN_DOUBT else 0
    return copies > 1


def _review_seconds(found: Iterable[_Run]) -> float | None:
    waits = [
        (each.closed_at - each.opened_at).total_seconds()
        for run in found
        for each in run.requests
        if each.closed_at and each.outcome in _ANSWERED
    ]
    return median(waits) if waits else None


def _dates(since: datetime, until: datetime) -> list[date]:
    first, last = since.astimezone(UTC).date(), (until - timedelta.resolution).astimezone(UTC).date()
    return [first + timedelta(n) for n in range((last - first).days + 1)]


def _day(day: date, found: Sequence[_Run]) -> Day:
    statuses = Counter(run.status for run in found)
    return Day(
        day=day,
        completed=statuses[RunStatus.COMPLETED],
        partial=statuses[RunStatus.COMPLETED_PARTIAL],
        failed=statuses[RunStatus.FAILED],
        cancelled=statuses[RunStatus.CANCELLED],
        open=sum(not run.status.ended for run in found),
        usd=sum(run.usd for run in found),
        review_seconds=_review_seconds(found),
    )
