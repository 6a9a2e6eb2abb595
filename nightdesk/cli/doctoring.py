"""The `doctor` command."""

from contextlib import aclosing

from rich.text import Text

from briefing.checkup import Finding
from briefing.wording import count
from nightdesk import display
from nightdesk.cli.exits import DONE, FAILED
from nightdesk.cli.reading import known_domain
from nightdesk.doctor import Doctor
from store.workspace import Workspace

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


async def doctor(domain: str | None, json: bool) -> int:
    workspace, found = Workspace(), []
    only = None if domain is None else known_domain(workspace, domain)
    async with aclosing(Doctor(workspace, display.note).findings(only)) as findings:
        async for finding in findings:
            found.append(finding)
            if not json:
                _print(finding)
    states = [finding.state for finding in found]
    if json:
        display.as_json(found)
    else:
        display.say(f"\n{count(states.count('fault'), 'fault')}, {count(states.count('warning'), 'warning')}.")
    return FAILED if "fault" in states else DONE


def _print(finding: Finding) -> None:
    line = Text.assemble(
        (f"{finding.state:<8}", _COLOURS[finding.state]),
        display.plain(f"{finding.part:<10} {finding.subject}: {finding.detail}"),
        display.plain(f" [{finding.checked_by}]" if finding.checked_by else "", "dim"),
    )
    display.out.print(line, soft_wrap=True)
    if finding.fix:
        display.say(f"{'':<19}Fix: {finding.fix}")
