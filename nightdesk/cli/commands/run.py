"""The commands that move a run: record the change in SQL, wake Temporal, follow, and print."""

from collections.abc import Awaitable
from typing import Any

from briefing.failure import BadInput
from briefing.ids import Edition, parse_date, parse_domain, parse_run
from briefing.run.status import RunStatus
from nightdesk.acts import Acts
from nightdesk.cli import display, follower, terminal
from nightdesk.cli.arguments.common import Flags
from nightdesk.cli.commands.show import existing_database, print_run, read_run, run_meant
from nightdesk.cli.display import run_display
from nightdesk.cli.exits import DONE, FAILED
from nightdesk.errors import ActDeclined, Unreachable
from nightdesk.temporal.connection import is_running
from store.database import Database
from store.reviews.approval import ActRefusal
from store.runs import Run, checkpoints, find_run, newest_run
from store.schema import open_database
from store.workspace import Workspace


async def run(domain: str, date: str | None, flags: Flags) -> int:
    workspace = Workspace()
    day = parse_date(date) if date is not None else None
    policy = workspace.read_policy(parse_domain(domain))
    database = open_database(workspace)
    day = day or database.clock().astimezone(policy.zone).date()
    try:
        run = await Acts(workspace, database, terminal.actor()).start(domain, day)
    except ActDeclined:
        if existing := await database.read(newest_run, Edition(domain=domain, day=day)):
            print_run(await read_run(database, existing.id), flags.json, with_topics=False)
        elif flags.json:
            display.as_json(None)
        raise
    return await finish(database, run, flags, None if run.status.at_rest else go_on(workspace, database, run, flags, 0))


async def review(name: str, token: str | None, fields: dict[str, Any], flags: Flags) -> int:
    """`fields` are those of an `Answer`, as far as they were given."""
    if fields["action"] == "edit" and "topic" not in (fields["edit"] or {}):
        raise BadInput("edit needs --topic, and one of --title, --sentence, --position, --drop or --swap")
    if not fields["action"] and (fields["edit"] or token is not None):
        raise BadInput("say approve, reject, edit or more-evidence")
    if fields["edit"] and fields["action"] != "edit":
        raise BadInput(
            f"--{next(iter(fields['edit']))} goes with edit, and an edit comes before the answer to its result"
        )
    answer = terminal.make_answer(token or "", fields) if fields["action"] else None
    workspace, database, run = await find(await run_meant(name, preferring=RunStatus.WAITING_FOR_HUMAN))
    if answer is None or token is None:
        if flags.json or not terminal.at_terminal():
            raise BadInput(f"give --token to name the draft that you have read. `nightdesk show {run.id}` prints both")
        if not (draft := await read_run(database, run.id)).review:
            raise ActDeclined(f"{run.id} is {draft.status}, and has no review open")
        if not (answer := await terminal.ask(draft, fields)):
            run_display.what_next(draft)
            return DONE
    seen = await database.read(checkpoints.count_traces, run.id)
    run, refusal = await Acts(workspace, database, terminal.actor(answer.reviewer)).answer(run, answer)
    if refusal and refusal.reason == "bad_input":
        raise BadInput(refusal.detail)
    moved = refusal is None or refusal.reason == "conflict"
    going_on = go_on(workspace, database, run, flags, seen) if moved else None
    redrafting = answer.action not in ("approve", "reject")
    return await finish(database, run, flags, going_on, refusal, with_topics=bool(refusal) or redrafting)


async def revise(
    name: str, drop: list[str], add: list[str], reread: list[str], reload_policy: bool, reopen: bool, flags: Flags
) -> int:
    if not (drop or add or reread or reload_policy or reopen):
        raise BadInput("say what to change: --drop-url, --add-url, --reread-url, --reload-policy or --reopen")
    workspace, database, run = await find(name)
    seen = await database.read(checkpoints.count_traces, run.id)
    revised, refusal = await Acts(workspace, database, terminal.actor()).revise(
        run, drop=drop, add=add, reread=reread, reload_policy=reload_policy, reopen=reopen
    )
    going_on = (
        None if revised.status.at_rest else go_on(workspace, database, revised, flags, seen * (revised.id == run.id))
    )
    return await finish(database, revised, flags, going_on, refusal)


async def cancel(name: str, flags: Flags) -> int:
    workspace, database, run = await find(name)
    run, refusal = await Acts(workspace, database, terminal.actor()).cancel(run)
    going_on = None if refusal else go_on(workspace, database, run, flags, 0)
    return await finish(database, run, flags, going_on, refusal, with_topics=False)


async def hold(name: str, runner_up: str, release: bool, json: bool) -> int:
    workspace, database, run = await find(name)
    items = await Acts(workspace, database, terminal.actor()).hold(run, runner_up, release=release)
    if json:
        display.as_json(await read_run(database, run.id))
    else:
        display.say(f"“{items[0].title}” is {'no longer ' * release}held for the next edition.")
    return DONE


async def find(name: str) -> tuple[Workspace, Database, Run]:
    parse_run(name)
    workspace = Workspace()
    database = existing_database(workspace, f"run: {name}")
    return workspace, database, await database.read(find_run, name)


async def go_on(workspace: Workspace, database: Database, run: Run, flags: Flags, traces_seen: int) -> None:
    if run.status.ended and not is_running(workspace):
        # A discarded correction releases what it was holding back, and nobody else is here to send that.
        await follower.catch_up(workspace, database, [run], wait=flags.wait)
    elif run.status.ended:
        try:
            await follower.hand_over(workspace, database, run)
        except Unreachable as error:
            # SQL has the last word, so the run is over whether or not its workflow has heard.
            display.warn(f"{error}. The run has ended all the same.")
    elif flags.wait:
        await follower.see_through(workspace, database, run, traces_seen)
    else:
        await follower.hand_over(workspace, database, run)


async def finish(
    database: Database,
    run: Run,
    flags: Flags,
    going_on: Awaitable[None] | None,
    refusal: ActRefusal | None = None,
    *,
    with_topics: bool = True,
) -> int:
    """Prints the run whatever happened, and only then reports a refusal or an outage."""
    outage = None
    try:
        if going_on:
            await going_on
    except Unreachable as error:
        outage = Unreachable(f"{error}\nThe change is recorded, and a worker takes it up as soon as one runs.")
    report = await read_run(database, run.id)
    print_run(report, flags.json, with_topics=with_topics)
    if refusal:
        raise ActDeclined(f"refused: {refusal.detail}")
    if outage:
        raise outage
    if report.status is RunStatus.FAILED:
        display.error(f"{report.run_id} failed: {report.ending}")
        return FAILED
    return DONE
