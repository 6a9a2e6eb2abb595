"""`replay`: recomputes an edition from one of its checkpoints, and says what differs from what the run recorded."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Annotated, Any, Literal

from typer import Option

from activities.edition.replay import Replayed, Walk, place_of, replayable
from activities.edition.replay.sandbox import Sandbox
from activities.web.client import Web
from activities.web.pool import Pool
from briefing.edition import Briefing, Topic
from briefing.failure import BadInput
from briefing.ids import parse_run
from briefing.news import Article
from briefing.phrases import count
from briefing.policy import Policy
from briefing.record import Record, Ref, Time
from briefing.run import differences
from briefing.run.contract import FIRST_NODE
from briefing.run.graph import GRAPH, GRAPH_VERSION, Graph
from briefing.run.state import BRIEFING, CANDIDATES, EVIDENCE, POLICY, RunState, StateSlot
from nightdesk.cli import display
from nightdesk.cli.arguments import Json, RunName, group
from nightdesk.cli.exits import DONE
from nightdesk.cli.lookup import existing_database
from store.database import Database
from store.runs.recordings import PastDatabase, RecordedNode, Recording, recording_of
from store.upkeep import retention
from store.workspace import Workspace

commands = group()

_LINES_SHOWN = 12
_VERDICTS = {
    "same": "= {name} {node.replayed}",
    "differs": "≠ {name} {node.replayed}",
    "only_in_replay": "+ {name} only in the replay: {node.replayed}",
    "only_in_run": "- {name} only in the run: {node.recorded}",
}
_SLOTS = {slot.name: slot for member in Graph for slot in member.value.writes}


class NodeComparison(Record):
    node: str
    visit: int
    """From 1. A loop brings a run to a node more than once."""
    result: Literal["same", "differs", "only_in_replay", "only_in_run"]
    recorded: str | None
    replayed: str | None
    """Each side's summary."""
    differences: tuple[str, ...] = ()


class Text(Record):
    digest: Ref
    topics: tuple[Topic, ...]


class ReplayReport(Record):
    run_id: str
    revision: int
    from_node: str
    checkpoint_id: str | None
    same: bool
    nodes: tuple[NodeComparison, ...]
    recorded: Text | None
    replayed: Text | None
    """None for a side that made no briefing."""
    differences: tuple[str, ...]
    """Between the two briefings."""
    fetched: dict[str, Time]
    not_stored: tuple[str, ...]
    unanswered: int
    notes: tuple[str, ...]


def check_start(start: str) -> None:
    nodes = replayable(GRAPH)
    if start in GRAPH and start not in nodes:
        raise BadInput(
            f"--from: {start} is never replayed, as a replay asks and sends nothing. The last is {nodes[-1]}"
        )
    if start not in nodes:
        raise BadInput(f"--from: {start!r} is not a node. A replay can start at {', '.join(nodes)}")


async def recompute(
    workspace: Workspace,
    database: Database,
    name: str,
    start: str = FIRST_NODE,
    *,
    revision: int | None = None,
    reread: bool = False,
    current_policy: bool = False,
    on_node: Callable[[NodeComparison], None] = lambda _: None,
) -> ReplayReport:
    check_start(start)
    recording = await database.read(recording_of, name, revision)
    place = place_of(recording, start)
    policy = workspace.read_policy(recording.run.edition.domain) if current_policy else None
    with closing(PastDatabase(database, recording)) as past:
        async with Web() as web, Pool() as pool:
            sandbox = Sandbox(workspace, past, web, pool, reread)
            walk = Walk(sandbox, recording, GRAPH, await sandbox.keep(policy) if policy else None)
            visits = Counter(each.checkpoint.node for each in recording.passages[:place])
            ahead = [each for each in recording.passages[place:] if each.checkpoint.node in replayable(GRAPH)]
            nodes, last = [], RunState()
            async for replayed in walk.nodes_from(start):
                visits[replayed.node] += 1
                nodes.append(await _compared(sandbox, replayed, visits[replayed.node]))
                on_node(nodes[-1])
                ahead, last = [each for each in ahead if each is not replayed.recorded], replayed.state
            for passage in ahead:
                visits[passage.checkpoint.node] += 1
                nodes.append(_skipped(passage, visits[passage.checkpoint.node]))
                on_node(nodes[-1])
        old, new = [await _slot(sandbox, each, BRIEFING) for each in (recording.state, last)]
        stored_policy = await _slot(sandbox, recording.state, POLICY)
        extracted = await _slot(sandbox, last, CANDIDATES) if _extracts(nodes) else None
    pruned = await database.read(retention.count_pruned, {each.page for each in extracted or () if each.page})
    recorded, now = _text(recording.state, old), _text(last, new)
    return ReplayReport(
        run_id=recording.run.id,
        revision=recording.revision,
        from_node=start,
        checkpoint_id=recording.passages[place - 1].checkpoint.id if place else None,
        same=recorded == now and all(each.result == "same" for each in nodes),
        nodes=tuple(nodes),
        recorded=recorded,
        replayed=now,
        differences=tuple(differences.of_briefings(old, new)) if old and new else (),
        fetched=sandbox.fetched,
        not_stored=tuple(sorted(sandbox.not_stored)),
        unanswered=len(sandbox.unanswered),
        notes=(
            *_of_policy(stored_policy, policy, recording.passages[:place]),
            *_caveats(sandbox, recording, start, pruned),
        ),
    )


