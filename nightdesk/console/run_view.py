"""A run as its page shows it."""

from dataclasses import dataclass
from datetime import datetime

from activities.targets.site import paths
from activities.targets.site.views import site_of
from briefing.edition import Briefing, Parcel
from briefing.ids import Edition
from briefing.run.contract import GATE_NODE
from briefing.run.graph import GRAPH
from nightdesk.console.changes import DraftChange, compare
from nightdesk.console.finding_view import ShownFinding, findings_of
from nightdesk.console.views import ShownReport, last_sends, shown_report
from nightdesk.pictures import edition_run
from nightdesk.pictures.picture import Box
from settle.effects import Status
from settle.sql import versions_in
from store import stops, values
from store.access import act_log
from store.access.act_log import Act
from store.access.users import User
from store.database import Transaction
from store.reports import deliveries, overview
from store.reports.runs import report
from store.runs import find_run, public_versions
from store.runs.checkpoints import NodeTrace


@dataclass(frozen=True)
class Bar:
    """An attempt at a node, in percent of the time that the run spent working."""

    trace: NodeTrace
    start: float
    width: float


@dataclass(frozen=True)
class Difference:
    """Between a version and the last text before it that readers may have had."""

    since: int
    changes: list[DraftChange]


@dataclass(frozen=True)
class RunView:
    report: ShownReport
    newest_run: str
    graph: list[list[Box]]
    """For each revision."""
    timeline: list[Bar]
    acts: list[Act]
    texts: dict[int, Briefing]
    """Of each version, by its number."""
    differences: dict[int, Difference]
    sent: dict[str, datetime]
    """When each delivery was last sent, by its key."""
    sends_are_held: bool
    standing: int | None
    """The version that readers have or are about to."""
    restorable: list[int]
    left_behind: list[str]
    """The targets that keep an earlier text at an earlier address."""
    findings: list[ShownFinding]

    @property
    def published_page(self) -> str | None:
        """The public page, once every target has the text. Until then, or with no such address, the console's copy."""
        readers = self.report.readers
        if readers.have != "text" or not readers.version or not (text := self.texts[readers.version]).topics:
            return None
        site, file = site_of(text), paths.page(text.date)
        public = site.url and not readers.unconfirmed
        return site.link(file) if public else f"/runs/{self.report.run_id}/published/{file}"

    @property
    def is_on_its_way(self) -> bool:
        """Whether the text that stands is being sent, with nothing to hold it up."""
        run = self.report
        if run.publish_at or self.sends_are_held or not self.standing or not self.texts[self.standing].topics:
            return False
        its = [each for each in run.effects if each.version == self.standing]
        leaving = (
            each.status is Status.IN_FLIGHT or (each.status is Status.PLANNED and not each.sends) for each in its
        )
        return any(leaving) if its else self.is_approved

    @property
    def can_be_withdrawn(self) -> bool:
        """Also a version whose text a restore has lost, since readers still have it."""
        standing = (each for each in self.report.versions if each.number == self.standing)
        return any(each.kind != "withdrawn" or each.revoked for each in standing)

    @property
    def is_approved(self) -> bool:
        """Whether the run is still on its way out, on an approval that a change would cancel."""
        run = self.report
        return not run.status.ended and any(each.version and each.revision == run.revision for each in run.reviews)

    @property
    def retries(self) -> int:
        return sum(each.result == "retrying" for each in self.report.traces)

    @property
    def tokens(self) -> int:
        return sum(call.input_tokens + call.output_tokens for call in self.report.model_calls)

    @property
    def usd(self) -> float | None:
        """None if some call's price is unknown."""
        prices = [call.usd for call in self.report.model_calls]
        return None if None in prices else sum(filter(None, prices))


def run_view(tx: Transaction, run_id: str, user: User) -> RunView:
    run = find_run(tx, run_id)
    whole, picture = shown_report(tx, report(tx, run), user), edition_run.draw(tx, run, GRAPH).fitted()
    texts = {each.number: values.load(tx, each.digest, Briefing) for each in versions_in(tx.db, run.edition.id)}
    public = public_versions(tx, run.edition)
    standing = public[-1] if public else None
    return RunView(
        report=whole,
        newest_run=find_run(tx, run.edition.id).id,
        graph=[[box for box in picture.boxes if box.group == group] for group in picture.groups],
        timeline=_timeline(whole.traces),
        acts=act_log.on_edition(tx, run.edition),
        texts=texts,
        differences=_differences(texts, public),
        sent=last_sends(tx, (each.key for each in whole.effects)),
        sends_are_held=stops.of_sends(tx, run.edition.domain) is not None,
        standing=standing,
        left_behind=deliveries.left_behind(tx, run.edition.id),
        findings=findings_of(tx, run.edition),
        restorable=[each for each in public if standing and texts[each].topics and texts[each] != texts[standing]],
    )


def published_parcel(tx: Transaction, edition: Edition) -> Parcel | None:
    """The text that readers have."""
    readers = overview.readers_of(tx, edition)
    if readers.have != "text":
        return None
    (version,) = (each for each in versions_in(tx.db, edition.id) if each.number == readers.version)
    parcel = Parcel(
        key=version.digest,
        kind="published",
        version=version.number,
        digest=version.digest,
        authorised_at=version.authorised_at,
        corrected=version.kind in ("corrected", "restored"),
        briefing=values.load(tx, version.digest, Briefing),
    )
    return parcel if parcel.briefing.topics else None


def _differences(texts: dict[int, Briefing], public: list[int]) -> dict[int, Difference]:
    differences, since = {}, None
    for number, text in texts.items():
        if text.topics and since:
            differences[number] = Difference(since, compare(texts[since], text))
        if text.topics and number in public:
            since = number
    return differences


def _timeline(traces: tuple[NodeTrace, ...]) -> list[Bar]:
    """The waits for a person are left out, or a day of waiting would make every node a hairline."""
    spans: list[tuple[float, float]] = []
    clock, before = 0.0, None
    for trace in traces:
        if before and before.revision == trace.revision and before.node != GATE_NODE:
            clock += _seconds(before.finished_at, trace.started_at)
        spans.append((clock, length := _seconds(trace.started_at, trace.finished_at)))
        clock, before = clock + length, trace
    scale = 100 / (clock or 1)
    return [Bar(trace, start * scale, length * scale) for trace, (start, length) in zip(traces, spans, strict=True)]


def _seconds(start: datetime, end: datetime) -> float:
    return max(0, (end - start).total_seconds())
