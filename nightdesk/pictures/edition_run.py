"""What an edition's run did: a column for each revision, and a box for each time that a node ran."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from briefing.phrases import Phrase, count, joined, term
from briefing.run.contract import NodeContract
from briefing.run.status import RunStatus
from nightdesk.pictures.picture import Mark, Picture
from store import reviews
from store.database import Transaction
from store.reports.runs import revisions_of
from store.runs import Run, checkpoints
from store.runs.checkpoints import NodeTrace

_MARKS: dict[str, Mark] = {"committed": "done", "reused": "reused", "refused": "refused", "failed": "failed"}
_FINISHED = ("committed", "reused")


def draw(tx: Transaction, run: Run, graph: Mapping[str, NodeContract]) -> Picture:
    traces = checkpoints.traces_of(tx, run.id)
    earlier = checkpoints.traces_of(tx, run.corrects) if run.corrects else []
    changes = {each.revision: each for each in revisions_of(tx, run)}
    requests = {each.revision: each for each in reviews.requests_of(tx, run.id)}
    numbers = sorted({*changes, *(each.revision for each in traces)})
    picture, group = Picture(columns=True), None
    for number in numbers:
        before, group = group, picture.begin_group(Phrase("revision {number}", number))
        if before:
            picture.arrow(before, group)
        if change := changes.get(number):
            heading = change.change, Phrase("by {by}", change.by)
        else:
            heading = run.id, Phrase("{type} trigger", run.trigger.type)
        finished = [each for each in (*earlier, *traces) if each.revision < number and each.result in _FINISHED]
        column = _Column(picture, picture.box(*heading, shape="note"), graph, finished)
        live = number == numbers[-1] and not run.status.ended
        for trace, retries in _attempts([each for each in traces if each.revision == number]):
            column.add(trace, retries, live=live)
            if trace.result in _FINISHED and _leads_to_gate(graph, trace.node) and number in requests:
                column.add_review(requests[number])
    last = picture.boxes[-1].id if picture.boxes else picture.box(run.id, shape="note")
    if run.status is not RunStatus.WAITING_FOR_HUMAN:
        picture.arrow(last, picture.box(term(run.status), run.ending or "", shape="note"))
    return picture


class _Column:
    def __init__(
        self, picture: Picture, top: str, graph: Mapping[str, NodeContract], earlier: Sequence[NodeTrace]
    ) -> None:
        self._picture, self._last, self._graph = picture, top, graph
        self._earlier = earlier
        self._visits: Counter[str] = Counter()
        self._node: NodeContract | None = None
        self._laps: Counter[str] = Counter()

    def add(self, trace: NodeTrace, retries: int, *, live: bool) -> None:
        mark, why = _MARKS.get(trace.result, "running" if live else "stopped"), ""
        if trace.result == "committed" and (replaced := self._replaced_by(trace)):
            changed = trace.inputs_changed_since(replaced)
            mark, why = "redone", Phrase("{slots} changed", joined(" and ", changed)) if changed else ""
        self._visits[trace.node] += 1
        done = Phrase("{steps} done", count(trace.steps_done, "step")) if trace.steps_done else ""
        reused = Phrase("{steps} reused", count(trace.steps_reused, "step")) if trace.steps_reused else ""
        steps = joined(", ", [done, reused])
        attempt = Phrase("attempt {number}", retries + 1) if retries else ""
        box = self._picture.box(trace.node, trace.summary, steps, attempt, why, mark=mark)
        if self._node and (loop := self._node.loop) and trace.node == loop.to:
            self._laps[loop.name] += 1
            lap = Phrase("{loop} loop, lap {laps}", loop.name, self._laps[loop.name])
            self._picture.arrow(self._last, box, lap, "thick")
        else:
            self._picture.arrow(self._last, box)
        self._last, self._node = box, self._graph.get(trace.node) if trace.result in _FINISHED else None

    def _replaced_by(self, trace: NodeTrace) -> NodeTrace | None:
        """The same visit to the node, in the last revision that finished it."""
        own = [each for each in self._earlier if each.node == trace.node]
        visits, number = [each for each in own if each.revision == own[-1].revision], self._visits[trace.node]
        return visits[number] if number < len(visits) else None

    def add_review(self, request: reviews.Request) -> None:
        outcome = request.outcome and term(request.outcome, request.outcome.replace("_", " "))
        if request.reviewer:
            outcome = Phrase("{action} by {by}", outcome, request.answered_by)
        box = self._picture.box("review", outcome or "", shape="gate", mark=None if request.outcome else "waiting")
        self._picture.arrow(self._last, box)
        self._last = box


def _attempts(traces: Sequence[NodeTrace]) -> Iterator[tuple[NodeTrace, int]]:
    """The last attempt of each visit to a node, and how many came before it."""
    retries = 0
    for trace, following in zip(traces, [*traces[1:], None], strict=False):
        if trace.result == "retrying" and following and following.node == trace.node:
            retries += 1
        else:
            yield trace, retries
            retries = 0


def _leads_to_gate(graph: Mapping[str, NodeContract], name: str) -> bool:
    then = graph[name].then if name in graph else None
    return then is not None and graph[then].needs_approval
