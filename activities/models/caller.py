"""Gets an answer to a prompt: from the record, or else from the policy's model or its fallback, within the caps."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from datetime import timedelta
from importlib import import_module
from typing import Protocol, TypeVar

from opentelemetry.trace import SpanKind
from pydantic_core import to_jsonable_python

from activities.late_imports import import_late
from activities.models.errors import CallFailed
from activities.telemetry import instruments
from activities.telemetry.instruments import Attributes, Measurement
from briefing.failure import ErrorClass, StepError
from briefing.phrases import Phrase
from briefing.policy.models import Model, Writer
from briefing.policy.passwords import Written
from briefing.prompts import Prompt, Reply, Unusable
from settle import fingerprint
from store.database import Database
from store.runs import model_calls
from store.runs.model_calls import Account, Intent, OverCap, Spend, WaitForRoom

T = TypeVar("T")

CALLS_AT_ONCE = 4

_USUAL_KEYS = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY", "gemini": "GEMINI_API_KEY"}
# No tokenizer makes more tokens than bytes, and this is for what a provider wraps around them.
_FRAMING_TOKENS = 500
_WAIT_SECONDS = 0.25


class Meter(Protocol):
    tool_calls: int
    usd: float
    models: set[str]


class Caller:
    def __init__(
        self,
        database: Database,
        account: Account,
        writer: Writer,
        meter: Meter,
        written: Callable[[], Awaitable[Written]] | None = None,
    ) -> None:
        self._written = written
        self._database, self._account, self._writer, self._meter = database, account, writer, meter
        self.occasion = account.occasion
        """In a step's input, it has a failure tried again when a person asks for more or changes the model."""

    async def ask(self, prompt: Prompt, read: Callable[[Reply], T]) -> tuple[T, str]:
        """What `read` makes of a reply, and the name of the model that gave it. Raises Unusable or StepError."""
        keys = {_request_key(model, prompt): model for model in self._writer.in_turn}
        recorded = await self._database.read(model_calls.recorded_replies, self._account, list(keys))
        errors: list[Unusable | StepError] = []
        # Whichever has answered before goes first, so that a text stays as it is when the other model comes back.
        for key, model in sorted(keys.items(), key=lambda entry: entry[0] not in recorded):
            try:
                answer = read(recorded[key]) if key in recorded else await self._call(model, key, prompt, read)
            except (Unusable, StepError) as error:
                errors.append(error)
            else:
                self._meter.models.add(model.name)
                return answer, model.name
        raise max(errors, key=_hope_in)

    async def _call(self, model: Model, request: str, prompt: Prompt, read: Callable[[Reply], T]) -> T:
        api_key = api_key_of(model)
        as_written = model.as_written(await self._written()) if self._written and model.base_url else model
        await import_late(import_module, "activities.models.providers")
        from activities.models import prices, providers

        longest = len(prompt.model_dump_json().encode()) + _FRAMING_TOKENS
        at_most = await asyncio.to_thread(prices.spend_of, model, longest, model.max_tokens)
        lasts = timedelta(seconds=model.timeout_seconds)
        call = await self._reserve(Intent(request, prompt.purpose, model.name, _server_of(model), at_most, lasts))
        with _measuring(model, self._account.node, prompt) as measured:
            try:
                reply, usage = await providers.request(as_written, api_key, prompt)
            except CallFailed as error:
                spend = at_most if error.may_be_billed else Spend(usd=0)
                await self._close(call, measured, "rejected" if error.hopeless else "failed", spend, str(error))
                raise
            except asyncio.CancelledError:
                why = Phrase("the run no longer needed it, or its worker was stopping")
                await self._close(call, measured, "cut_off", at_most, why)
                raise
            used = usage.input_tokens, usage.output_tokens
            spend = prices.spend_of(as_written, *used) if usage.total_tokens else at_most
            fault: str | None = Phrase("The reply could not be read.")
            try:
                answer = read(reply)
                fault = None
            except Unusable as error:
                fault = str(error)
                raise
            finally:
                await self._close(call, measured, "unusable" if fault else "answered", spend, fault, reply)
            return answer

    async def _reserve(self, intent: Intent) -> int:
        call = await self._database.write(model_calls.reserve, self._account, intent)
        while isinstance(call, WaitForRoom):
            await asyncio.sleep(_WAIT_SECONDS)  # The calls that it waits for may be another worker's.
            call = await self._database.write(model_calls.reserve, self._account, intent)
        if isinstance(call, OverCap):
            error_class = ErrorClass.POLICY_VIOLATION if call.capped else ErrorClass.DETERMINISTIC_VALIDATION
            raise StepError(error_class, call.why)
        self._meter.tool_calls += 1
        return call

    async def _close(
        self,
        call: int,
        measured: Measurement,
        outcome: model_calls.Outcome,
        spend: Spend,
        detail: str | None,
        reply: Reply | None = None,
    ) -> None:
        """A reply has been paid for, so it is kept even if the run's input has changed meanwhile."""
        self._meter.usd += spend.usd or 0
        measured.result, measured.error = outcome, None if outcome == "answered" else outcome
        measured.attributes["nightdesk.usd"] = spend.usd
        instruments.MODEL_COST.add(spend.usd or 0, measured.labels)
        for side, tokens in (("input", spend.input_tokens), ("output", spend.output_tokens)):
            measured.attributes[f"gen_ai.usage.{side}_tokens"] = tokens
            if tokens:
                instruments.MODEL_TOKENS.record(tokens, {**measured.labels, "gen_ai.token.type": side})
        await asyncio.shield(self._database.write(model_calls.close, call, outcome, spend, detail, reply))


def _measuring(model: Model, node: str, prompt: Prompt) -> AbstractContextManager[Measurement]:
    known: Attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "gcp.gemini" if model.protocol == "gemini" else model.protocol,
        "gen_ai.request.model": model.name,
        "gen_ai.request.max_tokens": model.max_tokens,
        "nightdesk.node": node,
        "nightdesk.purpose": prompt.purpose,
    }
    return instruments.measuring(f"chat {model.name}", instruments.MODEL_DURATION, known, SpanKind.CLIENT)


def _hope_in(error: Unusable | StepError) -> int:
    """A failure that may pass is worth another attempt, and an unusable reply a repair."""
    if isinstance(error, Unusable):
        return 1
    return 2 if error.failure.may_pass else 0


def _server_of(model: Model) -> str:
    return fingerprint([model.protocol, model.base_url, model.name])


def _request_key(model: Model, prompt: Prompt) -> str:
    return fingerprint([_server_of(model), model.max_tokens, model.json_schema, to_jsonable_python(prompt)])


def api_key_of(model: Model) -> str:
    """A provider's usual variable is read only for that provider's own address."""
    name = model.api_key_env or (None if model.base_url else _USUAL_KEYS.get(model.protocol or ""))
    if name is None and model.base_url:
        return "no-key"
    key = os.environ.get(name or "", "").strip()
    if not (key and key.isascii() and key.isprintable()):
        variable = name or Phrase("the variable of api_key_env")
        detail = Phrase("{model} needs its key in the worker's environment, in {name}", model.name, variable)
        raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, detail)
    return key
