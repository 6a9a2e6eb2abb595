"""The `replay` command."""

from collections.abc import Sequence

from briefing.ids import parse_run
from briefing.wording import count
from nightdesk import display, replaying
from nightdesk.cli.exits import DONE
from nightdesk.cli.reading import existing_database
from nightdesk.replaying import NodeComparison, ReplayReport, Text
from store.workspace import Workspace

_LINES_SHOWN = 12
_VERDICTS = {
    "same": "= {name} {node.replayed}",
    "differs": "≠ {name} {node.replayed}",
    "only_in_replay": "+ {name} only in the replay: {node.replayed}",
    "only_in_run": "- {name} only in the run: {node.recorded}",
}


async def replay(name: str, start: str, revision: int | None, reread: bool, current_policy: bool, json: bool) -> int:
    parse_run(name)
    replaying.check_start(start)
    workspace = Workspace()
    report = await replaying.replay(
        workspace,
        existing_database(workspace, f"run: {name}"),
        name,
        start,
        revision=revision,
        reread=reread,
        current_policy=current_policy,
        on_node=(lambda _: None) if json else _print_node,
    )
    display.as_json(report) if json else _print_outcome(report)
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
