"""A run as people and scripts see it, from SQL alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import Field

from briefing.edition import Remark, Tag, Topic
from briefing.messages import OpenReview
from briefing.news import Event, Item, LeftOut, Selection
from briefing.phrases import Wording
from briefing.policy import Policy
from briefing.record import Record, Time
from briefing.run import state as slots
from briefing.run.lineage import Lineage
from briefing.run.loops import LoopState
from briefing.run.state import Gap, RunState, SourceHealth, StateSlot
from briefing.run.status import RunStatus
from briefing.run.timing import in_words
from settle import effects
from settle.sql import changes_in, current_authority, effects_in, refusals_in, versions_in
from store import reviews, stops, values
from store.database import Transaction
from store.memory import held_over
from store.runs import Run, checkpoints, model_calls
from store.runs.checkpoints import Checkpoint, NodeTrace
from store.runs.model_calls import ModelCall

NEAR_MISSES = 8


class NodeWork(Record):
    node: str
    why: str
    steps_done: int
    steps_reused: int


class RevisionReport(Record):
    revision: int
    change: Wording
    by: Wording
    at: Time
    reused: tuple[NodeWork, ...]
    redone: tuple[NodeWork, ...]
    refused: tuple[NodeWork, ...]
    """Work of the revision before, which this change overtook."""


class Manifest(Record):
    """Which runtime and policy made a run, so that it can be understood after both have changed."""

    run_id: str
    domain_id: str
    thread_id: str
    trigger_type: str
    trigger_time: Time
    scheduler_id: str | None
    nightdesk_version: str | None = None
    graph_version: str | None = None
    domain_policy_version: str | None
    model_profile: str | None = None
    tool_profile: str | None = None
    checkpoint_backend: str | None = None
    store_backend: str | None = None
    effect_ledger: str | None = None
    human_gate_policy: str | None
    started_at: Time | None
    finished_at: Time | None
    terminal_status: RunStatus | None


class CandidateReport(Record):
    url: str
    title: str
    published: Time | None
    carried_since: date | None
    """If it comes from the backlog, the day from which its age counts."""


class LeftOutReport(Record):
    id: str
    title: str
    urls: tuple[str, ...]
    reason: Wording
    remedy: Wording
    runner_up: bool
    held: bool
    age_days: int
    """0 for the day's own news."""


class EffectReport(Record):
    key: str
    edition: str = Field(validation_alias="scope")
    target: str
    version: int
    status: effects.Status
    sends: int
    detail: Wording


class VersionReport(Record):
    number: int
    kind: str
    digest: str
    restores: int | None
    authorised_by: str
    authorised_at: Time
    revoked: bool


class RefusalReport(Record):
    subject: str
    reason: str
    detail: Any
    at: Time


class CheckpointReport(Checkpoint):
    checkpoint_id: str


class Masthead(Record):
    """What is approved besides the topics."""

    name: str
    about: str | None
    language: str
    site_url: str | None
    intro: Remark | None
    corrections: tuple[Remark, ...]


class RunSummary(Record):
    run_id: str
    workflow_id: str
    domain: str
    date: date
    status: RunStatus
    ending: Wording | None
    held: Wording | None
    review: OpenReview | None
    publish_at: Time | None
    """Null unless an approval is waiting for its time, and so are the next two."""
    approved_by: Wording | None
    timezone: str | None
    """The policy's, in which people read and type that time."""

    @property
    def local_publish_at(self) -> datetime | None:
        return self.publish_at.astimezone(ZoneInfo(self.timezone)) if self.publish_at and self.timezone else None

    @property
    def goes_out(self) -> str | None:
        """`publish_at`, for people."""
        return in_words(local) if (local := self.local_publish_at) else None


