"""`run`, `review`, `revise`, `cancel` and `hold`: each does an act, follows the run, and prints it."""

from typing import Any

from briefing.failure import BadInput
from briefing.ids import Edition, parse_date, parse_domain
from briefing.run.status import RunStatus
from nightdesk.cli import display, terminal
from nightdesk.cli.arguments import Flags
from nightdesk.cli.display import run_display
from nightdesk.cli.display.run_display import print_run
from nightdesk.cli.exits import DONE
from nightdesk.cli.follower import acts_in, acts_on, finish
from nightdesk.cli.lookup import read_run, run_meant
from nightdesk.errors import ActDeclined
from store.runs import checkpoints, newest_run
from store.schema import open_database
from store.workspace import Workspace


async def run(domain: str, date: str | None, flags: Flags) -> int:
    workspace = Workspace()
    day = parse_date(date) if date is not None else None
    policy = workspace.read_policy(parse_domain(domain))
    database = open_database(workspace)
    day = day or database.clock().astimezone(policy.zone).date()
    acts = acts_in(workspace, database)
    try:
        done = await acts.start(domain, day)
    except ActDeclined:
        if existing := await database.read(newest_run, Edition(domain=domain, day=day)):
            print_run(await read_run(database, existing.id), flags.json, with_topics=False)
        elif flags.json:
            display.as_json(None)
        raise
    return await finish(acts, done, flags, traces_seen=0)


async def review(name: str, token: str | None, fields: dict[str, Any], flags: Flags) -> int:
    """`fields` are those of a `ReviewAnswer`, as far as they were given."""
    if fields["action"] == "edit" and "topic" not in (fields["edit"] or {}):
        raise BadInput("edit needs --topic, and one of --title, --sentence, --position, --drop or --swap")
    if not fields["action"] and (fields["edit"] or token is not None):
        raise BadInput("say approve, reject, edit or more-evidence")
    if fields["edit"] and fields["action"] != "edit":
        raise BadInput(
            f"--{next(iter(fields['edit']))} goes with edit, and an edit comes before the answer to its result"
        )
    answer = terminal.make_answer(token or "", fields) if fields["action"] else None
    acts, run = await acts_on(await run_meant(name, preferring=RunStatus.WAITING_FOR_HUMAN))
    if answer is None or token is None:
        if flags.json or not terminal.at_terminal():
            raise BadInput(f"give --token to name the draft that you have read. `nightdesk show {run.id}` prints both")
        if not (draft := await read_run(acts.database, run.id)).review:
            raise ActDeclined(f"{run.id} is {draft.status}, and has no review open")
        if not (answer := await terminal.ask(draft, fields)):
            run_display.what_next(draft)
            return DONE
    seen = await acts.database.read(checkpoints.count_traces, run.id)
    done = await acts_in(acts.workspace, acts.database, answer.reviewer).answer(run, answer)
    if done.refusal and done.refusal.reason == "bad_input":
        raise BadInput(done.refusal.detail)
    decided = answer.action in ("approve", "reject") and not done.refusal
    return await finish(acts, done, flags, traces_seen=seen, with_topics=not decided)


async def revise(
    name: str, drop: list[str], add: list[str], reread: list[str], reload_policy: bool, reopen: bool, flags: Flags
) -> int:
    if not (drop or add or reread or reload_policy or reopen):
        raise BadInput("say what to change: --drop-url, --add-url, --reread-url, --reload-policy or --reopen")
    acts, run = await acts_on(name)
    seen = await acts.database.read(checkpoints.count_traces, run.id)
    done = await acts.revise(run, drop=drop, add=add, reread=reread, reload_policy=reload_policy, reopen=reopen)
    is_correction = done.run.id != run.id
    return await finish(acts, done, flags, traces_seen=0 if is_correction else seen)


async def cancel(name: str, flags: Flags) -> int:
    acts, run = await acts_on(name)
    return await finish(acts, await acts.cancel(run), flags, with_topics=False)


async def hold(name: str, runner_up: str, release: bool, json: bool) -> int:
    acts, run = await acts_on(name)
    items = await acts.hold(run, runner_up, release=release)
    if json:
        display.as_json(await read_run(acts.database, run.id))
    else:
        display.say(f"“{items[0].title}” is {'no longer held' if release else 'held'} for the next edition.")
    return DONE
