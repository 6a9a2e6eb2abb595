"""One prompt, through the real clients of each provider, to a scripted server."""

import json

import pytest

from briefing.failure import ErrorClass, StepError
from briefing.prompts import Unusable
from tests.support.models import USAGE, Ended, LanguageModel, as_json, truthful
from tests.support.server import HANG_UP, Reply

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

PROVIDERS = {
    "openai": ("gpt-4o-mini", "/v1", "length", 0.000135),
    "anthropic": ("claude-sonnet-4-6", "", "max_tokens", 0.003),
    "gemini": ("gemini-3.5-flash-lite", "", "MAX_TOKENS", 0.0004),
}


def at(model, provider):
    name, path, *_ = PROVIDERS[provider]
    return {"name": name, "provider": provider, "base_url": model.url + path, "api_key_env": "A_KEY"}


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("A_KEY", "key-for-this-server")
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "key-for-another")


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_each_provider_is_spoken_to_and_priced(client_of, model, provider):
    name, _, cut_off, usd = PROVIDERS[provider]
    client = await client_of(at(model, provider))
    (translation,), answered_by = await client.ask()
    assert (translation[:4], answered_by) == ("這則報導", name)
    sent = str(model.requests[0].headers)
    assert ("key-for-this-server" in sent, "key-for-another" in sent) == (True, False)
    (call,) = await client.calls()
    assert (call.outcome, (call.input_tokens, call.output_tokens), call.usd) == ("answered", USAGE, pytest.approx(usd))

    model.script = lambda asked: Ended(json.dumps(truthful(asked)), cut_off)
    with pytest.raises(Unusable, match="cut off"):
        await client.ask("The ferry is late.")


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(("status", "error_class"), [(429, ErrorClass.RATE_LIMIT), (500, ErrorClass.TRANSIENT_IO)])
async def test_no_library_retries_behind_the_caps(client_of, model, provider, status, error_class):
    model.script = lambda _: status
    client = await client_of(at(model, provider))
    with pytest.raises(StepError) as raised:
        await client.ask()
    assert (raised.value.failure.error_class, len(model.requests)) == (error_class, 1)
    assert [(call.outcome, call.input_tokens) for call in await client.calls()] == [("failed", 0)]


async def test_a_server_of_ones_own_gets_the_limit_and_the_schema_but_not_openais_key(client_of, model):
    client = await client_of(model.settings(max_tokens=321))
    await client.ask()
    (request,) = model.requests
    body = json.loads(request.body)
    assert (body["max_tokens"], body["response_format"]["type"], body.get("stream", False)) == (
        321,
        "json_schema",
        False,
    )
    assert "key-for-another" not in str(request.headers)
    assert (await client.calls())[0].usd is None
    await (await client_of(model.settings(json_schema=False))).ask()
    assert "response_format" not in json.loads(model.requests[1].body)


async def test_a_missing_key_is_named_and_nothing_is_sent(client_of, model):
    with pytest.raises(StepError, match="NO_SUCH_KEY"):
        await (await client_of(model.settings(api_key_env="NO_SUCH_KEY"))).ask()
    assert model.requests == []


async def test_a_key_that_a_server_repeats_is_not_kept(client_of, model):
    model.script = lambda _: as_json({"error": {"message": "key-for-this-server has no quota for that"}}, 400)
    client = await client_of(model.settings(api_key_env="A_KEY"))
    with pytest.raises(StepError, match=r"answered 400 \(… has no quota"):
        await client.ask()


async def test_retry_after_is_passed_on(client_of, model):
    model.script = lambda _: Reply(b"{}", 429, {"Retry-After": "7", "Content-Type": "application/json"})
    with pytest.raises(StepError) as raised:
        await (await client_of(model.settings())).ask()
    assert raised.value.retry_after == 7


@pytest.mark.parametrize("reply", [HANG_UP, Reply(b"<html>a portal</html>"), as_json({"choices": []})])
async def test_a_call_whose_answer_is_lost_stays_charged_in_full(client_of, model, reply):
    model.script = lambda _: reply
    client = await client_of(model.settings())
    with pytest.raises(StepError):
        await client.ask()
    assert [(call.outcome, call.output_tokens) for call in await client.calls()] == [("failed", 4000)]


async def test_a_model_that_does_not_answer_in_time_is_left(client_of, model):
    model.script = lambda _: model.closing.wait(30) and 500
    with pytest.raises(StepError, match=r"did not answer within 0\.2 seconds"):
        await (await client_of(model.settings(timeout_seconds=0.2))).ask()


async def test_a_recorded_reply_is_never_requested_again_even_a_useless_one(client_of, model):
    first = await (await client_of(model.settings())).ask()
    model.script = lambda _: ""
    another_run = await client_of(model.settings(), day=2, occasion="later")
    assert await another_run.ask() == first
    for _ in range(2):
        with pytest.raises(Unusable, match="empty"):
            await another_run.ask("The ferry is late.")
    assert len(model.requests) == 2


@pytest.mark.parametrize("failure", [401, 429, 500, "I cannot help with that."])
async def test_the_fallback_answers_and_its_answer_stands_when_the_first_model_is_back(client_of, model, failure):
    model.script = lambda _: failure
    with LanguageModel() as spare:
        settings = model.settings(fallback=spare.settings(name="understudy"))
        assert (await (await client_of(settings)).ask())[1] == "understudy"
        model.script = truthful
        assert (await (await client_of(settings, occasion="later")).ask())[1] == "understudy"
        assert (len(model.requests), len(spare.requests)) == (1, 1)


@pytest.mark.parametrize(("failure", "calls"), [(401, 1), (404, 1), (403, 6), (500, 6), ("sorry", 6)])
async def test_a_failing_model_is_given_up_until_a_person_asks_again(client_of, model, failure, calls):
    model.script = lambda _: failure
    client = await client_of(model.settings())
    for number in range(8):
        with pytest.raises((StepError, Unusable)) as raised:
            await client.ask(f"Berth {number} is closed.")
    assert ("given up" in str(raised.value), len(model.requests)) == (True, calls)
    model.script = truthful
    assert await (await client_of(model.settings(), occasion="later")).ask()
