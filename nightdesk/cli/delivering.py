"""The commands that add to the outbox or answer for it, and then see a round of delivery through."""

from briefing.failure import BadInput
from briefing.ids import parse_domain
from kernel.messages import is_of_a_script
from nightdesk import display, following, repairs
from nightdesk.cli import asking
from nightdesk.cli.exits import DONE, FAILED
from nightdesk.cli.moving import Manner, find, finish
from nightdesk.cli.reading import existing_database, known_domain
from nightdesk.office import Done, Office
from settle.effects import DELIVERED, Effect
from settle.sql import find_effect
from store.kernel import publications
from store.reports import deliveries, overview
from store.reports.runs import EffectReport
from store.reviews.approval import Refusal
from store.runs import editions_of
from store.schema import open_database
from store.workspace import Workspace


async def withdraw(name: str, manner: Manner) -> int:
    workspace, database, run = await find(name)
    office = Office(workspace, database, asking.actor())
    await see_delivered(office, await office.withdraw(run), manner)
    left = await database.read(deliveries.unfinished_withdrawals, run.edition.id) if manner.wait else []
    for effect in left:
        display.error(f"{effect.target} may still have the text: {effect.detail or 'the withdrawal is not sent yet'}")
    if left:
        display.note("`nightdesk effects list` says what each waits for.")
    return FAILED if left else DONE


async def roll_back(name: str, version: int | None, manner: Manner) -> int:
    workspace, database, run = await find(name)
    office = Office(workspace, database, asking.actor())
    await see_delivered(office, await office.roll_back(run, version), manner)
    for target in await database.read(deliveries.left_behind, run.edition.id):
        display.warn(f"an earlier address of {target} keeps an earlier text. `withdraw` and then `rollback` clears it")
    return DONE


async def resolve(key: str, verdict: repairs.Verdict, reload_policy: bool, manner: Manner) -> int:
    if reload_policy and verdict != "resend":
        raise BadInput("--reload-policy goes only with resend")
    workspace = Workspace()
    database = existing_database(workspace, f"effect: {key!r}")
    effect = await database.read(repairs.effect_named, key)
    if is_of_a_script(scope := effect.scope):
        from nightdesk.cli import scripting

        by = asking.login()
        return await scripting.answer_for_effect(
            scope, lambda it: it.resolve(key, verdict, by=by), manner.wait, manner.json
        )
    office = Office(workspace, database, asking.actor())
    if reload_policy:
        return await see_delivered(office, await office.resolve_effect(effect, verdict, reload_policy=True), manner)
    return await see_delivered(office, await office.answer_for_effect(effect, verdict), manner)


async def retry(key: str, manner: Manner) -> int:
    workspace = Workspace()
    database = existing_database(workspace, f"effect: {key!r}")
    effect = await database.read(repairs.effect_named, key)
    if is_of_a_script(scope := effect.scope):
        raise BadInput(
            f"it is a script's effect, which `nightdesk workflow rerun {publications.run_of(scope)}` retries"
        )
    office = Office(workspace, database, asking.actor())
    return await see_delivered(office, await office.retry_effect(effect), manner)


async def republish(domain: str, target: str, manner: Manner) -> int:
    workspace = Workspace()
    to = repairs.fenced(repairs.destination_in(workspace.read_policy(parse_domain(domain)), domain, target))
    database = open_database(workspace)
    editions = await database.read(editions_of, domain)
    office = Office(workspace, database, asking.actor())
    outcomes = [await office.republish(edition, to) for edition in editions]
    planned = {outcome.key: run for run, outcome in outcomes if isinstance(outcome, Effect)}
    await following.catch_up(workspace, database, list(planned.values()), wait=manner.wait)
    for _, outcome in outcomes:
        if isinstance(outcome, Refusal):
            display.warn(outcome.detail)
    effects = await database.read(lambda tx: [effect for key in planned if (effect := find_effect(tx.db, key))])
    if manner.json:
        display.as_json([EffectReport.model_validate(each, from_attributes=True) for each in effects])
        return DONE
    for effect in (each for each in effects if each.status not in DELIVERED):
        display.say(f"{effect.scope}: {effect.status} {effect.detail}")
    display.say(f"{target} has {sum(each.status in DELIVERED for each in effects)} of {len(effects)} editions.")
    return DONE


async def list_effects(domain: str | None, json: bool) -> int:
    workspace = Workspace()
    wanted = None if domain is None else [known_domain(workspace, domain)]
    found = [] if workspace.is_unused else overview.unfinished_deliveries(open_database(workspace), wanted)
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


async def see_delivered(office: Office, done: Done, manner: Manner) -> int:
    run, refusal = done
    sending = None if refusal else following.catch_up(office.workspace, office.database, [run], wait=manner.wait)
    await finish(office.database, run, manner, sending, refusal, with_topics=False)
    return DONE
