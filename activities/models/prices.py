"""What a call costs."""

from contextlib import suppress
from typing import Any, cast
from urllib.parse import urlsplit

from genai_prices import Usage, calc_price

from activities.web.guard import looks_private
from briefing.policy.models import Model
from store.runs.model_calls import Spend

_PRICE_LISTS = {"openai": "openai", "anthropic": "anthropic", "gemini": "google"}


def spend_of(model: Model, input_tokens: int, output_tokens: int) -> Spend:
    return Spend(input_tokens=input_tokens, output_tokens=output_tokens, usd=_usd(model, input_tokens, output_tokens))


def may_cost_unseen(model: Model) -> bool:
    """A gateway to a paid model looks like a server of one's own, and a new model is in no price list."""
    return _usd(model, 1, 1) is None and bool(model.maker or not _is_ones_own(model))


def _usd(model: Model, input_tokens: int, output_tokens: int) -> float | None:
    """At the list price, with no discount for cached input. None for a server of one's own, or a model too new."""
    if model.price:
        return (input_tokens * model.price.input + output_tokens * model.price.output) / 1e6
    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    # A provider's model behind a gateway costs what it costs anywhere.
    seller = model.provider or (None if _is_ones_own(model) else model.maker)
    for where in ({"provider_api_url": model.base_url}, {"provider_id": seller and _PRICE_LISTS[seller]}):
        if all(where.values()):
            with suppress(LookupError):
                return float(calc_price(usage, model.name, **cast(dict[str, Any], where)).total_price)
    return None


def _is_ones_own(model: Model) -> bool:
    """Whoever sells a model is on the open internet, and wants a key."""
    if not model.base_url:
        return False
    return not model.api_key_env or looks_private(urlsplit(model.base_url).hostname or "")
