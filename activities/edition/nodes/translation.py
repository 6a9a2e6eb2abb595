"""Puts lines into another language, for the node that makes the briefing: by the model, or else by script."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from activities.edition.journal import Step
from activities.edition.node import Node
from activities.models.caller import CALLS_AT_ONCE, Caller
from briefing.edition import Remark, Translator
from briefing.editorial.checks.language import language_fault
from briefing.editorial.text import may_be_in
from briefing.editorial.text.conversion import in_other_script
from briefing.editorial.topics import translations
from briefing.failure import ErrorClass, Failure, StepError
from briefing.languages import will_do
from briefing.phrases import Phrase
from briefing.policy import Policy
from briefing.prompts import Unusable
from briefing.record import Record
from briefing.run.state import (
    READING,
)


class LinesToTranslate(Record):
    """Lines that are translated together."""

    lines: tuple[str, ...]
    language: str
    wanted: str


class _Translation(NamedTuple):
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


async def translate_lines(
    node: Node, policy: Policy, passages: Sequence[LinesToTranslate]
) -> dict[LinesToTranslate, _Translation | Failure]:
    foreign = [each for each in passages if not will_do(each.language, each.wanted)]
    caller = node.caller(policy, await node.read(READING)) if foreign else None
    by_model = await _by_model(node, caller, foreign) if caller else {}
    results: dict[LinesToTranslate, _Translation | Failure] = {
        each: _Translation(each.lines, None) for each in passages
    }
    for each in foreign:
        lines = by_model.get(each, _NO_MODEL)
        if isinstance(lines, Failure):
            results[each] = _without_a_model(each) or lines
        else:
            results[each] = _Translation(lines, "model")
    return results


async def _by_model(
    node: Node, caller: Caller, passages: Sequence[LinesToTranslate]
) -> dict[LinesToTranslate, tuple[str, ...] | Failure]:
    async def ask(order: _TranslationOrder) -> tuple[str, ...]:
        lines, wanted = order.passage.lines, order.passage.wanted
        read, faults = partial(translations.read, lines, wanted), None
        for _ in ("first try", "with its faults named"):
            try:
                return (await caller.ask(translations.prompt(lines, wanted, faults), read))[0]
            except Unusable as error:
                faults = str(error)
        detail = Phrase("the translation failed the checks. {faults}", faults)
        raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, detail)

    orders = [_TranslationOrder(passage=each, occasion=caller.occasion) for each in passages]
    return dict(zip(passages, await node.journal.try_each(_TRANSLATE, orders, ask, at_once=CALLS_AT_ONCE), strict=True))


def _without_a_model(passage: LinesToTranslate) -> _Translation | None:
    if converted := in_other_script(passage.lines, passage.language, passage.wanted):
        return _Translation(converted, "converter")
    # A language that could not be told may well be the one that is wanted.
    text, wanted = " ".join(passage.lines), passage.wanted
    will_pass = passage.language == "und" and may_be_in(text, wanted) and not language_fault(text, wanted)
    return _Translation(passage.lines, None) if will_pass else None


async def in_every_language(node: Node, policy: Policy, remark: Remark) -> Remark:
    lines, texts, by = tuple(remark.text.split("\n")), dict(remark.translations), dict(remark.translated_by)
    wanted = [tag for tag in policy.languages[1:] if tag not in texts]
    passages = [LinesToTranslate(lines=lines, language=policy.languages[0], wanted=tag) for tag in wanted]
    for passage, result in (await translate_lines(node, policy, passages)).items():
        if isinstance(result, Failure):
            detail = Phrase("“{line}” is not in {tag}: {detail}", lines[0], passage.wanted, result.detail)
            node.gap("not_translated", detail, result.error_class)
        elif result.by:
            texts[passage.wanted], by[passage.wanted] = "\n".join(result.lines), result.by
    kept = [tag for tag in policy.languages[1:] if tag in texts]
    return Remark(text=remark.text, translations={t: texts[t] for t in kept}, translated_by={t: by[t] for t in kept})
