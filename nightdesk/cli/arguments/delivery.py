"""The arguments of the commands for what follows an approval: undoing, stopping, repairing and restoring."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nightdesk.cli.arguments import AnyDomain, Domain, Flags, Json, NoWait, RunName, group
from nightdesk.cli.exits import carry_out

commands, effects, dlq = group(), group("Deliveries to targets."), group("Work that has used up its budget.")

Key = Annotated[str, Argument(metavar="KEY", help="The effect's key, from `nightdesk effects list`.")]
Everything = Annotated[bool, Option("--all", help="Every domain's runs and sends.")]
Publishing = Annotated[bool, Option("--publish", help="Only sends, of every domain. Withdrawals still go out.")]


class VerdictChoice(StrEnum):
    arrived = "arrived"
    resend = "resend"
    drop = "drop"


@commands.command()
def withdraw(run: RunName, no_wait: NoWait = False, json: Json = False) -> None:
    """Take a published edition back. It goes out even while publishing is paused."""
    from nightdesk.cli.commands.effects import withdraw

    carry_out(withdraw(run, Flags(wait=not no_wait, json=json)))


@commands.command()
def rollback(
    run: RunName,
    to: Annotated[int | None, Option(metavar="VERSION", help="By default the text before the current one.")] = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Publish an earlier version of an edition again."""
    from nightdesk.cli.commands.effects import roll_back

    carry_out(roll_back(run, to, Flags(wait=not no_wait, json=json)))


@commands.command()
def republish(
    domain: Domain,
    target: Annotated[str, Option(metavar="ID", help="A fenced target of the policy.")],
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Send every current version to one target. It fills a new or emptied site, or redraws it with new templates."""
    from nightdesk.cli.commands.effects import republish

    carry_out(republish(domain, target, Flags(wait=not no_wait, json=json)))


@commands.command()
def pause(
    domain: AnyDomain = None,
    everything: Everything = False,
    publishing: Publishing = False,
    reason: Annotated[str | None, Option(help="Shown wherever the pause holds something up.")] = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Stop a domain, everything, or publishing. It needs only the database."""
    from nightdesk.cli.commands.pause import pause

    carry_out(pause(domain, everything, publishing, reason, json))


@commands.command()
def resume(
    domain: AnyDomain = None,
    everything: Everything = False,
    publishing: Publishing = False,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """End a pause, and go on with what it held."""
    from nightdesk.cli.commands.pause import resume

    carry_out(resume(domain, everything, publishing, Flags(wait=not no_wait, json=json)))


@commands.command()
def backup(file: Annotated[Path, Argument(metavar="FILE")], json: Json = False) -> None:
    """Copy the database and its values to a new file. Everything may keep running."""
    from nightdesk.cli.commands.backup import back_up

    carry_out(back_up(file, json))


@commands.command()
def restore(
    file: Annotated[Path, Argument(metavar="FILE")],
    replace: Annotated[bool, Option("--replace", help="Back up and replace a database that has runs.")] = False,
    json: Json = False,
) -> None:
    """Load a backup. Everything is then held until `reconcile` has established what the targets have."""
    from nightdesk.cli.commands.backup import restore

    carry_out(restore(file, replace, json))


@commands.command()
def reconcile(
    domain: AnyDomain = None,
    target: Annotated[str | None, Option(metavar="ID", help="One that you have looked at yourself.")] = None,
    has: Annotated[list[str] | None, Option(metavar="DATE[:VERSION]", help="What it got since the backup.")] = None,
    moved: Annotated[bool, Option("--moved", help="In a held copy: the original has done nothing since.")] = False,
    copied: Annotated[bool, Option("--copied", help="In a held copy: the original went on, and is stopped.")] = False,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """After a restore or a copy, establish what each target has. Work then goes on."""
    from nightdesk.cli.commands.backup import reconcile

    manner = Flags(wait=not no_wait, json=json)
    carry_out(reconcile(domain, target, has or [], manner, moved=moved, copied=copied))


@effects.command("list")
def list_effects(domain: AnyDomain = None, json: Json = False) -> None:
    """List the deliveries that are not finished. Each says why, and what each answer risks."""
    from nightdesk.cli.commands.effects import list_effects

    carry_out(list_effects(domain, json))


@effects.command()
def resolve(
    key: Key,
    verdict: Annotated[VerdictChoice, Argument(metavar="arrived|resend|drop")],
    reload_policy: Annotated[bool, Option("--reload-policy", help="Refuse a target that has left the policy.")] = False,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Say what to do about a delivery that is UNKNOWN. `resend` may deliver it twice, and `drop` never."""
    from nightdesk.cli.commands.effects import resolve

    carry_out(resolve(key, verdict.value, reload_policy, Flags(wait=not no_wait, json=json)))


@effects.command("retry")
def retry_effect(key: Key, no_wait: NoWait = False, json: Json = False) -> None:
    """Send a FAILED delivery again. It gets the target's current settings."""
    from nightdesk.cli.commands.effects import retry_effect

    carry_out(retry_effect(key, Flags(wait=not no_wait, json=json)))


@dlq.command("list")
def list_letters(
    domain: AnyDomain = None,
    with_closed: Annotated[bool, Option("--all", help="The closed ones too.")] = False,
    json: Json = False,
) -> None:
    """List the dead letters, each with what to do about it."""
    from nightdesk.cli.commands.effects import list_letters

    carry_out(list_letters(domain, with_closed, json))


@dlq.command("retry")
def retry_letter(
    number: Annotated[int, Argument(metavar="ID", min=1, max=2**31 - 1)], no_wait: NoWait = False, json: Json = False
) -> None:
    """Try the work again. A draft that changes is reviewed again."""
    from nightdesk.cli.commands.effects import retry_letter

    carry_out(retry_letter(number, Flags(wait=not no_wait, json=json)))


@dlq.command()
def dismiss(numbers: Annotated[list[int], Argument(metavar="ID...", min=1, max=2**31 - 1)], json: Json = False) -> None:
    """Take dead letters off the list, on record. Nothing else changes."""
    from nightdesk.cli.commands.effects import dismiss_letters

    carry_out(dismiss_letters(numbers, json))
