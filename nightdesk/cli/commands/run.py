"""`run`, `review`, `revise`, `recheck`, `cancel` and `hold`: each does an act, follows the run, and prints it."""

from collections.abc import Awaitable
from typing import Annotated, Literal

from typer import Argument, Option

from briefing.failure import BadInput
from briefing.ids import Edition, parse_date, parse_domain
from briefing.messages import Action
from briefing.phrases import count
from briefing.run.status import RunStatus
from nightdesk.acts.door import Acts, Done
from nightdesk.cli import display, terminal
from nightdesk.cli.arguments import Domain, Json, NoWait, RunName, RunOrDomain, group
from nightdesk.cli.display import run_display
from nightdesk.cli.display.run_display import print_run
from nightdesk.cli.exits import DONE
from nightdesk.cli.follower import acts_in, acts_on, finish
from nightdesk.cli.lookup import known_domain, read_run, run_meant
from nightdesk.cli.rechecks import print_findings, recheck_now
from nightdesk.errors import ActDeclined
from store import rechecks
from store.runs import Run, checkpoints, find_run, newest_run
from store.schema import open_database
from store.workspace import Workspace

commands = group()

_Verb = Literal[Action, "reschedule", "take-back"]
_VERBS = "[approve|reject|edit|more-evidence|reschedule|take-back]"


@commands.command()
async def run(
    domain: Domain,
    date: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="Today in the policy's zone by default.")] = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> int:
    """Draft an edition. If it has a run already, join that or report how it ended."""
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
            print_run(await read_run(database, existing.id), json, with_topics=False)
        elif json:
            display.as_json(None)
        raise
    return await finish(acts, done, no_wait, json, traces_seen=0)


