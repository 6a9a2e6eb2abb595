"""The models that a domain may use, and what it may spend on them."""

import re
from typing import Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from briefing.phrases import Phrase
from briefing.policy.fields import Number, Section, Text, VariableName, WebAddress, Whole
from briefing.policy.passwords import Written

Provider = Literal["openai", "anthropic", "gemini"]

_FAMILIES: dict[Provider, str] = {"openai": r"gpt-|o\d", "anthropic": "claude-", "gemini": "gemini-"}

USUAL_EMBEDDINGS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
"""What `init` writes into a policy. One that names no model is judged by words alone."""


class Price(Section):
    """In US dollars for a million tokens."""

    input: Number = Field(ge=0, le=1e6)
    output: Number = Field(ge=0, le=1e6)


class Model(Section):
    name: Text
    provider: Provider | None = None
    base_url: WebAddress | None = None
    api_key_env: VariableName | None = None
    timeout_seconds: Number = Field(120, gt=0, le=900)
    max_tokens: Whole = Field(4_000, ge=16, le=200_000)
    json_schema: bool = True
    price: Price | None = None

    @property
    def protocol(self) -> Provider | None:
        return self.provider or ("openai" if self.base_url else self.maker)

    @property
    def maker(self) -> Provider | None:
        return next((provider for provider, family in _FAMILIES.items() if re.match(family, self.name)), None)

    def as_written(self, written: Written) -> Self:
        """With the password of its address, for a request alone."""
        return self.model_copy(update={"base_url": written.get(self.base_url or "", self.base_url)})

    @model_validator(mode="after")
    def _says_where(self, info: ValidationInfo) -> Self:
        # Only a policy file is refused. A stored policy has to load whatever it says.
        if info.context is not None and self.protocol is None:
            raise ValueError(
                Phrase("say where {name} is: give base_url, or a provider of {listed}", self.name, ", ".join(_FAMILIES))
            )
        return self


class Cap(Section):
    tokens: Whole = Field(300_000, ge=0, le=10**12)
    usd: Number = Field(2, ge=0, le=1e9)


class DailyCap(Cap):
    tokens: Whole = Field(1_000_000, ge=0, le=10**12)
    usd: Number = Field(5, ge=0, le=1e9)


class Writer(Model):
    fallback: Model | None = None
    judge: bool = True
    """Whether it also judges the short list. Otherwise it only writes and translates."""
    per_run: Cap = Cap()
    per_day: DailyCap = DailyCap()

    @property
    def in_turn(self) -> list[Model]:
        return [self, self.fallback] if self.fallback else [self]


class LocalModels(Section):
    """Each is a folder, relative to the workspace, or a name on the model hub."""

    embeddings: Text | None = None
    entailment: Text | None = None
