"""What is asked of a model and what comes back, whoever provides it."""

import json
import re
from bisect import bisect_right
from itertools import accumulate, islice
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from briefing.phrases import Phrase
from briefing.plain_text import only_plain
from briefing.record import Record

Shape = TypeVar("Shape", bound=BaseModel)

_END_OF_REASONING = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_REASONING = re.compile(r"<(?:think|thinking|reasoning)>", re.IGNORECASE)
_OBJECTS_TRIED = 20
# Tokens for each character, from the code point at which a run of scripts starts. They are rounded from what the
# tokenizers of Qwen 2 and Llama 3 make of Django's and GNU's translations.
_TOKEN_RATES = {
    0x0000: 0.25,  # Latin
    0x0370: 1.0,  # Greek
    0x0400: 0.5,  # Cyrillic
    0x0530: 1.5,  # Armenian
    0x0590: 0.5,  # Hebrew and Arabic
    0x0900: 1.0,  # Devanagari
    0x0980: 1.5,  # The other scripts of South Asia
    0x0E00: 0.75,  # Thai
    0x0E80: 1.5,  # Lao, Burmese, Georgian, Ethiopic, Khmer and others
    0x1E00: 0.25,  # More Latin, and punctuation
    0x2C00: 0.75,  # Chinese, Japanese and Korean
}
_RATE_STARTS = list(_TOKEN_RATES)


class Prompt(Record):
    purpose: Literal["judge", "write", "repair", "translate"]
    instructions: str
    material: str
    """JSON, so that nothing in a source's text can pass for the end of it."""
    json_schema: dict[str, Any]


class Reply(Record):
    text: str
    ending: Literal["complete", "truncated", "refused"] = "complete"


class Unusable(Exception):
    """A reply came, but not one that can be used. The message says why, and quotes no more of it than it must."""


def material(**parts: object) -> str:
    return json.dumps({name: part for name, part in parts.items() if part}, ensure_ascii=False, indent=1)


def one_line(text: str) -> str:
    """A title or a sentence of a reply, as it may be kept."""
    return only_plain(" ".join(text.split()))


def read_reply(reply: Reply, shape: type[Shape]) -> Shape:
    """The JSON object in a reply, whatever fences, reasoning or courtesies stand around it."""
    if reply.ending == "refused":
        raise Unusable(Phrase("The model refused to answer."))
    if reply.ending == "truncated":
        raise Unusable(Phrase("The reply was cut off at max_tokens: it has to be shorter."))
    answer = _REASONING.split(_END_OF_REASONING.split(reply.text)[-1])[0]
    if not answer.strip():
        raise Unusable(Phrase("The reply was empty."))
    fault = Phrase("The reply is not a JSON object.")
    for opening in islice(re.finditer(r'\{\s*"', answer), _OBJECTS_TRIED):
        try:
            _, end = json.JSONDecoder().raw_decode(answer, opening.start())
            return shape.model_validate_json(answer[opening.start() : end])
        except ValidationError:
            fault = Phrase("The reply is not in the form that was asked for.")
        except (ValueError, RecursionError):
            continue
    raise Unusable(fault)


def characters_within(tokens: int, text: str) -> int:
    """How much of the text's start is likely to fit in so many tokens. Hindi takes four times as many as English."""
    rates = (_TOKEN_RATES[_RATE_STARTS[bisect_right(_RATE_STARTS, ord(each)) - 1]] for each in text[: tokens * 4])
    return bisect_right(list(accumulate(rates)), tokens)
