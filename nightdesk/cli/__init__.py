"""The `nightdesk` command. `arguments/` declares the commands, and `commands/` does their work."""

from typing import Annotated

from typer import Exit, Option

from nightdesk.cli.arguments import access, delivery, editions, group, reports, scripts, servers

_ABOUT = """A daily briefing with evidence for each sentence. What was approved is what is published, once.

The workspace is the current folder, or NIGHTDESK_HOME. Start with `nightdesk demo`.
"""
app = group(_ABOUT)
app.add_typer(editions.commands)
app.add_typer(servers.commands)
app.add_typer(access.commands)
app.add_typer(delivery.commands)
app.add_typer(reports.commands)
app.add_typer(servers.notices, name="notices")
app.add_typer(reports.sources, name="sources")
app.add_typer(reports.evaluation, name="eval")
app.add_typer(servers.schedule, name="schedule")
app.add_typer(delivery.effects, name="effects")
app.add_typer(delivery.dlq, name="dlq")
app.add_typer(access.users, name="users")
app.add_typer(access.tokens, name="tokens")
app.add_typer(scripts.workflow, name="workflow")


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
