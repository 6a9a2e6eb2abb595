"""A policy's examples of its subject: addresses of articles, or a few lines of text."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from briefing.phrases import Phrase
from briefing.policy.fields import Text, web_address
from briefing.policy.passwords import without_passwords

MAX_EXAMPLES = 100

# Taken for text, a mistyped address would silently teach the words of its host and path.
_LIKE_AN_ADDRESS = re.compile(
    r"[<(“]?([a-z]*[:：]//|https?:/)|(www\.\S+|[a-z0-9-]+(\.[a-z0-9-]+)*\.[a-z]{2,}(:\d+)?/\S*)$", re.I
)


def is_address(example: str) -> bool:
    return example.lower().startswith(("http://", "https://"))


def _as_a_source_is_written(given: Any) -> Any:
    return given["url"] if isinstance(given, dict) and set(given) == {"url"} else given


def _address_or_text(example: str) -> str:
    if not _LIKE_AN_ADDRESS.match(example):
        if not any(map(str.isalpha, example)):
            raise ValueError(Phrase("should be the address of an article, or a few lines of text"))
    elif without_passwords(example) != example:
        raise ValueError(Phrase("an address here may have no password or token: give a few lines of its text instead"))
    elif len(example.split()) > 1 or ",http" in example:
        raise ValueError(Phrase("an address should be alone in its entry: start a line with '- ' for each"))
    else:
        web_address(example)
    return example


_Entry = Annotated[Text, BeforeValidator(_as_a_source_is_written), AfterValidator(_address_or_text)]
Examples = Annotated[
    tuple[_Entry, ...], Field(max_length=MAX_EXAMPLES), AfterValidator(lambda given: tuple(dict.fromkeys(given)))
]