@commands.command()
async def review(
    name: RunOrDomain,
    action: Annotated[_Verb | None, Argument(metavar=_VERBS)] = None,
    token: Annotated[str | None, Option(help="Names the request. Without it, the draft is shown first.")] = None,
    reviewer: Annotated[str | None, Option(help="The name for the record. Your login by default.")] = None,
    reason: Annotated[str | None, Option(help="Kept with the answer.")] = None,
    at: Annotated[str | None, Option(metavar="TIME", help="When to publish: HH:MM, an ISO time, or now.")] = None,
    topic: Annotated[str | None, Option(metavar="ID", help="edit: the topic's id or number.")] = None,
    title: Annotated[str | None, Option(help="edit: its new title.")] = None,
    sentence: Annotated[int | None, Option(metavar="N", help="edit: the sentence for --text or --drop.")] = None,
    text: Annotated[str | None, Option(help="edit: your words, for --sentence or --add-topic.")] = None,
    position: Annotated[int | None, Option(metavar="N", help="edit: its new place in the order.")] = None,
    drop: Annotated[bool, Option("--drop", help="edit: take out the topic, or the sentence.")] = False,
    swap: Annotated[str | None, Option(metavar="ID", help="edit: the event to take its place.")] = None,
    language: Annotated[str | None, Option(metavar="TAG", help="edit: the translation that the words are for.")] = None,
    add_text: Annotated[str | None, Option(metavar="TEXT", help="edit: a sentence of your own for the topic.")] = None,
    why: Annotated[str | None, Option(metavar="TEXT", help="edit: why the topic matters.")] = None,
    quote: Annotated[str | None, Option(metavar="TEXT", help="edit: a sentence of one of its articles.")] = None,
    tag: Annotated[list[str] | None, Option(metavar="NAME", help="edit: one of the policy's tags to give it.")] = None,
    untag: Annotated[list[str] | None, Option(metavar="NAME", help="edit: a tag to take off it.")] = None,
    link: Annotated[bool | None, Option("--link/--unlink", help="edit: whether it links to its story.")] = None,
    merge: Annotated[str | None, Option(metavar="ID", help="edit: a topic or an event to join it.")] = None,
    promote: Annotated[str | None, Option(metavar="ID|URL", help="edit: an event or an article to put in.")] = None,
    split: Annotated[str | None, Option(metavar="URL", help="edit: an article to be an event by itself.")] = None,
    add_topic: Annotated[str | None, Option(metavar="TITLE", help="edit: a topic of your own, with --text.")] = None,
    intro: Annotated[str | None, Option(metavar="TEXT", help="edit: the edition's introduction.")] = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="edit: what was wrong, for a correction.")] = None,
    undo: Annotated[int | None, Option(metavar="REVISION", help="edit: the change to take back.")] = None,
    restore: Annotated[str | None, Option(metavar="RUN", help="edit: a discarded run, for its changes.")] = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> int:
    """Approve, reject or edit a draft, or ask for more evidence. Move or take back an approval that is waiting."""
    given: dict[str, object] = {"topic": topic, "title": title, "sentence": sentence, "text": text, "swap": swap}
    given |= {"position": position, "drop": drop or None, "language": language, "add_text": add_text, "why": why}
    given |= {"quote": quote, "undo": undo, "restore": restore, "tag": tag or None, "untag": untag or None}
    given |= {"merge": merge, "promote": promote, "split": split, "add_topic": add_topic, "intro": intro, "note": note}
    given |= {"link": link}
    edit = {option: value for option, value in given.items() if value is not None}
    if action == "edit" and not edit:
        raise BadInput("edit needs a change, such as --topic with --title, or --promote. --help lists them")
    if not action and (edit or token is not None):
        raise BadInput("say approve, reject, edit or more-evidence")
    if edit and action != "edit":
        raise BadInput(
            f"--{next(iter(edit)).replace('_', '-')} goes with edit, and an edit comes before the answer to its result"
        )
    if (at is None and action == "reschedule") or (at is not None and action not in ("approve", "reschedule")):
        raise BadInput("--at goes with approve or reschedule, and reschedule needs it")
    if action in ("reschedule", "take-back"):
        if token is not None or reason is not None:
            raise BadInput(f"{action} takes neither --token nor --reason")
        return await _change_wait(name, at, terminal.printable(reviewer, "--reviewer"), no_wait, json)
    fields = {"action": action, "reviewer": reviewer, "reason": reason, "edit": edit or None, "at": at}
    answer = terminal.make_answer(token or "", fields) if action else None
    acts, run = await acts_on(await run_meant(name, preferring=RunStatus.WAITING_FOR_HUMAN))
    if answer and answer.edit and token is None and run.status is not RunStatus.WAITING_FOR_HUMAN:
        # With no review open there is no token. The change makes a new draft, or starts a correction.
        acts = acts_in(acts.workspace, acts.database, answer.reviewer)
        return await _finish_change(acts, run, acts.edit(run, answer.edit), no_wait, json)
    if answer is None or token is None:
        if run.status is not RunStatus.WAITING_FOR_HUMAN:
            raise ActDeclined(f"{run.id} is {run.status}, and has no review open")
        if json or not terminal.at_terminal():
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
    return await finish(acts, done, no_wait, json, traces_seen=seen, with_topics=not decided)


async def _change_wait(name: str, at: str | None, reviewer: str | None, no_wait: bool, json: bool) -> int:
    """Moves a waiting approval, or with no time takes it back."""
    acts, run = await acts_on(await run_meant(name, preferring=RunStatus.PUBLISHING))
    acts = acts_in(acts.workspace, acts.database, reviewer)
    done = await (acts.take_back(run) if at is None else acts.reschedule(run, at))
    if done.refusal and done.refusal.reason == "bad_input":
        raise BadInput(done.refusal.detail)
    return await finish(acts, done, no_wait, json, with_topics=False)


