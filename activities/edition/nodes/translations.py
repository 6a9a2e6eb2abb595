"""Puts topics into the policy's languages, all at once."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from activities.edition.journal import Step
from activities.edition.node import Node
from activities.models.caller import CALLS_AT_ONCE, Caller
from briefing.edition import Translator
from briefing.editorial import translating
from briefing.editorial.checks.language import language_fault
from briefing.editorial.converting import in_other_script
from briefing.editorial.text import may_be_in
from briefing.failure import ErrorClass, Failure, StepError
from briefing.languages import will_do
from briefing.phrases import Phrase
from briefing.prompts import Unusable
from briefing.record import Record


class LinesToTranslate(Record):
    """Lines that are translated together."""

    lines: tuple[str, ...]
    language: str
    wanted: str


class Translation(NamedTuple):
    lines: tuple[str, ...]
    by: Translator | None
    """None if the lines will do as they are."""


class _TranslationOrder(Record):
    passage: LinesToTranslate
    occasion: str


_TRANSLATE = Step[tuple[str, ...]]("translate", 3, tuple[str, ...])
_NO_MODEL = Failure(
    error_class=ErrorClass.DETERMINISTIC_VALIDATION, detail=Phrase("the policy has no `model` to translate it")
)


async def translate(
    node: Node, caller: Caller | None, passages: Sequence[LinesToTranslate]
) -> dict[LinesToTranslate, Translation | Failure]:
    foreign = [each for each in passages if not will_do(each.language, each.wanted)]
    by_model = await _by_model(node, caller, foreign) if caller else {}
    results: dict[LinesToTranslate, Translation | Failure] = {each: Translation(each.lines, None) for each in passages}
    for each in foreign:
        lines = by_model.get(each, _NO_MODEL)
        if isinstance(lines, Failure):
            results[each] = _without_a_model(each) or lines
        else:
            results[each] = Translation(lines, "model")
    return results


async def _by_model(
    node: Node, caller: Caller, passages: Sequence[LinesToTranslate]
) -> dict[LinesToTranslate, tuple[str, ...] | Failure]:
    async def ask(order: _TranslationOrder) -> tuple[str, ...]:
        lines, wanted = order.passage.lines, order.passage.wanted
        read, faults = partial(translating.read, lines, wanted), None
        for _ in ("first try", "with its faults named"):
            try:
                return (await caller.ask(translating.prompt(lines, wanted, faults), read))[0]
            except Unusable as error:
                faults = str(error)
        detail = Phrase("the translation failed the checks. {faults}", faults)
        raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, detail)

    orders = [_TranslationOrder(passage=each, occasion=caller.occasion) for each in passages]
    return dict(zip(passages, await node.journal.try_each(_TRANSLATE, orders, ask, at_once=CALLS_AT_ONCE), strict=True))


def _without_a_model(passage: LinesToTranslate) -> Translation | None:
    if converted := in_other_script(passage.lines, passage.language, passage.wanted):
        return Translation(converted, "converter")
    # A language that could not be told may well be the one that is wanted.
    text, wanted = " ".join(passage.lines), passage.wanted
    will_pass = passage.language == "und" and may_be_in(text, wanted) and not language_fault(text, wanted)
    return Translation(passage.lines, None) if will_pass else None
