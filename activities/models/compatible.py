"""A server that speaks OpenAI's chat completions, with the ways in which such servers differ from OpenAI's own."""

from typing import Any

from openai import AsyncOpenAI
from openai.types.chat import ChatCompletion
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.settings import ModelSettings

from activities.models.errors import CallFailed, ErrorInReply
from briefing.failure import ErrorClass
from briefing.phrases import Phrase
from briefing.policy.models import Model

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
