"""Makes Temporal's schedules match the policies and the scripts, and says where they do not."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby
from typing import Any, Literal
from zoneinfo import ZoneInfo

from temporalio import client as temporal
from temporalio.client import Client, Schedule, ScheduleOverlapPolicy, SchedulePolicy
from temporalio.service import RPCError, RPCStatusCode

from briefing.checkup import Finding, fault, ok, warning
from briefing.failure import BadInput
from briefing.ids import SWEEPER_SCHEDULE, is_domain, schedule_id
from briefing.messages import SWEEPER_WORKFLOW, TASK_QUEUE, TRIGGER_WORKFLOW, ScheduledDomain
from briefing.policy import Policy
from briefing.policy.cron import Cron
from briefing.record import Record, Time
from kernel.definitions import Definition, scheduled
from kernel.errors import Conflict
from kernel.messages import SCOPE_PREFIX, SCRIPT_TRIGGER_WORKFLOW, domain_of_script, is_of_a_script, task_queue
from nightdesk.kernel._catalogue import Catalogue
from store.workspace import Workspace

SWEEP_EVERY = timedelta(minutes=1)
_CATCH_UP = timedelta(hours=3)
# The sweeper starts an edition that was missed, but not a script.
_CATCH_UP_OF_SCRIPTS = timedelta(days=1)
_CLOCK_CHANGES_AROUND = timedelta(days=5 * 365)
_PAUSES_FILE = "temporal.paused"
_PATIENCE_SECONDS = 5
_SYNC = "Run `nightdesk schedule sync`."


class ScheduleResult(Record):
    domain: str
    """Or `script/KEY`."""
    schedule_id: str
    result: Literal["scheduled", "manual", "removed", "error"]
    detail: str = ""
    next: Time | None = None


async def sync(client: Client, workspace: Workspace, today: date) -> list[ScheduleResult]:
    """One bad policy leaves its own schedule as it was, and holds up no other."""
    domains = workspace.domain_folders()
    results = [await sync_domain(client, workspace, domain, today) for domain in domains]
    # With no policy at all this is more likely the wrong folder than a wish to stop everything.
    orphans = await _scheduled_domains(client) - set(domains) if domains else set()
    for orphan in sorted(each for each in orphans if not is_of_a_script(each)):
        await _delete(client, name := schedule_id(orphan))
        results.append(ScheduleResult(domain=orphan, schedule_id=name, result="removed", detail="no policy"))
    results += await _sync_scripts(client, workspace, today)
    await _put(client, SWEEPER_SCHEDULE, _sweeper())
    return results


async def _sync_scripts(client: Client, workspace: Workspace, today: date) -> list[ScheduleResult]:
    """One that this process does not have is left alone, as it may be another worker's."""
    try:
        definitions = Catalogue.of(workspace).definitions.values()
    except (BadInput, Conflict) as error:
        return [
            ScheduleResult(
                domain=SCOPE_PREFIX, schedule_id=schedule_id(SCOPE_PREFIX), result="error", detail=str(error)
            )
        ]
    results, wanted = [], {each.key: each for each in scheduled(definitions)}
    for key in sorted({each.key for each in definitions}):
        name = schedule_id(subject := domain_of_script(key))
        if script := wanted.get(key):
            results.append(await _schedule(client, subject, script, today))
        elif await _delete(client, name):
            results.append(ScheduleResult(domain=subject, schedule_id=name, result="removed", detail="no schedule"))
    return results


async def sweep_from_now_on(client: Client) -> None:
    await _put(client, SWEEPER_SCHEDULE, _sweeper())
    await client.get_schedule_handle(SWEEPER_SCHEDULE).trigger()


async def note_pauses(client: Client, workspace: Workspace) -> None:
    """Keeps a copy of which domains' schedules are paused, since only the embedded server's database says so.

    If the server or the disk fails, the last copy stands.
    """
    with suppress(RPCError, TimeoutError, OSError):
        noted = _noted_pauses(workspace)
        async with asyncio.timeout(_PATIENCE_SECONDS):
            # Temporal's list lags, so those that were noted are looked at whether or not it has them.
            domains = await _scheduled_domains(client, "TemporalSchedulePaused = true") | noted
            described = {domain: await _describe(client, schedule_id(domain)) for domain in domains}
        paused = {domain for domain, each in described.items() if each and each.schedule.state.paused}
        if paused != noted:
            new = (workspace.state / _PAUSES_FILE).with_suffix(".new")
            new.write_text("".join(f"{domain}\n" for domain in sorted(paused)))
            new.replace(workspace.state / _PAUSES_FILE)


