"""The commands that add to the outbox or answer for it, and then see a round of delivery through."""

from collections.abc import Callable

from briefing.failure import BadInput
from briefing.ids import parse_domain
from nightdesk import display, following, repairs
from nightdesk.cli import asking
from nightdesk.cli.exits import DONE
from nightdesk.cli.moving import Manner, find, finish
from nightdesk.cli.reading import existing_database, known_domain
from settle.effects import DELIVERED, Destination
from settle.sql import find_effect
from store import outbox, undoing
from store.approval import Refusal
from store.database import Database
from store.effect_report import OpenEffect, open_effects
from store.report import EffectReport
from store.runs import Desk, Run, editions_of, lock_edition
from store.schema import open_database
from store.workspace import Workspace


async def withdraw(name: str, manner: Manner) -> int:
    def take_back(desk: Desk) -> Refusal | None:
        for target in outbox.moved_targets(desk):
            display.warn(
                f"the settings of {target} have changed. If the edition reached its old address, remove it there"
            )
        return undoing.withdraw(desk, asking.login())

    return await _undo(name, take_back, manner)


async def roll_back(name: str, version: int | None, manner: Manner) -> int:
    return await _undo(name, lambda desk: undoing.roll_back(desk, version, asking.login()), manner)


async def resolve(key: str, verdict: repairs.Verdict, reload_policy: bool, manner: Manner) -> int:
    if reload_policy and verdict != "resend":
        raise BadInput("--reload-policy goes only with resend")
    workspace = Workspace()
    database = existing_database(workspace, f"effect: {key!r}")
    to = await _current_destination(workspace, database, key) if reload_policy else None
    run, refusal = await database.write(repairs.resolve_effect, key, verdict, asking.login(), to)
    return await _see_delivered(workspace, database, run, refusal, manner)


async def retry(key: str, manner: Manner) -> int:
    workspace = Workspace()
    database = existing_database(workspace, f"effect: {key!r}")
    to = await _current_destination(workspace, database, key)
    run, refusal = await database.write(repairs.retry_effect, key, to, asking.login())
    return await _see_delivered(workspace, database, run, refusal, manner)


async def republish(domain: str, target: str, manner: Manner) -> int:
    workspace = Workspace()
    to = repairs.fenced(repairs.destination_in(workspace.read_policy(parse_domain(domain)), domain, target))
    database = open_database(workspace)
    editions = await database.read(editions_of, domain)
    planned = [await database.write(repairs.republish, edition, to, asking.login()) for edition in editions]
    await following.catch_up(workspace, database, [run for run, effect in planned if effect], wait=manner.wait)
    for edition in (run.edition for run, effect in planned if not effect):
        if public := await database.write(lambda tx, each: lock_edition(tx, each).ledger.public_versions(), edition):
            remedy = f"`nightdesk rollback {edition.id} --to {public[-1].number}` makes it stand again"
            display.warn(f"{edition.id} is left out, as its approval was cancelled or lost. {remedy}")
    keys = [effect.key for _, effect in planned if effect]
    effects = await database.read(lambda tx: [effect for key in keys if (effect := find_effect(tx.db, key))])
    if manner.json:
        display.as_json([EffectReport.model_validate(each, from_attributes=True) for each in effects])
        return DONE
    for effect in (each for each in effects if each.status not in DELIVERED):
        display.say(f"{effect.scope}: {effect.status} {effect.detail}")
    display.say(f"{target} has {sum(each.status in DELIVERED for each in effects)} of {len(effects)} editions.")
    return DONE


async def list_effects(domain: str | None, json: bool) -> int:
    workspace = Workspace()
    wanted = None if domain is None else known_domain(workspace, domain)
    found: list[OpenEffect] = []
    if not workspace.is_unused:
        database = open_database(workspace)
        for edition in await database.read(outbox.unfinished_editions):
            if wanted in (None, edition.domain):
                with database.writing() as tx:
                    found += open_effects(lock_edition(tx, edition))
    if json:
        display.as_json(found)
        return DONE
    for effect in found:
        display.say(
            f"{effect.edition} version {effect.version} to {effect.target} ({effect.guarantee}): {effect.status}"
        )
        arrived = effect.parts_arrived and f"arrived: {'; '.join(effect.parts_arrived)}"
        lines = [effect.detail, arrived, effect.part and f"in hand: {effect.part}", f"waiting for {effect.waiting_for}"]
        for answer, risk in effect.answers.items():
            words = f"retry {effect.key}" if answer == "retry" else f"resolve {effect.key} {answer}"
            lines += [f"nightdesk effects {words}", f"    {risk}"]
        display.say("".join(f"  {line}\n" for line in lines if line))
    if not found:
        display.note("Every delivery is finished.")
    return DONE


async def _undo(name: str, undo: Callable[[Desk], Refusal | None], manner: Manner) -> int:
    workspace, database, named = await find(name)
    with database.writing() as tx:
        desk = lock_edition(tx, named.edition)
        refusal = undo(desk)
    return await _see_delivered(workspace, database, desk.run, refusal, manner)


async def _current_destination(workspace: Workspace, database: Database, key: str) -> Destination:
    effect = await database.read(repairs.effect_named, key)
    domain = repairs.edition_of(effect).domain
    return repairs.destination_in(workspace.read_policy(domain), domain, effect.target)


async def _see_delivered(
    workspace: Workspace, database: Database, run: Run, refusal: Refusal | None, manner: Manner
) -> int:
    sending = None if refusal else following.catch_up(workspace, database, [run], wait=manner.wait)
    await finish(database, run, manner, sending, refusal, with_topics=False)
    return DONE
