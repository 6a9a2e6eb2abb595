"""Taking an effect's recipients in turn. Its own fields speak of the one in hand, and its setbacks of the others."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from settle.effects import Effect, Recipient, Setback, Status

_MOST_URGENT_FIRST = (Status.PLANNED, Status.UNKNOWN, Status.FAILED, Status.CANCELLED)
_UNTRIED = Setback()


def with_parts(effect: Effect, parts: Sequence[str], recipients: Mapping[str, Recipient]) -> Effect:
    """Takes in the parts as the sender has them now, which mended settings may have changed."""
    names = effect.recipients | {part: each.name for part, each in recipients.items()}
    # A recipient that may have it is sent nothing more, unless a person says so when its turn comes.
    doubtful = {
        name: each for name, each in effect.setbacks.items() if each.status in (Status.UNKNOWN, Status.CANCELLED)
    }
    to_go = [part for part in parts if part not in effect.parts_arrived and names.get(part, "") not in doubtful]
    to_go.sort(key=lambda part: names.get(part, "") != effect.recipient)
    wanted = {names.get(part, "") for part in to_go[1:]} - {names.get(part, "") for part in to_go[:1]}
    setbacks = {name: each for name, each in effect.setbacks.items() if name in wanted} | doubtful
    to_go += [part for part in effect.parts_to_go if names.get(part, "") in doubtful]
    return replace(effect, parts_to_go=tuple(to_go), recipients=names, setbacks=setbacks)


def set_aside(effect: Effect, also: Collection[str] = ()) -> Effect:
    """Keeps how things stand with the recipient in hand, and says the same of those in `also` that wait for a send."""
    address = effect.address if effect.status is Status.UNKNOWN else None
    setback = Setback(effect.status, effect.detail, effect.tries, effect.not_before, address)
    waiting = [name for name in effect.recipients_to_go if effect.setbacks.get(name, _UNTRIED).status is Status.PLANNED]
    setbacks = effect.setbacks | {name: setback for name in waiting if name == effect.recipient or name in also}
    dropped = {name for name, each in setbacks.items() if each.status is Status.CANCELLED}
    to_go = tuple(part for part in effect.parts_to_go if effect.recipients.get(part, "") not in dropped)
    return replace(effect, setbacks=setbacks, parts_to_go=to_go)


def take_next(effect: Effect, phrase: Callable[..., str], *, only_to_doubts: bool) -> tuple[Effect, Status]:
    """Returns the effect with its most urgent recipient in hand, and the status that goes with that."""

    def urgency(name: str) -> tuple[int, float]:
        setback = effect.setbacks.get(name, _UNTRIED)
        return _MOST_URGENT_FIRST.index(setback.status), setback.not_before.timestamp() if setback.not_before else 0

    doubts = [name for name, each in effect.setbacks.items() if each.status is Status.UNKNOWN]
    name = min(doubts if only_to_doubts else effect.recipients_to_go, key=urgency)
    setbacks = dict(effect.setbacks)
    setback = setbacks.pop(name, _UNTRIED)
    troubles = dict.fromkeys(each.detail for each in (setback, *setbacks.values()) if each.detail) or [effect.detail]
    turned = replace(
        effect,
        parts_to_go=tuple(sorted(effect.parts_to_go, key=lambda part: effect.recipients.get(part, "") != name)),
        setbacks=setbacks,
        detail=reduce(lambda first, then: phrase("{first}; {then}", first=first, then=then), troubles),
        tries=setback.tries,
        not_before=setback.not_before,
        address=setback.address,
        doubted=setback.status is Status.UNKNOWN,
        looked_up=False,
        resend_granted=False,
    )
    return turned, setback.status


def after_late_receipt(effect: Effect, part: str) -> Effect | None:
    """None unless the part is one whose doubt was set aside."""
    name, setbacks = effect.recipients.get(part, ""), dict(effect.setbacks)
    its_next = next((each for each in effect.parts_to_go if effect.recipients.get(each, "") == name), None)
    if setbacks.pop(name, _UNTRIED).status is not Status.UNKNOWN or its_next != part:
        return None
    to_go = tuple(each for each in effect.parts_to_go if each != part)
    return replace(effect, setbacks=setbacks, parts_to_go=to_go, parts_arrived=(*effect.parts_arrived, part))
