"""Asks each of a policy's models one very short question."""

import asyncio
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from threading import Event

from activities.late_imports import import_late
from activities.models import hub
from activities.models.caller import api_key_of
from activities.models.errors import CallFailed
from activities.models.local import Embedder, load_entailment
from briefing.checkup import Finding, fault, ok, warning
from briefing.failure import StepError
from briefing.policy import Policy
from briefing.policy.models import Model
from briefing.prompts import Prompt, material

_FEW_TOKENS = 1000
_SENTENCE = "The ferry is late."
_QUESTION = Prompt(
    purpose="write",
    instructions='Answer with the JSON object {"ready": true}.',
    material=material(question="Are you ready?"),
    json_schema={
        "type": "object",
        "properties": {"ready": {"type": "boolean"}},
        "required": ["ready"],
        "additionalProperties": False,
    },
)


async def check_models(home: Path, domain: str, policy: Policy) -> list[Finding]:
    models = policy.model.in_turn if policy.model else []
    found = [await _ask(f"{domain} {model.name}", model.as_written(policy.written)) for model in models]
    hub.forget_failures()  # Whoever asks may just have mended the network.
    if embeddings := policy.local_models.embeddings:
        found.append(await _try_embedding(f"{domain} {embeddings}", embeddings, home))
    if entailment := policy.local_models.entailment:
        pairs = [(_SENTENCE, _SENTENCE)]
        found.append(await _run(f"{domain} {entailment}", lambda: load_entailment(entailment, home)(pairs)))
    return found or [ok("models", domain, "the policy names none, so editions quote their sources")]


async def _ask(subject: str, model: Model) -> Finding:
    try:
        key = api_key_of(model)
    except StepError as error:
        return fault("models", subject, str(error), "Set the variable for the drafting worker, and restart it.")
    if failed := await _failure_of(model, key):
        return fault("models", subject, str(failed), await _cure_for(failed, model, key))
    await import_late(import_module, "activities.models.prices")
    from activities.models import prices

    if prices.may_cost_unseen(model):
        detail = "it answers, but its price is not known, so the caps in dollars do not hold it"
        return warning("models", subject, detail, "Give its `price`, with 0 for both if it is free.")
    return ok("models", subject, "it answers")


async def _failure_of(model: Model, key: str) -> CallFailed | None:
    """With the policy's own `max_tokens`: a server may refuse that, and a reasoning model needs room to think."""
    await import_late(import_module, "activities.models.providers")
    from activities.models import providers

    try:
        await providers.request(model, key, _QUESTION)
    except CallFailed as error:
        return error
    return None


async def _cure_for(failed: CallFailed, model: Model, key: str) -> str:
    """A change of setting is advised only once it has been seen to work."""
    if failed.failure.may_pass:
        return "Check `base_url` and that the server is running, or try again later."
    cures: dict[str, dict[str, object]] = {}
    if model.json_schema:
        cures["Its server cannot hold it to a schema: set `json_schema: false`."] = {"json_schema": False}
    if model.max_tokens > _FEW_TOKENS:
        cures[f"Lower `max_tokens`: its server takes {_FEW_TOKENS:,}."] = {"max_tokens": _FEW_TOKENS}
    if not (failed.hopeless or failed.may_be_billed):
        for cure, change in cures.items():
            if not await _failure_of(model.model_copy(update=change), key):
                return cure
    return "Check the model's `name` and `base_url`, its key, and the account's credit."


async def _try_embedding(subject: str, name: str, home: Path) -> Finding:
    stop = Event()
    try:
        return await _run(subject, lambda: Embedder(name, home, stop=stop)([_SENTENCE]))
    finally:
        stop.set()  # Or Ctrl-C would wait for the download.


async def _run(subject: str, use: Callable[[], object]) -> Finding:
    try:
        await asyncio.to_thread(use)
    except StepError as error:
        fix = (
            "For a name on the hub, check that the drafting worker can reach the hub and write in HF_HOME (~/.cache). "
            "Or correct it under `local_models`, or take it out. Until then, runs do without it and have a gap."
        )
        return fault("models", subject, str(error), fix)
    return ok("models", subject, "it loads and runs")