async def _compared(sandbox: Sandbox, replayed: Replayed, visit: int) -> NodeComparison:
    said = {"node": replayed.node, "visit": visit, "replayed": replayed.result.summary}
    if not (recorded := replayed.recorded):
        return NodeComparison.model_validate(said | {"result": "only_in_replay", "recorded": None})
    result, trace, lines = replayed.result, recorded.trace, []
    if (trace.error and trace.error.detail) != (result.failure and result.failure.detail):
        lines += [f"the run failed here: {trace.error.detail}"] if trace.error else []
        lines += [f"the replay fails here: {result.failure.detail}"] if result.failure else []
    changed = [name for name, ref in result.writes.items() if trace.output_refs.get(name, ref) != ref]
    titles = await _titles(sandbox, recorded.checkpoint.state, replayed.state) if changed else {}
    for name in changed:
        old, new = await _values(sandbox, _SLOTS[name], trace.output_refs[name], result.writes[name])
        lines += differences.of_slot(name, old, new, titles)
    lines += differences.of_findings(recorded.findings, result.findings)
    if loop := GRAPH[replayed.node].loop:
        then, now = (each.loops.get(loop.name) for each in (recorded.checkpoint.state, replayed.state))
        if then and now and then.exit != now.exit:
            lines.append(f"the {loop.name} loop {_course(now.exit)}, where in the run it {_course(then.exit)}")
    verdict = {"result": "differs" if lines else "same", "recorded": trace.summary, "differences": lines}
    return NodeComparison.model_validate(said | verdict)


def _extracts(nodes: Sequence[NodeComparison]) -> bool:
    return any(each.replayed is not None and EVIDENCE.name in GRAPH[each.node].writes for each in nodes)


def _skipped(passage: RecordedNode, visit: int) -> NodeComparison:
    trace = passage.trace
    return NodeComparison(node=trace.node, visit=visit, result="only_in_run", recorded=trace.summary, replayed=None)


def _course(exit: str | None) -> str:
    return f"ends ({exit})" if exit else "takes another lap"


async def _values(sandbox: Sandbox, slot: StateSlot[Any], *refs: Ref) -> list[Any]:
    sides = [await sandbox.load_one(ref, slot.type) for ref in refs]
    if slot is not EVIDENCE:
        return sides
    common = sides[0].items() & sides[1].items()
    return [await sandbox.load(dict(sorted(side.items() - common)), Article) for side in sides]


async def _slot(sandbox: Sandbox, at: RunState, slot: StateSlot[Any]) -> Any:
    return await sandbox.load_one(at.values[slot.name], slot.type) if slot.name in at.values else None


async def _titles(sandbox: Sandbox, *states: RunState) -> dict[str, str]:
    return {each.item.url: each.item.title for at in states for each in await _slot(sandbox, at, CANDIDATES) or ()}


def _text(at: RunState, briefing: Briefing | None) -> Text | None:
    return Text(digest=at.values[BRIEFING.name], topics=briefing.topics) if briefing else None


