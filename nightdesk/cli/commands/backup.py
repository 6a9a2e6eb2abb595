"""`backup`, `restore`, `reconcile` and `prune`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from rich.filesize import decimal
from typer import Argument, Option

from briefing.failure import BadInput
from briefing.ids import parse_domain
from briefing.phrases import count
from nightdesk.acts import restores
from nightdesk.acts.door import Acts
from nightdesk.cli import display, terminal
from nightdesk.cli.arguments import AnyDomain, Json, NoWait, group
from nightdesk.cli.exits import DONE
from nightdesk.cli.follower import acts_in, see_held_work_through
from nightdesk.cli.lookup import existing_database, known_domain
from nightdesk.errors import ActDeclined
from store import stops
from store.access import act_log
from store.access.users import EVERY_DOMAIN, User
from store.database import StoreUnavailable
from store.delivery import outbox
from store.schema import open_database
from store.upkeep import backup, retention
from store.workspace import Workspace

commands = group()

_WHICH_IS_IT = """\
refused: this workspace's database is a copy{origin}. Two that both publish would send readers different editions \
under one version. If the original is still in use, leave this one held. Otherwise stop the original for good, and say \
which it is:
  nightdesk reconcile --moved     The original has done nothing since the copy was made. Work goes on at once.
  nightdesk reconcile --copied    It went on, or this was put back from older files. That is treated as a restore: \