@commands.command()
async def revise(
    name: RunName,
    drop_url: Annotated[list[str] | None, Option(metavar="URL", help="An article or a feed to leave out.")] = None,
    add_url: Annotated[list[str] | None, Option(metavar="URL", help="An article to consider.")] = None,
    reload_policy: Annotated[bool, Option("--reload-policy", help="Read the policy file again.")] = False,
    reread_url: Annotated[list[str] | None, Option(metavar="URL", help="An article whose page has changed.")] = None,
    reopen: Annotated[bool, Option("--reopen", help="Put the published text under review, to edit it.")] = False,
    no_wait: NoWait = False,
    json: Json = False,
) -> int:
    """Change a run's input, or correct a published edition."""
    drop, add, reread = drop_url or [], add_url or [], reread_url or []
    if not (drop or add or reread or reload_policy or reopen):
        raise BadInput("say what to change: --drop-url, --add-url, --reread-url, --reload-policy or --reopen")
    acts, run = await acts_on(name)
    change = acts.revise(run, drop=drop, add=add, reread=reread, reload_policy=reload_policy, reopen=reopen)
    return await _finish_change(acts, run, change, no_wait, json)


async def _finish_change(acts: Acts, run: Run, change: Awaitable[Done], no_wait: bool, json: bool) -> int:
    """Prints only the work that the change causes, which is all of a correction's."""
    seen = await acts.database.read(checkpoints.count_traces, run.id)
    done = await change
    return await finish(acts, done, no_wait, json, traces_seen=seen if done.run.id == run.id else 0)


@commands.command()
async def recheck(
    name: Domain,
    only_list: Annotated[bool, Option("--list", help="Print the open findings, and read nothing.")] = False,
    correct: Annotated[str | None, Option(metavar="ID", help="Open the correction for a finding.")] = None,
    dismiss: Annotated[str | None, Option(metavar="ID", help="Close a finding, and let the edition stand.")] = None,
    json: Json = False,
) -> int:
    """Read quoted pages again, and say which have changed. It publishes nothing."""
    if only_list + (correct is not None) + (dismiss is not None) > 1:
        raise BadInput("give only one of --list, --correct and --dismiss")
    domain = known_domain(workspace := Workspace(), name)
    acts = acts_in(workspace, database := open_database(workspace))
    redrafted: list[rechecks.StoredFinding] = []
    if (finding_id := correct if dismiss is None else dismiss) is not None:
        if (finding := await database.read(rechecks.find, finding_id)).domain != domain:
            raise BadInput(f"the finding {finding.id} is of {finding.domain}, not {domain}")
        if correct:
            before = await database.read(find_run, finding.edition)
            return await _finish_change(acts, before, acts.correct_finding(finding), False, json)
        if refusal := (await acts.dismiss_finding(finding)).refusal:
            raise ActDeclined(f"refused: {refusal.detail}")
        display.note(f"Dismissed. {finding.edition} stands as it is.")
    elif not only_list:
        workspace.read_policy(domain)  # A mistake in it is bad input here, and only a refusal to the worker.
        result, redrafted = await recheck_now(acts, domain)
        if result.refused:
            raise ActDeclined(f"refused: {result.refused}")
        for url, why in result.unread.items():
            display.warn(f"{url} could not be read: {why}")
        display.note(f"The recheck covered {count(result.pages, 'quoted article')}.")
    print_findings(domain, [*await database.read(rechecks.open_findings, [domain]), *redrafted], json)
    return DONE


@commands.command()
async def cancel(name: RunName, no_wait: NoWait = False, json: Json = False) -> int:
    """Stop a run. Nothing of it that has not been sent will be."""
    acts, run = await acts_on(name)
    return await finish(acts, await acts.cancel(run), no_wait, json, with_topics=False)


@commands.command()
async def hold(
    name: RunName,
    runner_up: Annotated[str, Argument(metavar="ID", help="As `show` lists it.")],
    release: Annotated[bool, Option("--release", help="Stop holding it.")] = False,
    json: Json = False,
) -> int:
    """Give a runner-up a place in the next edition."""
    acts, run = await acts_on(name)
    items = await acts.hold(run, runner_up, release=release)
    if json:
        display.as_json(await read_run(acts.database, run.id))
    else:
        display.say(f"“{items[0].title}” is {'no longer held' if release else 'held'} for the next edition.")
    return DONE
