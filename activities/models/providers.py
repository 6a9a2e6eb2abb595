"""One request to one model, through pydantic-ai, with every library's own retries off.

It takes seconds to import, so only a run that needs a model does so.
"""

import asyncio
from contextlib import AsyncExitStack
from typing import Any

from openai import AsyncOpenAI
from openai.types.chat import ChatCompletion
from pydantic_ai import exceptions, models
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

from activities.models.bounds import MAX_REPLY_BYTES, ReplyTooLarge, replies_limited_to
from activities.models.errors import CallFailed, ErrorInReply
from briefing.failure import ErrorClass
from briefing.phrases import Phrase, joined
from briefing.policy.models import Model
from briefing.prompts import Prompt, Reply

_LONGEST_REPLY = 200_000
_HOPELESS = (exceptions.ModelAuthenticationError, exceptions.ModelNotFoundError, exceptions.ModelQuotaExceededError)
_REFUSING_MAX_TOKENS: set[tuple[str | None, str]] = set()
"""By address and name. Remembering them saves a refused request for each call."""
_SMALLEST_CUT_PROMPT = 1000


class CompatibleModel(OpenAIChatModel):
    """Asks with `max_tokens`: some servers ignore `max_completion_tokens`, and the caps rest on the limit."""

    def __init__(self, model: Model, client: AsyncOpenAI, *, newer_limit: bool = False) -> None:
        self._policy, self._is_ollama = model, False
        self._newer_limit = newer_limit or (model.base_url, model.name) in _REFUSING_MAX_TOKENS
        profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=self._newer_limit)
        super().__init__(model.name, provider=OpenAIProvider(openai_client=client), profile=profile)

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        try:
            response = await super().request(messages, model_settings, model_request_parameters)
        except ModelHTTPError as error:
            # Reasoning models name the parameter that they want. Some gateways to them say nothing.
            named = "max_completion_tokens" in str(error.body)
            if self._newer_limit or error.status_code != 400 or not (named or self._policy.provider):
                raise
            if named:
                _REFUSING_MAX_TOKENS.add((self._policy.base_url, self._policy.name))
            newer = CompatibleModel(self._policy, self.client, newer_limit=True)
            return await newer.request(messages, model_settings, model_request_parameters)
        if self._is_ollama and _may_be_cut(read := response.usage.input_tokens):
            # If a longer prompt is counted as no longer, both were cut to fit.
            one_token: ModelSettings = {**(model_settings or {}), "max_tokens": 1}
            longer = await super().request(_lengthened(messages), one_token, model_request_parameters)
            if longer.usage.input_tokens <= read:
                detail = Phrase(
                    "Ollama gave {model} only the last {read:,} tokens of the prompt: raise OLLAMA_CONTEXT_LENGTH "
                    "on its server",
                    self._policy.name,
                    read,
                )
                raise CallFailed(ErrorClass.DETERMINISTIC_VALIDATION, detail, may_be_billed=True)
            response.usage = response.usage + longer.usage
        return response

    def validate_completion(self, response: ChatCompletion) -> Any:
        body = response.model_dump(warnings=False)
        self._is_ollama = body.get("system_fingerprint") == "fp_ollama"
        for part in (body, *(body.get("choices") or ())):
            if error := part.get("error"):
                code = error.get("code") if isinstance(error, dict) else None
                raise ErrorInReply(code if isinstance(code, int) and code >= 400 else 502, error)
        return super().validate_completion(response)


def _may_be_cut(tokens: int) -> bool:
    """Ollama says nothing when it cuts a prompt. It leaves all or half of its context, a round number, or nearly so."""
    return tokens >= _SMALLEST_CUT_PROMPT and any((tokens + 1) % step <= 4 for step in (500, 512))


def _lengthened(messages: list[ModelMessage]) -> list[ModelMessage]:
    """In the one message, since Ollama would drop an earlier message whole."""
    (request,) = messages
    assert isinstance(request, ModelRequest)
    text = "".join(str(getattr(part, "content", "")) for part in request.parts)
    return [ModelRequest.user_text_prompt(f"{text}\n1 2 3 4", instructions=request.instructions)]