class RunReport(RunSummary):
    revision: int
    corrects: str | None
    revisions: tuple[RevisionReport, ...]
    sources: tuple[SourceHealth, ...]
    candidates: tuple[CandidateReport, ...]
    masthead: Masthead | None
    topics: tuple[Topic, ...]
    advice: dict[str, Wording]
    """Why a model chose a topic, by the topic's id."""
    age_days: dict[str, int]
    """For each topic that is not the day's own news, by its id."""
    tags: tuple[Tag, ...]
    """Those of its policy, which an edit may give to a topic."""
    followed_titles: dict[str, str]
    """For each topic that has `follows`, by its id, the title of that earlier topic if it can still be read."""
    unlinked: tuple[str, ...]
    """The ids of the topics whose link an editor has taken away."""
    left_out: tuple[LeftOutReport, ...]
    near_misses: tuple[LeftOutReport, ...] | None
    """Those of `left_out` that came closest to being topics. None unless the day is short of topics."""
    versions: tuple[VersionReport, ...]
    effects: tuple[EffectReport, ...]
    gaps: tuple[Gap, ...]
    flags: tuple[Wording, ...]
    notes: tuple[Wording, ...]
    loops: dict[str, LoopState]
    model_calls: tuple[ModelCall, ...]
    reviews: tuple[reviews.Request, ...]
    refusals: tuple[RefusalReport, ...]
    manifest: Manifest
    checkpoints: tuple[CheckpointReport, ...]
    traces: tuple[NodeTrace, ...]


def summarise(tx: Transaction, run: Run) -> RunSummary:
    request = reviews.open_request_of(tx, run.id)
    waiting = reviews.waiting_approval(tx, run.id) if run.status is RunStatus.PUBLISHING else None
    policy = values.load_slot(tx, checkpoints.newest_state(tx, run.id), slots.POLICY) if waiting else None
    return RunSummary(
        run_id=run.id,
        workflow_id=run.edition.id,
        domain=run.edition.domain,
        date=run.edition.day,
        status=run.status,
        ending=run.ending,
        held=stops.holding(tx, run.edition.domain, run.status),
        review=request.as_open() if request else None,
        publish_at=waiting.publish_at if waiting else None,
        approved_by=waiting.answered_by if waiting else None,
        timezone=policy.zone.key if policy else None,
    )


def report(tx: Transaction, run: Run, *, with_work: bool = True) -> RunReport:
    """`with_work` is for the checkpoints, the traces and what each revision redid, which grow with every edit."""
    head = checkpoints.newest(tx, run.id)
    saved = checkpoints.all_of(tx, run.id) if with_work else []
    authority = current_authority(tx.db, run.edition.id)
    assert authority, "opening a run makes its scope"
    revision = head.revision if run.status.ended and head else authority.revision
    state = head.state if head and head.revision == revision else RunState()
    findings = checkpoints.findings_of(tx, state)
    briefing = values.load_slot_if_written(tx, state, slots.BRIEFING)
    listed_in = slots.CANDIDATES if slots.CANDIDATES.name in state.values else slots.DISCOVERED
    items = [candidate.item for candidate in values.load_slot_if_written(tx, state, listed_in) or ()]
    since = {url: each.since for url, each in (values.load_slot_if_written(tx, state, slots.BACKLOG) or {}).items()}
    left_out = _left_out(tx, run, state, items)
    chosen = _events_of(tx, state, briefing.topics) if briefing else {}
    policy = values.load_slot(tx, state, slots.POLICY) if briefing else None
    is_short = briefing and policy and len(briefing.topics) < policy.topics
    lineage = values.load_slot_if_written(tx, state, slots.LINEAGE) or Lineage()
    topics = briefing.topics if briefing else ()
    return RunReport.model_validate(
        {
            **dict(summarise(tx, run)),
            "revision": revision,
            "corrects": run.corrects,
            "revisions": revisions_of(tx, run, with_work=with_work),
            "sources": values.load_slot_if_written(tx, state, slots.SOURCES) or (),
            "candidates": [dict(item) | {"carried_since": since.get(item.url)} for item in items],
            "masthead": briefing,
            "topics": topics,
            "tags": policy.tags_for(briefing.language) if briefing and policy else (),
            "followed_titles": {each.id: title for each in topics if (title := lineage.title_of(each.follows))},
            "unlinked": [each.id for each in run.inputs.topics if each.unlinked and each.id in chosen],
            "advice": {topic_id: event.advice for topic_id, event in chosen.items() if event.advice},
            "age_days": {topic_id: event.age_days for topic_id, event in chosen.items() if event.age_days},
            "left_out": left_out,
            "near_misses": _near_misses(left_out, is_empty=not briefing.topics) if briefing and is_short else None,
            "versions": versions_in(tx.db, run.edition.id),
            "effects": effects_in(tx.db, run.edition.id),
            "gaps": findings.gaps,
            "flags": findings.flags,
            "notes": findings.notes,
            "loops": state.loops,
            "model_calls": model_calls.calls_of(tx, run.id),
            "reviews": reviews.requests_of(tx, run.id),
            "refusals": refusals_in(tx.db, run.edition.id),
            "manifest": manifest_of(tx, run),
            "checkpoints": [CheckpointReport(**dict(each), checkpoint_id=each.id) for each in saved],
            "traces": checkpoints.traces_of(tx, run.id) if with_work else (),
        },
        from_attributes=True,
    )


