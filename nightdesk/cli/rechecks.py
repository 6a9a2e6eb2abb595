"""Runs a recheck through Temporal for a command, and prints findings."""

import asyncio
from collections.abc import Sequence
from uuid import uuid4

from temporalio.client import WorkflowFailureError
from temporalio.service import RPCError

from activities.wake import start_recheck
from briefing.messages import DomainNotices, Recheck, RecheckReport
from nightdesk.acts.door import Acts
from nightdesk.cli import display
from nightdesk.cli.follower import Follower, wind_down, worker_if_needed
from nightdesk.errors import Unreachable
from nightdesk.temporal.connection import Connection, connect
from store import rechecks
from store.rechecks import StoredFinding
from store.runs import checkpoints, find_run

_SECONDS_BEFORE_WORRY = 8
_WIND_DOWN_SECONDS = 20
_INTERNAL = {"article", "keys", "listed", "witness"}


async def recheck_now(acts: Acts, domain: str) -> tuple[RecheckReport, list[StoredFinding]]:
    """With the findings that sent a draft back. It returns once those drafts have been made again."""
    workspace, database = acts.workspace, acts.database
    began = database.clock()
    while True:  # Again if the command whose server this one borrowed ends first.
        async with connect(workspace, display.note) as connection, worker_if_needed(connection, workspace, database):
            try:
                result = await _result(connection, domain)
                redrafted = await database.read(rechecks.redrafted_since, domain, began)
                for edition in dict.fromkeys(each.edition for each in redrafted):
                    run = await database.read(find_run, edition)
                    seen = await database.read(checkpoints.count_traces, run.id)
                    await Follower(database, run, seen).follow(connection)
                if connection.own_server:
                    await wind_down(connection.client, [DomainNotices(domain=domain).workflow_id], _WIND_DOWN_SECONDS)
                return result, redrafted
            except (RPCError, Unreachable):
                if not connection.host_left():
                    raise


async def _result(connection: Connection, domain: str) -> RecheckReport:
    # Not the id of the scheduled one, which may have read a page before the change that this person has in mind.
    handle = await start_recheck(connection.client, Recheck(domain=domain), f"recheck/{domain}/{uuid4().hex[:8]}")
    result = asyncio.create_task(handle.result())
    try:
        while not (await asyncio.wait([result], timeout=_SECONDS_BEFORE_WORRY))[0]:
            if connection.own_server:
                connection.own_server.check_alive()
            if connection.host_left() or not await connection.has_worker():
                raise Unreachable("no worker is running. The recheck waits for `nightdesk worker`")
        return result.result()
    except WorkflowFailureError as error:
        raise Unreachable(f"the recheck did not finish: {error.cause}. The worker's log says more") from None
    finally:
        result.cancel()


def print_findings(domain: str, findings: Sequence[StoredFinding], json: bool) -> None:
    if json:
        display.as_json([each.model_dump(mode="json", exclude=_INTERNAL) for each in findings])
        return
    for each in findings:
        lines = [f"“{each.title}”", each.url]
        for old, new in each.finding.passages:
            lines += [f"was: {old}"] if old else []
            lines += [f"now: {new or '(nothing)'}"]
        if each.outcome:
            lines.append(f"The draft was made again: `nightdesk show {each.edition}`")
        else:
            lines.append(f"`nightdesk recheck {domain} --correct {each.id}` opens the correction")
            lines.append(f"`nightdesk recheck {domain} --dismiss {each.id}` lets the edition stand")
        display.section(f"{each.edition}: {each.finding.summary}", lines)
    if not findings:
        display.say("There are no open findings.")
