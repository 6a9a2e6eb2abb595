"""The deliveries that are not finished: why, and what each answer would risk."""

from briefing.record import Record
from settle.effects import DELIVERED, Effect, Guarantee, Move, Standing, Status
from settle.sql import Order, effects_in
from store import holds
from store.runs import Desk

_CLOSED = {*DELIVERED, Status.SUPERSEDED, Status.CANCELLED}


class OpenEffect(Record):
    key: str
    edition: str
    target: str
    guarantee: Guarantee
    version: int
    status: Status
    sends: int
    part: str
    parts_arrived: tuple[str, ...]
    detail: str
    waiting_for: str
    answers: dict[str, str]
    """What a person can say, with what each risks. Empty unless only a person can move it."""


def open_effects(desk: Desk) -> list[OpenEffect]:
    ledger = desk.ledger
    asked = {effect.key for effect in ledger.questions()}
    orders = {order.effect.key: order for order in ledger.orders()}
    return [
        OpenEffect(
            key=effect.key,
            edition=effect.scope,
            target=effect.target,
            guarantee=effect.to.guarantee,
            version=effect.version,
            status=effect.status,
            sends=effect.sends,
            part=effect.part,
            parts_arrived=effect.parts_arrived,
            detail=effect.detail,
            waiting_for="a person" if effect.key in asked else _waiting_for(desk, orders.get(effect.key)),
            answers=_answers(effect, ledger.standing(effect.key)) if effect.key in asked else {},
        )
        for effect in effects_in(desk.tx.db, desk.scope.name)
        if effect.status not in _CLOSED and (effect.status is not Status.FAILED or effect.key in asked)
    ]


def _waiting_for(desk: Desk, order: Order | None) -> str:
    if order is None:
        return "an earlier version to this target"
    if order.move is Move.HOLD:
        domain, withdrawal = desk.run.edition.domain, order.version.withdraws
        stops = [hold for hold in holds.in_force(desk.tx) if hold.stops_send(domain, withdrawal=withdrawal)]
        return f"the end of a stop: {stops[0]}" if stops else "the review of a correction"
    if order.until:
        what = "its answer, until" if order.effect.status is Status.IN_FLIGHT else "the next try, at"
        return f"{what} {order.until:%Y-%m-%d %H:%M:%S} UTC"
    return "a worker"


def _answers(effect: Effect, standing: Standing) -> dict[str, str]:
    if effect.status is Status.FAILED:
        return {
            "retry": "no risk: it certainly did not arrive, and is sent with the policy's current settings",
            "drop": "the target goes without it",
        }
    overtaken = "" if effect.to.guarantee is Guarantee.FENCED else ", and if it is still on its way it may land late"
    repeat = "if it did arrive, it is delivered twice"
    if effect.to.guarantee is not Guarantee.PLAIN:
        repeat = f"no risk: a {effect.to.guarantee} target ignores a repeat"
    return {
        "arrived": f"if it did not, the target goes without it{overtaken}",
        **({"resend": repeat} if standing.wanted else {}),
        "drop": f"the target may go without it{overtaken}",
    }
