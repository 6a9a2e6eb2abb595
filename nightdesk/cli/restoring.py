"""The commands that back up, restore, and establish what the targets have after that."""

from pathlib import Path

from briefing.failure import BadInput
from briefing.ids import parse_domain
from briefing.wording import count
from nightdesk import display, reconciling
from nightdesk.cli import asking, stopping
from nightdesk.cli.exits import DONE
from nightdesk.cli.moving import Manner
from nightdesk.cli.reading import existing_database
from nightdesk.errors import Declined
from store import backup, outbox, stops
from store.access import acts
from store.database import StoreUnavailable
from store.schema import open_database
from store.workspace import Workspace


async def back_up(file: Path, json: bool) -> int:
    runs = backup.back_up(existing_database(Workspace(), "database"), file)
    if json:
        display.as_json({"file": file, "runs": runs})
    else:
        display.say(f"{file} has {count(runs, 'run')}. Policies, templates and sites are not in it.")
    return DONE


async def restore(file: Path, replace: bool, json: bool) -> int:
    workspace = Workspace()
    try:
        database = open_database(workspace)
    except StoreUnavailable as error:
        raise StoreUnavailable(f"{error}. If it is damaged, move it aside and restore into an empty one") from None
    aside = workspace.state / f"before-restore-{database.clock():%Y%m%dT%H%M%S%f}.db"
    runs = backup.restore(database, file, asking.login(), set_aside=aside if replace else None)
    await database.write(acts.record, asking.actor(), "restore", None, str(file))
    if json:
        display.as_json({"file": file, "runs": runs, "replaced": aside if aside.exists() else None})
        return DONE
    display.say(f"Restored {count(runs, 'run')}." + (f" What was there is in {aside}." if aside.exists() else ""))
    for stop in await database.read(stops.in_force):
        display.say(f"Held: {stop}")
    if unfinished := await database.read(outbox.unfinished_editions):
        names = ", ".join(edition.id for edition in unfinished)
        display.say(f"Once the hold is lifted, these may be sent: {names}. See `nightdesk effects list` first.")
    return DONE


async def reconcile(
    domain: str | None, target: str | None, has: list[str], manner: Manner, *, moved: bool = False, copied: bool = False
) -> int:
    said = None
    if domain is not None and target is not None:
        versions = dict(sorted(map(reconciling.parse_holding, has)))
        said = reconciling.Testimony(domain=parse_domain(domain), target=target, versions=versions)
    elif domain is not None or target is not None or has:
        raise BadInput("to speak for a target, give both DOMAIN and --target")
    workspace = Workspace()
    database = existing_database(workspace, "database")
    if not await database.read(stops.after_restore):
        raise Declined("refused: there is no restore to reconcile. `nightdesk effects list` shows what is in doubt")
    states = await reconciling.reconcile(workspace, database, said, asking.login())
    if all(state.established for state in states):
        await stopping.release(workspace, database, "", wait=manner.wait)
    if manner.json:
        display.as_json(states)
        return DONE
    for state in states:
        display.say(f"{state.domain}, {state.target}: {'' if state.established else 'not '}established, {state.detail}")
        if not state.established:
            display.say("  Look at it, and name each edition that it got after the backup was taken, if any:")
            display.say(f"  nightdesk reconcile {state.domain} --target {state.target} [--has DATE[:VERSION]]...")
    if all(state.established for state in states):
        for stop in await database.read(stops.in_force):
            display.say(f"Still held: {stop}")
        display.say("The restore's hold is lifted. `nightdesk effects list` shows any delivery that is still in doubt.")
    return DONE