the targets are reconciled, and users lose their roles and credentials until you let them in again."""


@commands.command("backup")
async def back_up(file: Annotated[Path, Argument(metavar="FILE")], json: Json = False) -> int:
    """Copy the database and its values to a new file. Everything may keep running."""
    runs = backup.back_up(existing_database(Workspace(), "database"), file)
    display.result(
        {"file": file, "runs": runs},
        f"{file} has {count(runs, 'run')}. Policies, templates and sites are not in it.",
        json,
    )
    return DONE


@commands.command()
async def restore(
    file: Annotated[Path, Argument(metavar="FILE")],
    replace: Annotated[bool, Option("--replace", help="Back up and replace a database that has runs.")] = False,
    json: Json = False,
) -> int:
    """Load a backup. Everything is then held until `reconcile` has established what the targets have."""
    workspace = Workspace()
    try:
        database = open_database(workspace)
    except StoreUnavailable as error:
        raise StoreUnavailable(f"{error}. If it is damaged, move it aside and restore into an empty one") from None
    aside = workspace.state / f"before-restore-{database.clock():%Y%m%dT%H%M%S%f}.db"
    restored = backup.restore(database, file, terminal.login(), set_aside=aside if replace else None)
    await database.write(restores.record_restore, terminal.actor(), str(file), restored.locked_out)
    replaced = aside if aside.exists() else None
    if json:
        display.as_json({"file": file, "runs": restored.runs, "replaced": replaced, "locked_out": restored.locked_out})
        return DONE
    display.say(f"Restored {count(restored.runs, 'run')}." + (f" What was there is in {aside}." if replaced else ""))
    display.say("No API token, session, sign-in link or password came back, and each open review has a new token.")
    for line in _how_to_let_in(restored.locked_out):
        display.say(line)
    for stop in await database.read(stops.in_force):
        display.say(f"Held: {stop}")
    if unfinished := await database.read(outbox.unfinished_editions):
        names = ", ".join(edition.id for edition in unfinished)
        display.say(f"Once the hold is lifted, these may be sent: {names}. See `nightdesk effects list` first.")
    return DONE


@commands.command()
async def reconcile(
    domain: AnyDomain = None,
    target: Annotated[str | None, Option(metavar="ID", help="One that you have looked at yourself.")] = None,
    has: Annotated[list[str] | None, Option(metavar="DATE[:VERSION]", help="What it got since the backup.")] = None,
    moved: Annotated[bool, Option("--moved", help="In a held copy: the original has done nothing since.")] = False,
    copied: Annotated[bool, Option("--copied", help="In a held copy: the original went on, and is stopped.")] = False,
    no_wait: NoWait = False,
    json: Json = False,
) -> int:
    """After a restore or a copy, establish what each target has. Work then goes on."""
    said = None
    if domain is not None and target is not None:
        versions = dict(sorted(map(restores.parse_holding, has or [])))
        said = restores.Holdings(domain=parse_domain(domain), target=target, versions=versions)
    elif domain is not None or target is not None or has:
        raise BadInput("to speak for a target, give both DOMAIN and --target")
    if moved and (copied or said):
        raise BadInput("--moved says that there is nothing to reconcile, so it takes neither --copied nor a target")
    workspace = Workspace()
    database = existing_database(workspace, "database")
    acts = acts_in(workspace, database)
    if moved:
        return await _go_on_after_move(acts, no_wait, json)
    if copied:
        for line in _how_to_let_in(await database.write(restores.treat_as_restored, acts.actor)):
            display.tell(line, beside_json=json)
    if copy := await database.read(stops.of_a_copy):
        raise ActDeclined(_WHICH_IS_IT.format(origin=f" ({copy.reason})" if copy.reason else ""))
    if not await database.read(stops.after_restore):
        raise ActDeclined("refused: there is no restore to reconcile. `nightdesk effects list` shows what is in doubt")
    states = await restores.reconcile(workspace, database, said, terminal.login())
    if all(state.established for state in states):
        await see_held_work_through(acts, await acts.wake_held_work(), wait=not no_wait)
    if json:
        display.as_json(states)
        return DONE
    for state in states:
        display.say(f"{state.domain}, {state.target}: {'' if state.established else 'not '}established, {state.detail}")
        if not state.established:
            display.say("  Look at it, and name each edition that it got after the backup or copy was made, if any:")
            display.say(f"  nightdesk reconcile {state.domain} --target {state.target} [--has DATE[:VERSION]]...")
    if all(state.established for state in states):
        for stop in await database.read(stops.in_force):
            display.say(f"Still held: {stop}")
        display.say("The restore's hold is lifted. `nightdesk effects list` shows any delivery that is still in doubt.")
    return DONE


async def _go_on_after_move(acts: Acts, no_wait: bool, json: bool) -> int:
    await acts.database.write(restores.treat_as_moved, acts.actor)
    await see_held_work_through(acts, await acts.wake_held_work(), wait=not no_wait)
    if json:
        display.as_json([])
        return DONE
    for stop in await acts.database.read(stops.in_force):
        display.say(f"Still held: {stop}")
    display.say("The copy's hold is lifted. Delete the original, which would not know what this one sends.")
    return DONE


def _how_to_let_in(locked_out: Sequence[User]) -> Iterator[str]:
    if locked_out:
        yield "These users have no role or credential, as any may have been revoked. For each who should still get in:"
    for user in locked_out:
        for domain, role in user.roles.items():
            where = "" if domain == EVERY_DOMAIN else f" --domain {domain}"
            yield f"  nightdesk users grant {user.name} --role {role}{where}"
        yield f"  nightdesk users link {user.name}"
    if locked_out:
        yield "`nightdesk users remove` removes the others, and `nightdesk tokens create` makes new API tokens."


@commands.command()
async def prune(
    domain: AnyDomain = None,
    days: Annotated[int | None, Option(min=1, max=36_500, metavar="N", help="In place of retention.page_days.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would go, and delete nothing.")] = False,
    json: Json = False,
) -> int:
    """Delete the HTML of old pages. Their text stays, and so do the pages of published topics."""
    workspace = Workspace()
    domains = workspace.domain_folders() if domain is None else [known_domain(workspace, domain)]
    # Every policy is read before anything is deleted.
    limits = {each: days or workspace.read_policy(each).retention.page_days for each in domains}
    database, swept = existing_database(workspace, "database"), []
    for name, limit in limits.items():
        its = [] if isinstance(limit, str) else list(retention.prune(database, name, limit, dry_run=dry_run))
        swept += its
        if its and not dry_run and not isinstance(limit, str):
            await database.write(act_log.record, terminal.actor(), "prune", name, _told(its, limit, dry_run))
        if not json:
            display.say(f"{name}: {'pages are kept forever' if isinstance(limit, str) else _told(its, limit, dry_run)}")
    if json:
        display.as_json({"dry_run": dry_run, "editions": swept})
    return DONE


def _told(swept: list[retention.Swept], days: int, dry_run: bool) -> str:
    if not swept:
        return f"nothing older than {count(days, 'day')} is left to prune"
    pages = f"{count(sum(each.pages for each in swept), 'page')} ({decimal(sum(each.bytes for each in swept))})"
    kept = f"{sum(each.kept for each in swept)} still needed"
    return f"{'would prune' if dry_run else 'pruned'} {pages} of {count(len(swept), 'edition')}, with {kept}"
