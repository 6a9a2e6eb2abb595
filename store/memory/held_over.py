"""Runners-up that an editor holds for the next edition."""

from hashlib import sha256

from sqlalchemy import delete, select

from briefing.failure import BadInput
from briefing.ids import Edition
from briefing.news import Item
from briefing.phrases import Phrase
from briefing.run.state import CANDIDATES, RANKED_EVENTS
from settle.sql import insert_into
from store import memory, values
from store.database import Transaction
from store.runs import Run, checkpoints
from store.tables import held_over


def hold(tx: Transaction, run: Run, event_id: str, by: str) -> list[Item]:
    """It changes nothing of the run, so an open review stays open."""
    items = _runner_up(tx, run, event_id)
    owner = {"domain": run.edition.domain, "day": run.edition.day, "by": by, "at": tx.now}
    rows = [{**owner, "key": _key(item), "item": item.model_dump(mode="json")} for item in items]
    tx.db.execute(insert_into(tx.db, held_over).on_conflict_do_nothing(), rows)
    return items


def release(tx: Transaction, run: Run, event_id: str) -> list[Item]:
    items = _runner_up(tx, run, event_id)
    of_edition = (held_over.c.domain == run.edition.domain) & (held_over.c.day == run.edition.day)
    tx.db.execute(delete(held_over).where(of_edition, held_over.c.key.in_([_key(item) for item in items])))
    return items


def urls_from(tx: Transaction, edition: Edition) -> set[str]:
    of_edition = (held_over.c.domain == edition.domain) & (held_over.c.day == edition.day)
    return {item["url"] for item in tx.db.scalars(select(held_over.c.item).where(of_edition))}


def items_for(tx: Transaction, edition: Edition) -> tuple[Item, ...]:
    """What earlier dates have held, as long as no edition has been published in between."""
    query = select(held_over.c.item).where(held_over.c.domain == edition.domain, held_over.c.day < edition.day)
    if last_published := memory.last_published_before(tx, edition):
        query = query.where(held_over.c.day >= last_published)
    return tuple(sorted(map(Item.model_validate, tx.db.scalars(query)), key=lambda item: item.url))


def _key(item: Item) -> str:
    return sha256(item.url.encode()).hexdigest()


def _runner_up(tx: Transaction, run: Run, event_id: str) -> list[Item]:
    state = checkpoints.newest_state(tx, run.id)
    ranked = values.load_slot_if_written(tx, state, RANKED_EVENTS)
    events = {each.event.id: each.event for each in ranked.left_out} if ranked else {}
    if event_id not in events:
        others = Phrase("The first are {ids}", ", ".join(list(events)[:10])) if events else Phrase("It has none")
        raise BadInput(Phrase("{run} has no runner-up {event!r}. {others}", run.id, event_id, others))
    return [each.item for each in values.load_slot(tx, state, CANDIDATES) if each.item.url in events[event_id].urls]