def _of_policy(stored: Policy | None, current: Policy | None, before: Sequence[RecordedNode]) -> Iterator[str]:
    if not (stored and current):
        return
    if not (keys := differences.changed_fields(stored, current)):
        yield "The policy file is the same as the run's policy."
        return
    yield f"The policy file differs from the run's policy in {keys}."
    earlier = dict.fromkeys(each.checkpoint.node for each in before)
    if readers := [name for name in earlier if name in GRAPH and POLICY.name in GRAPH[name].reads]:
        yield f"Results made under the run's policy were kept for {', '.join(readers)}. Leave out --from to redo them."


def _caveats(sandbox: Sandbox, recording: Recording, start: str, pruned: int) -> Iterator[str]:
    if pruned:
        yield f"Retention has pruned {count(pruned, 'page')}, so their stored text was used and not extracted again."
    if sandbox.not_stored:
        links = count(len(sandbox.not_stored), "link")
        yield f"The replay went without {links} that the run never read. Add --reread to fetch what is missing."
    if sandbox.unanswered:
        yield (
            f"There is no recorded reply to {count(len(sandbox.unanswered), 'prompt')}, and no model was called. "
            "Those topics stay quoted or untranslated here, where a real run would ask the model."
        )
    if times := sandbox.fetched.values():
        yield f"Read {count(len(times), 'link')} again, from {min(times):%Y-%m-%d %H:%M} UTC."
    elif sandbox.reread:
        yield f"--reread changed nothing, as nothing from {start} on read the web."
    if (following := recording.passages[-1].checkpoint.next_node) in replayable(GRAPH):
        yield f"Revision {recording.revision} of the run has no result from {following} on."
    if (version := (recording.run.runtime or {}).get("graph_version", GRAPH_VERSION)) != GRAPH_VERSION:
        yield f"The run had the graph {version}, and this release has {GRAPH_VERSION}."


@commands.command()
async def replay(
    name: RunName,
    start: Annotated[str, Option("--from", metavar="NODE", help="The first node to recompute.")] = "run_init",
    current_policy: Annotated[bool, Option("--current-policy", help="Try the policy file as it is now.")] = False,
    reread: Annotated[bool, Option("--reread", help="Read the web again, and not the stored copies.")] = False,
    revision: Annotated[int | None, Option(min=1, metavar="N", help="The run's last by default.")] = None,
    json: Json = False,
) -> int:
    """Recompute an edition and show what differs. Nothing is sent, stored or paid for."""
    parse_run(name)
    check_start(start)
    workspace = Workspace()
    report = await recompute(
        workspace,
        existing_database(workspace, f"run: {name}"),
        name,
        start,
        revision=revision,
        reread=reread,
        current_policy=current_policy,
        on_node=(lambda _: None) if json else _print_node,
    )
    if json:
        display.as_json(report)
    else:
        _print_outcome(report)
    return DONE


def _print_node(node: NodeComparison) -> None:
    name = node.node + (f" ({node.visit})" if node.visit > 1 else "")
    was = f" (was: {node.recorded})" if node.result == "differs" and node.recorded != node.replayed else ""
    display.say(_VERDICTS[node.result].format(name=f"{name:<24}", node=node) + was)
    _print_lines(node.differences)


def _print_lines(lines: Sequence[str]) -> None:
    for line in lines[:_LINES_SHOWN]:
        display.say(f"    {line}")
    if len(lines) > _LINES_SHOWN:
        display.say(f"    …and {len(lines) - _LINES_SHOWN:,} more, which --json lists")


def _print_outcome(report: ReplayReport) -> None:
    first = next((each.node for each in report.nodes if each.result != "same"), None)
    verdict = "no difference" if report.same else f"the first difference is at {first or report.nodes[-1].node}"
    display.say(f"\n{report.run_id}, revision {report.revision}, from {report.from_node}: {verdict}.")
    if report.recorded == report.replayed:
        display.say(f"The run and the replay both made {_told(report.recorded)}.")
    else:
        display.say(f"The run made {_told(report.recorded)}. The replay makes {_told(report.replayed)}.")
        _print_lines(report.differences)
    for note in report.notes:
        display.say(note)
    display.note("Nothing was sent or stored.")


def _told(text: Text | None) -> str:
    return f"{count(len(text.topics), 'topic')} with the digest {text.digest[:12]}" if text else "no briefing"
