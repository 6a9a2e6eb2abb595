"""Servers that differ from OpenAI's, each imitated as its documentation or source has it."""

import json
import zlib
from itertools import repeat

import pytest

from activities.models.checkup import check_models
from activities.models.prices import spend_of
from briefing.failure import ErrorClass, StepError
from briefing.policy import Policy
from briefing.policy.models import Model
from briefing.prompts import characters_within
from tests.support.models import LanguageModel, as_json, truthful
from tests.support.server import Reply

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

JSON = {"Content-Type": "application/json"}
NOT_MAX_TOKENS = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."


def endless_gzip():
    packer = zlib.compressobj(wbits=31)
    while True:
        yield packer.compress(b" " * 2**24) + packer.flush(zlib.Z_SYNC_FLUSH)


ENDLESS = {
    "plain": lambda: Reply(repeat(b" " * 2**20), headers=JSON),
    "gzip": lambda: Reply(endless_gzip(), headers=JSON | {"Content-Encoding": "gzip"}),
    "error": lambda: Reply(repeat(b" " * 2**20), 500, JSON),
    "redirect": lambda: Reply(repeat(b" " * 2**20), 307, {"Location": "/elsewhere"}),
}


class Picky(LanguageModel):
    """Answers 400 with what `objection(body)` returns, if anything."""

    def __init__(self, objection):
        super().__init__(lambda asked: {"ready": True} if "question" in asked.material else truthful(asked))
        self.objection = objection

    def answer(self, request):
        said = self.objection(json.loads(request.body))
        return as_json({"error": {"message": said}}, 400) if said else super().answer(request)

    @property
    def limits(self):
        return [next(key for key in json.loads(each.body) if key.startswith("max_")) for each in self.requests]


class Ollama(LanguageModel):
    """Counts `tokens` in the first prompt, and one more for each character that a later one has more."""

    def __init__(self, tokens, context, cut_to):
        super().__init__()
        self.tokens, self.context, self.cut_to = tokens, context, cut_to

    def answer(self, request):
        first, this = (json.loads(each.body)["messages"][-1]["content"] for each in (self.requests[0], request))
        tokens = self.tokens + len(this) - len(first)
        body = json.loads(super().answer(self.requests[0]).body) | {"system_fingerprint": "fp_ollama"}
        body["usage"]["prompt_tokens"] = tokens if tokens < self.context else self.cut_to
        return as_json(body)


@on_sqlite
@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
@pytest.mark.parametrize("reply", ENDLESS)
async def test_an_endless_reply_is_cut_off_and_stays_charged(client_of, model, provider, reply):
    model.script = lambda _: ENDLESS[reply]()
    client = await client_of(model.settings(provider=provider, timeout_seconds=20))

    with pytest.raises(StepError, match=r"larger than the limit|answered 307"):
        await client.ask()

    assert [call.outcome for call in await client.calls()] == ["failed"]
    assert reply == "redirect" or (await client.calls())[0].output_tokens == 4000


@on_sqlite
async def test_a_reasoning_model_gets_the_limit_under_the_name_that_it_asks_for(client_of):
    with Picky(lambda body: "max_tokens" in body and NOT_MAX_TOKENS) as server:
        client = await client_of(server.settings(name="our-deployment"))
        await client.ask()
        await client.ask("The ferry is late.")

    assert server.limits == ["max_tokens", "max_completion_tokens", "max_completion_tokens"]
    assert [call.outcome for call in await client.calls()] == ["answered", "answered"]


@on_sqlite
async def test_a_server_that_knows_only_max_tokens_is_never_asked_without_it(client_of):
    with Picky(lambda body: body.get("max_tokens", 0) > 8192 and "Invalid max_tokens value") as server:
        await (await client_of(server.settings(provider="openai"))).ask()
        with pytest.raises(StepError, match="Invalid max_tokens"):
            await (await client_of(server.settings(max_tokens=9000))).ask()

    assert server.limits == ["max_tokens", "max_tokens"]


@pytest.mark.parametrize(
    ("objection", "cure"),
    [
        (lambda body: "max_tokens" in body and NOT_MAX_TOKENS, None),
        (lambda body: "response_format" in body and "no", "json_schema: false"),
        (lambda body: body["max_tokens"] > 2048 and "no", "Lower `max_tokens`"),
        (lambda body: "no", "Check the model's `name`"),
    ],
)
async def test_doctor_advises_only_a_cure_that_works(tmp_path, objection, cure):
    with Picky(objection) as server:
        policy = Policy(sources=[server.url], model=server.settings(name=f"scribe-{cure}"))
        (finding,) = await check_models(tmp_path, "coast", policy)

    assert cure in finding.fix if cure else finding.detail == "it answers"