def revisions_of(tx: Transaction, run: Run, *, with_work: bool = True) -> list[RevisionReport]:
    changes = [each for each in changes_in(tx.db, run.edition.id) if each.detail["run_id"] == run.id]
    traced = filter(None, (run.corrects, run.id)) if changes and with_work else ()
    work = _work(trace for run_id in traced for trace in checkpoints.traces_of(tx, run_id))
    return [
        RevisionReport(
            revision=change.revision,
            change=change.detail["summary"],
            by=change.detail["by"],
            at=change.at,
            reused=tuple(work[change.revision, "reused"]),
            redone=tuple(work[change.revision, "committed"]),
            refused=tuple(work[change.revision - 1, "refused"]),
        )
        for change in changes
    ]


def _work(traces: Iterable[NodeTrace]) -> defaultdict[tuple[int, str], list[NodeWork]]:
    """By revision and result."""
    work: defaultdict[tuple[int, str], list[NodeWork]] = defaultdict(list)
    finished: dict[str, NodeTrace] = {}
    for each in traces:
        why = _why(each, finished.get(each.node))
        done = NodeWork(node=each.node, why=why, steps_done=each.steps_done, steps_reused=each.steps_reused)
        work[each.revision, each.result].append(done)
        if each.result in ("committed", "reused"):
            finished[each.node] = each
    return work


def _why(trace: NodeTrace, finished: NodeTrace | None) -> str:
    if trace.result == "refused":
        return trace.summary
    if trace.result == "reused":
        return "their inputs are unchanged"
    if not finished:
        return "not finished before the change"
    changed = trace.inputs_changed_since(finished)
    return f"{' and '.join(changed)} changed" if changed else "checked again in every revision"


def _left_out(tx: Transaction, run: Run, state: RunState, items: list[Item]) -> list[LeftOutReport]:
    titles, held = {item.url: item.title for item in items}, held_over.urls_from(tx, run.edition)
    return [
        LeftOutReport(
            id=each.event.id,
            title=titles[each.event.urls[0]],
            urls=each.event.urls,
            reason=each.reason,
            remedy=each.remedy,
            runner_up=slot is slots.RANKED_EVENTS,
            held=not held.isdisjoint(each.event.urls),
            age_days=each.event.age_days,
        )
        for slot, each in left_out_by_slot(tx, state)
    ]


def left_out_by_slot(tx: Transaction, state: RunState) -> Iterator[tuple[StateSlot[Selection], LeftOut]]:
    """Runners-up first. The last rule to see an event decides, since a model or an editor may let one in."""
    decided: set[str] = set()
    for slot in (slots.RANKED_EVENTS, slots.ON_SUBJECT, slots.NEW_EVENTS):
        if selection := values.load_slot_if_written(tx, state, slot):
            yield from ((slot, each) for each in selection.left_out if decided.isdisjoint(each.event.urls))
            for event in (*selection.kept, *(each.event for each in selection.left_out)):
                decided.update(event.urls)


def _events_of(tx: Transaction, state: RunState, topics: Sequence[Topic]) -> dict[str, Event]:
    by_urls = {event.urls: event for event in values.load_slot(tx, state, slots.RANKED_EVENTS).kept}
    return {topic.id: by_urls[topic.urls] for topic in topics if topic.urls in by_urls}


def _near_misses(left_out: list[LeftOutReport], *, is_empty: bool) -> list[LeftOutReport]:
    """An empty day has no review, at which its runners-up would be shown."""
    return [each for each in left_out if (is_empty if each.runner_up else each.remedy)][:NEAR_MISSES]


def manifest_of(tx: Transaction, run: Run) -> Manifest:
    return Manifest(
        run_id=run.id,
        domain_id=run.edition.domain,
        thread_id=run.thread_id,
        trigger_type=run.trigger.type,
        trigger_time=run.trigger.time,
        scheduler_id=run.trigger.scheduler_id,
        domain_policy_version=run.policy,
        human_gate_policy=values.load(tx, run.policy, Policy).review.mode if run.policy else None,
        started_at=run.started_at,
        finished_at=run.finished_at,
        terminal_status=run.status if run.status.ended else None,
        **run.runtime or {},
    )
