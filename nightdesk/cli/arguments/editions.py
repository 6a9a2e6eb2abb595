"""The arguments of the commands that start a domain, and take an edition as far as its approval."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nightdesk.cli.arguments import AnyDomain, Domain, Flags, Json, NoWait, RunName, group
from nightdesk.cli.exits import carry_out

commands = group()

RunOrDomain = Annotated[str, Argument(metavar="RUN", help="A run id, <domain>-<date>, or a domain for its latest run.")]


class ActionChoice(StrEnum):
    approve = "approve"
    reject = "reject"
    edit = "edit"
    more_evidence = "more-evidence"


@commands.command()
def demo(json: Json = False) -> None:
    """Run the whole job on bundled sources. It works in the folder nightdesk-demo."""
    from nightdesk.demo import run_demo

    carry_out(run_demo(json))


@commands.command()
def init(
    domain: Domain,
    more: Annotated[list[str] | None, Argument(metavar="[URL]...", help="More sources.")] = None,
    source: Annotated[list[str] | None, Option(metavar="URL", help="A site, a feed or a news sitemap.")] = None,
    opml: Annotated[Path | None, Option(metavar="FILE", help="A feed reader's export.")] = None,
    as_given: Annotated[bool, Option("--as-given", help="Fetch nothing, and so look for no site's feed.")] = False,
    json: Json = False,
) -> None:
    """Write a commented policy for a new domain."""
    from nightdesk.cli.commands.init import init

    carry_out(init(domain, (source or []) + (more or []), opml, as_given, json))


@commands.command()
def run(
    domain: Domain,
    date: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="Today in the policy's zone by default.")] = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Draft an edition. If it has a run already, join that or report how it ended."""
    from nightdesk.cli.commands.run import run

    carry_out(run(domain, date, Flags(wait=not no_wait, json=json)))


@commands.command()
def show(run: RunOrDomain, json: Json = False) -> None:
    """Print a run. It needs neither Temporal nor a worker."""
    from nightdesk.cli.commands.show import show

    carry_out(show(run, json))


@commands.command("list")
def list_runs(
    domain: AnyDomain = None,
    status: Annotated[str | None, Option(help="Only runs in this state, such as WAITING_FOR_HUMAN.")] = None,
    limit: Annotated[int, Option(min=1, max=100_000)] = 30,
    json: Json = False,
) -> None:
    """List runs, newest date first."""
    from nightdesk.cli.commands.show import list_runs

    carry_out(list_runs(domain, status, limit, json))


@commands.command()
def review(
    run: RunOrDomain,
    action: Annotated[ActionChoice | None, Argument(metavar="[approve|reject|edit|more-evidence]")] = None,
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
    language: Annotated[str | None, Option(metavar="TAG", help="edit: the translation for --title or --text.")] = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Approve, reject or edit a draft, or ask for more evidence."""
    from nightdesk.cli.commands.run import review

    given = {"topic": topic, "title": title, "sentence": sentence, "text": text, "position": position, "swap": swap}
    edit = {
        name: value
        for name, value in (given | {"drop": drop or None, "language": language}).items()
        if value is not None
    }
    fields = {"action": action and action.value, "reviewer": reviewer, "reason": reason, "edit": edit or None}
    carry_out(review(run, token, fields, Flags(wait=not no_wait, json=json)))


@commands.command()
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
    """Change a run's input, or correct a published edition."""
    from nightdesk.cli.commands.run import revise

    manner = Flags(wait=not no_wait, json=json)
    carry_out(revise(run, drop_url or [], add_url or [], reread_url or [], reload_policy, reopen, manner))


@commands.command()
def cancel(run: RunName, no_wait: NoWait = False, json: Json = False) -> None:
    """Stop a run. Nothing of it that has not been sent will be."""
    from nightdesk.cli.commands.run import cancel

    carry_out(cancel(run, Flags(wait=not no_wait, json=json)))