@on_sqlite
async def test_an_input_that_openrouter_flags_costs_that_input_alone(client_of, model):
    flagged = {"code": 403, "message": "Your input was flagged", "metadata": {"reasons": ["violence"]}}
    model.script = lambda asked: as_json({"error": flagged}, 403) if asked.is_about("riot") else truthful(asked)
    client = await client_of(model.settings())

    with pytest.raises(StepError, match=r"403 \(Your input was flagged\)"):
        await client.ask("A riot closed the harbour.")
    assert await client.ask()


@on_sqlite
@pytest.mark.parametrize("in_the_choice", [False, True])
@pytest.mark.parametrize(
    ("code", "error_class", "outcome"),
    [
        (429, ErrorClass.RATE_LIMIT, "failed"),
        (502, ErrorClass.TRANSIENT_IO, "failed"),
        (403, ErrorClass.DETERMINISTIC_VALIDATION, "failed"),
        (402, ErrorClass.DETERMINISTIC_VALIDATION, "rejected"),
    ],
)
async def test_an_error_under_status_200_is_read_as_its_own_code(
    client_of, model, in_the_choice, code, error_class, outcome
):
    error = {"error": {"code": code, "message": "upstream says no", "metadata": {"provider_name": "Acme"}}}
    choice = {"index": 0, "finish_reason": "error", "message": {"role": "assistant", "content": '{"trans'}} | error
    whole = {"id": "1", "object": "chat.completion", "created": 1, "model": "scribe", "choices": [choice]}
    model.script = lambda _: as_json(whole if in_the_choice else error)
    client = await client_of(model.settings())

    with pytest.raises(StepError, match=rf"answered {code} \(upstream says no\)") as raised:
        await client.ask()

    (call,) = await client.calls()
    assert (raised.value.failure.error_class, call.outcome, call.output_tokens) == (error_class, outcome, 4000)


@on_sqlite
@pytest.mark.parametrize(("context", "cut_to"), [(4096, 4096), (4096, 4095), (4096, 2050), (4096, 2051), (3000, 1502)])
async def test_an_answer_to_a_prompt_that_ollama_has_cut_is_not_used(client_of, context, cut_to):
    with Ollama(5000, context, cut_to) as server, pytest.raises(StepError, match="OLLAMA_CONTEXT_LENGTH"):
        await (await client_of(server.settings())).ask()


@on_sqlite
@pytest.mark.parametrize(("tokens", "requests"), [(2050, 2), (2300, 1)])
async def test_a_prompt_that_fits_in_ollama_is_answered_whatever_its_length(client_of, tokens, requests):
    with Ollama(tokens, 4096, 2050) as server:
        assert await (await client_of(server.settings())).ask()
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    ("sentence", "least", "most"),
    [
        ("The café on the “quay” is open. ", 2000, 2000),
        ("नौका सेवा शुक्रवार को शुरू हुई। ", 500, 650),
        ("여객선이 금요일에 출항했다. ", 650, 850),
    ],
)
def test_fewer_characters_fit_in_a_script_that_takes_more_tokens(sentence, least, most):
    assert least <= characters_within(500, sentence * 300) <= most
    assert characters_within(500, sentence) == len(sentence)


@pytest.mark.parametrize(
    ("settings", "priced"),
    [
        ({}, True),
        ({"base_url": "https://api.openai.com/v1", "api_key_env": "KEY"}, True),
        ({"base_url": "https://gateway.example.org/v1", "api_key_env": "KEY"}, True),
        ({"base_url": "http://localhost:4000/v1", "provider": "openai"}, True),
        ({"base_url": "http://localhost:11434/v1"}, False),
        ({"base_url": "https://gpu.example.org/v1"}, False),
        ({"base_url": "http://192.168.1.9:8000/v1", "api_key_env": "KEY"}, False),
        ({"base_url": "http://vllm:8000/v1", "api_key_env": "KEY"}, False),
    ],
)
def test_a_server_of_ones_own_has_no_price_whatever_its_model_is_called(settings, priced):
    assert (spend_of(Model(name="gpt-4o-mini", **settings), 500, 100).usd is not None) == priced


@pytest.mark.parametrize(
    ("settings", "state"),
    [
        ({"name": "gpt-4o-mini"}, "warning"),
        ({"name": "gpt-4o-mini", "provider": "openai"}, "ok"),
        ({"name": "gpt-4o-mini", "price": {"input": 0, "output": 0}}, "ok"),
        ({"name": "qwen3"}, "ok"),
    ],
)
async def test_doctor_warns_of_what_may_be_a_paid_model_with_no_cap_in_dollars(tmp_path, model, settings, state):
    model.script = lambda _: {"ready": True}
    policy = Policy(sources=[model.url], model=model.settings(**settings))
    assert [each.state for each in await check_models(tmp_path, "coast", policy)] == [state]
