"""The commands of the dead-letter queue."""

from briefing.wording import count
from nightdesk import display
from nightdesk.cli import asking, delivering
from nightdesk.cli.exits import DONE
from nightdesk.cli.moving import Manner, finish, go_on
from nightdesk.cli.reading import existing_database, known_domain
from nightdesk.office import Office
from store.database import Transaction
from store.delivery import dead_letters
from store.delivery.dead_letters import DeadLetter
from store.runs import checkpoints
from store.schema import open_database
from store.workspace import Workspace

_ADVICE = {
    "retry": "When it is reachable again: nightdesk dlq retry {id}",
    "fix_and_retry": "Mend the cause, and then: nightdesk dlq retry {id}",
    "human_review": "Look at the draft: nightdesk show {run_id}",
    "resolve_effect": "Look at the target, and then: nightdesk effects resolve {subject} arrived|resend|drop",
}


async def list_letters(domain: str | None, with_closed: bool, json: bool) -> int:
    workspace, found = Workspace(), []
    wanted = None if domain is None else known_domain(workspace, domain)
    if not workspace.is_unused:
        found = await open_database(workspace).read(dead_letters.listed, wanted, with_closed=with_closed)
    _print(found, json)
    return DONE


async def retry(number: int, manner: Manner) -> int:
    workspace = Workspace()
    database = existing_database(workspace, f"dead letter: {number}")
    letter = await database.read(dead_letters.find, number)
    office = Office(workspace, database, asking.actor())
    run, refusal = done = await office.retry_letter(letter)
    if letter.node == dead_letters.DELIVERY:
        return await delivering.see_delivered(office, done, manner)
    seen = await database.read(checkpoints.count_traces, run.id)
    return await finish(
        database, run, manner, None if refusal else go_on(workspace, database, run, manner, seen), refusal
    )


async def dismiss(numbers: list[int], json: bool) -> int:
    workspace = Workspace()
    database = existing_database(workspace, f"dead letter: {numbers[0]}")
    office = Office(workspace, database, asking.actor())
    for letter in await database.read(_find_each, numbers):
        await office.dismiss(letter)
    _print(await database.read(_find_each, numbers), json)
    return DONE


def _find_each(tx: Transaction, numbers: list[int]) -> list[DeadLetter]:
    return [dead_letters.find(tx, number) for number in numbers]


def _print(letters: list[DeadLetter], json: bool) -> None:
    if json:
        display.as_json(letters)
        return
    for each in letters:
        what = each.node if each.node == dead_letters.DELIVERY else f"{each.node}, {each.subject}"
        display.say(f"{each.id}  {each.run_id}  {what}: {each.error_class}, {count(each.attempts, 'attempt')}")
        ending = f"{each.outcome.capitalize()} by {each.closed_by}" if each.outcome else _advice(each)
        display.say(f"  {each.last_error}\n  {ending}\n")
    if not letters:
        display.note("There are no dead letters.")


def _advice(letter: DeadLetter) -> str:
    return _ADVICE[letter.recommended_action].format(**dict(letter))