async def put_back_pauses(client: Client, workspace: Workspace) -> None:
    """A schedule that is missing is made with no times. The next sync gives it those, and keeps the pause."""
    for domain in _noted_pauses(workspace):
        paused = Schedule(
            action=_trigger(domain, "UTC"), spec=temporal.ScheduleSpec(), state=temporal.ScheduleState(paused=True)
        )
        with suppress(temporal.ScheduleAlreadyRunningError):
            await client.create_schedule(schedule_id(domain), paused)


async def check(client: Client, domain: str, policy: Policy | Definition[Any]) -> Finding:
    described = await _describe(client, schedule_id(domain))
    wanted = policy.schedule and f"{policy.schedule} in {policy.timezone}"
    spec = described and described.schedule.spec
    there = spec and f"{spec.calendars[0].comment if spec.calendars else 'another schedule'} in {spec.time_zone_name}"
    if there != wanted:
        whose = "script" if is_of_a_script(domain) else "policy"
        return fault("schedules", domain, f"the {whose} has {wanted or 'none'}, and Temporal {there or 'none'}", _SYNC)
    if not described:
        return ok("schedules", domain, "it has none, and is run by hand")
    if described.schedule.state.paused:
        return warning("schedules", domain, "it is paused in Temporal", _unpause(described))
    times = described.info.next_action_times
    coming = f"; next at {times[0]:%Y-%m-%d %H:%M} UTC" if times else ""
    return ok("schedules", domain, f"{wanted}{coming}")


async def check_sweeper(client: Client) -> Finding:
    if not (described := await _describe(client, SWEEPER_SCHEDULE)):
        return fault("schedules", "sweeper", "it is missing, so stalled work is not rescued", _SYNC)
    if described.schedule.state.paused:
        return fault("schedules", "sweeper", "it is paused, so stalled work is not rescued", _unpause(described))
    return ok("schedules", "sweeper", "it is scheduled")


async def check_the_rest(client: Client, workspace: Workspace) -> list[Finding]:
    """Scripts' schedules, and those that nothing here asks for."""
    scripts = {}
    with suppress(BadInput, Conflict):  # The check of the scripts reports that.
        scripts = {domain_of_script(each.key): each for each in scheduled(Catalogue.of(workspace).definitions.values())}
    orphans = await _scheduled_domains(client) - {*workspace.domain_folders(), *scripts}

    def finding(subject: str) -> Finding:
        if not is_of_a_script(subject):
            return warning("schedules", subject, "it is scheduled, and has no policy", _SYNC)
        fix = f"If no other worker has it, run `temporal schedule delete -s {schedule_id(subject)}`."
        return warning("schedules", subject, "it is scheduled, and no script here asks for that", fix)

    return [await check(client, *each) for each in scripts.items()] + [finding(each) for each in sorted(orphans)]


def _unpause(described: temporal.ScheduleDescription) -> str:
    return f"Run `temporal schedule toggle -s {described.id} --unpause`."


def _noted_pauses(workspace: Workspace) -> set[str]:
    file = workspace.state / _PAUSES_FILE
    noted = file.read_text(errors="replace").split() if file.exists() else []
    return {each for each in noted if is_domain(each) or is_of_a_script(each)}


async def _describe(client: Client, name: str) -> temporal.ScheduleDescription | None:
    try:
        return await client.get_schedule_handle(name).describe()
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
        return None


async def sync_domain(client: Client, workspace: Workspace, domain: str, today: date) -> ScheduleResult:
    name = schedule_id(domain)
    try:
        policy = workspace.read_policy(domain)
    except BadInput as error:
        return ScheduleResult(domain=domain, schedule_id=name, result="error", detail=str(error))
    if not policy.schedule:
        removed = await _delete(client, name)
        return ScheduleResult(
            domain=domain, schedule_id=name, result="removed" if removed else "manual", detail="no schedule"
        )
    return await _schedule(client, domain, policy, today)


async def _schedule(client: Client, subject: str, timed: Policy | Definition[Any], today: date) -> ScheduleResult:
    await _put(client, name := schedule_id(subject), _on_time(subject, timed, today))
    described = await client.get_schedule_handle(name).describe()
    paused = described.schedule.state.paused
    return ScheduleResult(
        domain=subject,
        schedule_id=name,
        result="scheduled",
        detail=f"{timed.schedule} in {timed.timezone}" + (", paused in Temporal" if paused else ""),
        next=None if paused else next(iter(described.info.next_action_times), None),
    )


