"""One request to one model, through pydantic-ai, with every library's own retries off.

It takes seconds to import, so only a run that needs a model does so.
"""

import asyncio
from contextlib import AsyncExitStack

from pydantic_ai import exceptions, models
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelRequest
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.usage import RequestUsage

from activities.models.bounds import MAX_REPLY_BYTES, ReplyTooLarge, replies_limited_to
from activities.models.errors import CallFailed, ErrorInReply
from briefing.failure import ErrorClass
from briefing.phrases import Phrase, joined
from briefing.policy.models import Model
from briefing.prompts import Prompt, Reply

_LONGEST_REPLY = 200_000
_HOPELESS = (exceptions.ModelAuthenticationError, exceptions.ModelNotFoundError, exceptions.ModelQuotaExceededError)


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

    from activities.models.compatible import CompatibleModel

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
