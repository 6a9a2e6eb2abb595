"""The commands and their arguments. Each imports its work only when it is run, so that `--help` is quick."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from nightdesk.cli import after_approval, editorial
from nightdesk.cli.arguments import AnyDomain, Domain, Json, NoWait, RunName, group
from nightdesk.cli.exits import carry_out

_ABOUT = """A daily briefing with evidence for each sentence. What was approved is what is published, once.

The workspace is the current folder, or NIGHTDESK_HOME. Start with `nightdesk demo`.
"""
app, schedule = group(_ABOUT), group("Temporal schedules.")
app.add_typer(after_approval.commands)
app.add_typer(editorial.commands)
app.add_typer(editorial.sources, name="sources")
app.add_typer(editorial.evaluation, name="eval")
app.add_typer(schedule, name="schedule")
app.add_typer(after_approval.effects, name="effects")
app.add_typer(after_approval.dlq, name="dlq")

Port = Annotated[int, Option(min=0, max=65535, help="For the embedded server. Another is taken if it is in use.")]


class Action(StrEnum):
    approve = "approve"
    reject = "reject"
    edit = "edit"
    more_evidence = "more-evidence"


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"nightdesk {version('nightdesk')}")
        raise Exit


@app.callback()
def nightdesk(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Holds the options that come before a command."""


@app.command()
def demo(json: Json = False) -> None:
    """Run the whole job on bundled sources, in the folder nightdesk-demo."""
    from nightdesk.demo import run_demo

    carry_out(run_demo(json))


@app.command()
def init(
    domain: Domain,
    more: Annotated[list[str] | None, Argument(metavar="[URL]...", help="More feeds.")] = None,
    source: Annotated[list[str] | None, Option(metavar="URL", help="An RSS, Atom or JSON feed.")] = None,
    opml: Annotated[Path | None, Option(metavar="FILE", help="A feed reader's export.")] = None,
    json: Json = False,
) -> None:
    """Write a commented policy for a new domain."""
    from nightdesk.cli import setting_up

    carry_out(setting_up.init(domain, (source or []) + (more or []), opml, json))


@app.command()
def up(port: Port = 7233, ui_port: Port = 8233) -> None:
    """Run the server, a worker and the schedules until stopped."""
    from nightdesk.cli import serving

    carry_out(serving.serve(with_schedules=True, ports=(port, ui_port)))


@app.command()
def worker(port: Port = 7233, ui_port: Port = 8233) -> None:
    """Run a worker until stopped."""
    from nightdesk.cli import serving

    carry_out(serving.serve(with_schedules=False, ports=(port, ui_port)))


@app.command()
def run(
    domain: Domain,
    date: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="Today in the policy's zone by default.")] = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Start an edition, join its live run, or report the finished one."""
    from nightdesk.cli import moving

    carry_out(moving.run(domain, date, moving.Manner(wait=not no_wait, json=json)))


@app.command()
def show(run: RunName, json: Json = False) -> None:
    """Print a run. It needs neither Temporal nor a worker."""
    from nightdesk.cli import reading

    carry_out(reading.show(run, json))


@app.command("list")
def list_runs(
    domain: AnyDomain = None,
    status: Annotated[str | None, Option(help="Only runs in this state, such as WAITING_FOR_HUMAN.")] = None,
    limit: Annotated[int, Option(min=1, max=100_000)] = 30,
    json: Json = False,
) -> None:
    """List runs, newest date first."""
    from nightdesk.cli import reading

    carry_out(reading.list_runs(domain, status, limit, json))


@app.command()
def review(
    run: RunName,
    action: Annotated[Action | None, Argument(metavar="[approve|reject|edit|more-evidence]")] = None,
    token: Annotated[str | None, Option(help="Names the request. Without it, the draft is shown first.")] = None,
    reviewer: Annotated[str | None, Option(help="The name for the record. Your login by default.")] = None,
    reason: Annotated[str | None, Option(help="Kept with the answer.")] = None,
    topic: Annotated[str | None, Option(metavar="ID", help="edit: the topic's id or number.")] = None,
    title: Annotated[str | None, Option(help="edit: its new title.")] = None,
    sentence: Annotated[int | None, Option(metavar="N", help="edit: the sentence for --text or --drop.")] = None,
    text: Annotated[str | None, Option(help="edit: that sentence in your own words.")] = None,
    position: Annotated[int | None, Option(metavar="N", help="edit: its new place in the order.")] = None,
    drop: Annotated[bool, Option("--drop", help="edit: take out the topic, or the sentence.")] = False,
    swap: Annotated[str | None, Option(metavar="ID", help="edit: the runner-up to take its place.")] = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Approve, reject or edit a draft, or ask for more evidence."""
    from nightdesk.cli import moving

    given = {"topic": topic, "title": title, "sentence": sentence, "text": text, "position": position, "swap": swap}
    edit = {name: value for name, value in (given | {"drop": drop or None}).items() if value is not None}
    fields = {"action": action and action.value, "reviewer": reviewer, "reason": reason, "edit": edit or None}
    carry_out(moving.review(run, token, fields, moving.Manner(wait=not no_wait, json=json)))


@app.command()
def revise(
    run: RunName,
    drop_url: Annotated[list[str] | None, Option(metavar="URL", help="An article or a feed to leave out.")] = None,
    add_url: Annotated[list[str] | None, Option(metavar="URL", help="An article to consider.")] = None,
    reload_policy: Annotated[bool, Option("--reload-policy", help="Read the policy file again.")] = False,
    reread_url: Annotated[list[str] | None, Option(metavar="URL", help="An article whose page has changed.")] = None,
    reopen: Annotated[bool, Option("--reopen", help="Put the published text under review, to edit it.")] = False,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Change a run's input, or start a correction of a published edition."""
    from nightdesk.cli import moving

    manner = moving.Manner(wait=not no_wait, json=json)
    carry_out(moving.revise(run, drop_url or [], add_url or [], reread_url or [], reload_policy, reopen, manner))


@app.command()
def cancel(run: RunName, no_wait: NoWait = False, json: Json = False) -> None:
    """Stop a run. Nothing of it that has not been sent will be."""
    from nightdesk.cli import moving

    carry_out(moving.cancel(run, json))


@schedule.command()
def sync(json: Json = False) -> None:
    """Make each domain's Temporal schedule match its policy."""
    from nightdesk.cli import serving

    carry_out(serving.sync_schedules(json))