def _on_time(subject: str, timed: Policy | Definition[Any], today: date) -> Schedule:
    cron = Cron.parse(line := str(timed.schedule))
    around = today - _CLOCK_CHANGES_AROUND, today + _CLOCK_CHANGES_AROUND, ZoneInfo(timed.timezone)
    if isinstance(timed, Policy):
        action, moved, catch_up = _trigger(subject, timed.timezone), cron.moved_by_clock_changes(*around), _CATCH_UP
    else:
        action = temporal.ScheduleActionStartWorkflow(
            SCRIPT_TRIGGER_WORKFLOW, id=f"trigger/{subject}", task_queue=task_queue(timed.key)
        )
        moved, catch_up = cron.skipped_times(*around), _CATCH_UP_OF_SCRIPTS
    usual = temporal.ScheduleCalendarSpec(
        minute=_ranges(cron.minutes), hour=_ranges(cron.hours), month=_ranges(cron.months), comment=line
    )
    by_day = replace(usual, day_of_month=_ranges(cron.days))
    weekdays = _ranges(cron.weekdays)
    # Temporal wants both day fields to match, where cron is content with either.
    calendars = (
        [by_day, replace(usual, day_of_week=weekdays)] if cron.either_day else [replace(by_day, day_of_week=weekdays)]
    )
    # Temporal skips a time that the clocks skip, so each such hour gets an entry of its own.
    calendars += [
        temporal.ScheduleCalendarSpec(
            year=_ranges([hour.year]),
            month=_ranges([hour.month]),
            day_of_month=_ranges([hour.day]),
            hour=_ranges([hour.hour]),
            minute=_ranges(each.minute for each in times),
            comment="the clocks skip the usual time",
        )
        for hour, times in groupby(moved, key=lambda due: due.replace(minute=0))
    ]
    return Schedule(
        action=action,
        spec=temporal.ScheduleSpec(calendars=calendars, time_zone_name=timed.timezone),
        # Any other overlap policy drops triggers, and shrinks a backfill to one. SQL does the deduplicating.
        policy=SchedulePolicy(overlap=ScheduleOverlapPolicy.ALLOW_ALL, catchup_window=catch_up),
    )


def _trigger(domain: str, timezone: str) -> temporal.ScheduleActionStartWorkflow:
    scheduled = ScheduledDomain(domain=domain, timezone=timezone)
    return temporal.ScheduleActionStartWorkflow(
        TRIGGER_WORKFLOW, scheduled, id=f"trigger/{domain}", task_queue=TASK_QUEUE
    )


def _sweeper() -> Schedule:
    return Schedule(
        action=temporal.ScheduleActionStartWorkflow(
            SWEEPER_WORKFLOW, id="sweep", task_queue=TASK_QUEUE, execution_timeout=timedelta(minutes=15)
        ),
        spec=temporal.ScheduleSpec(intervals=[temporal.ScheduleIntervalSpec(every=SWEEP_EVERY)]),
        policy=SchedulePolicy(overlap=ScheduleOverlapPolicy.SKIP, catchup_window=timedelta(seconds=10)),
    )


async def _put(client: Client, name: str, schedule: Schedule) -> None:
    try:
        await client.create_schedule(name, schedule)
    except temporal.ScheduleAlreadyRunningError:
        # The state is kept, so that a schedule which an operator paused stays paused.
        await client.get_schedule_handle(name).update(
            lambda old: temporal.ScheduleUpdate(replace(schedule, state=old.description.schedule.state))
        )


async def _delete(client: Client, name: str) -> bool:
    try:
        await client.get_schedule_handle(name).delete()
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
        return False
    return True


async def _scheduled_domains(client: Client, query: str | None = None) -> set[str]:
    prefix = schedule_id("")
    return {
        listed.id.removeprefix(prefix)
        async for listed in await client.list_schedules(query)
        if listed.id.startswith(prefix)
        and listed.schedule
        and getattr(listed.schedule.action, "workflow", None) in (TRIGGER_WORKFLOW, SCRIPT_TRIGGER_WORKFLOW)
    }


def _ranges(numbers: Iterable[int]) -> list[temporal.ScheduleRange]:
    ranges: list[temporal.ScheduleRange] = []
    for number in numbers:
        start = ranges.pop().start if ranges and ranges[-1].end == number - 1 else number
        ranges.append(temporal.ScheduleRange(start, number))
    return ranges