async def request(model: Model, key: str, prompt: Prompt) -> tuple[Reply, RequestUsage]:
    """Raises only CallFailed."""
    try:
        async with AsyncExitStack() as closing:
            client = await asyncio.to_thread(_connect, model, key, closing)
            closing.enter_context(replies_limited_to(MAX_REPLY_BYTES))
            async with asyncio.timeout(model.timeout_seconds):
                response = await model_request(
                    client,
                    [ModelRequest.user_text_prompt(prompt.material, instructions=prompt.instructions)],
                    model_settings={"max_tokens": model.max_tokens, "timeout": model.timeout_seconds + 1},
                    model_request_parameters=_output_wanted(model, client, prompt),
                )
    except CallFailed:
        raise
    except ErrorInReply as error:
        failed = _explained(exceptions.ModelHTTPError(error.status, model.name, error.body), model, key)
        failed.may_be_billed = True
        raise failed from None
    except exceptions.ContentFilterError:
        return Reply(text="", ending="refused"), RequestUsage()
    except Exception as error:
        raise _explained(error, model, key) from error
    text = (response.text or "")[:_LONGEST_REPLY].encode(errors="replace").decode()
    endings = {"length": "truncated", "content_filter": "refused"}
    return Reply(text=text, ending=endings.get(response.finish_reason or "", "complete")), response.usage


def _connect(model: Model, key: str, closing: AsyncExitStack) -> models.Model:
    """Each provider's library is imported only for those who use it."""
    if model.protocol == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        # Its own spans would repeat ours, with the address and errors' messages.
        anthropic = AsyncAnthropic(api_key=key, base_url=model.base_url, max_retries=0, open_telemetry=False)
        closing.push_async_callback(anthropic.close)
        return AnthropicModel(model.name, provider=AnthropicProvider(anthropic_client=anthropic))
    if model.protocol == "gemini":
        from google.genai.types import HttpRetryOptions
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        google = GoogleProvider(api_key=key, base_url=model.base_url, retry_options=HttpRetryOptions(attempts=1))
        closing.push_async_callback(google.client.aio.aclose)
        return GoogleModel(model.name, provider=google)
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    openai = AsyncOpenAI(api_key=key, base_url=model.base_url, max_retries=0)
    closing.push_async_callback(openai.close)
    if model.base_url:
        return CompatibleModel(model, openai)
    return OpenAIChatModel(model.name, provider=OpenAIProvider(openai_client=openai))


def _output_wanted(model: Model, client: models.Model, prompt: Prompt) -> models.ModelRequestParameters | None:
    """The instructions describe the reply in any case. A server that can hold its model to the schema is told to."""
    if not (model.json_schema and client.profile.get("supports_json_schema_output")):
        return None
    wanted = OutputObjectDefinition(json_schema=prompt.json_schema, name="answer", strict=True)
    return models.ModelRequestParameters(output_mode="native", output_object=wanted)


def _explained(error: Exception, model: Model, key: str) -> CallFailed:
    if isinstance(error, exceptions.ModelHTTPError):
        status = error.status_code
        # A 403 may be about this one input, as a moderator's is. If it is about the key, the next calls will show it.
        hopeless = status != 403 and (isinstance(error, _HOPELESS) or status in (401, 402, 404))
        # A server may repeat the key that it refuses, whole or in part. OpenRouter's `metadata` is about the input.
        about_the_key = status in (401, 403) and not (isinstance(error.body, dict) and error.body.get("metadata"))
        said = "" if about_the_key else _message_of(error.body, key)
        detail = Phrase("{model} answered {status}", model.name, f"{status} ({said})" if said else status)
        if hopeless or (status < 500 and status not in (408, 429)):
            return CallFailed(ErrorClass.DETERMINISTIC_VALIDATION, detail, hopeless=hopeless)
        error_class = ErrorClass.RATE_LIMIT if status == 429 else ErrorClass.TRANSIENT_IO
        # A gateway that gave up waiting says nothing about the model behind it.
        return CallFailed(error_class, detail, error.retry_after, may_be_billed=status in (502, 504))
    if isinstance(error, ReplyTooLarge):
        detail = joined(": ", [model.name, str(error)])
        return CallFailed(ErrorClass.DETERMINISTIC_VALIDATION, detail, may_be_billed=True)
    if isinstance(error, exceptions.ModelConnectionError) and error.phase in ("pool", "connect"):
        return CallFailed(ErrorClass.TRANSIENT_IO, Phrase("the server of {model} could not be reached", model.name))
    if isinstance(error, TimeoutError | exceptions.ModelTimeoutError):
        detail = Phrase("{model} did not answer within {seconds:g} seconds", model.name, model.timeout_seconds)
    elif isinstance(error, exceptions.ModelConnectionError):
        detail = Phrase("the connection to {model} broke", model.name)
    else:
        kind = type(error).__name__
        detail = Phrase("the answer of {model} could not be read ({type}): check base_url", model.name, kind)
    return CallFailed(ErrorClass.TRANSIENT_IO, detail, may_be_billed=True)


def _message_of(body: object, key: str) -> str:
    while isinstance(body, dict):
        body = body.get("message") or body.get("error")
    if not isinstance(body, str):
        return ""
    return " ".join(body.replace(key, "…").split())[:200].encode(errors="replace").decode()
