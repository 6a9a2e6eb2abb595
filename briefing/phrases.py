"""What Nightdesk says to an editor, kept as a code with parameters until the reader's language is known.

A `Phrase` is its own English text, so commands, JSON, logs, prompts and fingerprints take it for the string that it
reads as. The store keeps the code beside the text, and only `activities.phrasebook` reads it.
Whatever cuts or joins a phrase as a string leaves plain English, so put phrases together with parameters and `joined`.
"""

from collections.abc import Callable, Iterable
from functools import cache
from string import Formatter
from typing import Annotated, Any

import pydantic
from pydantic_core import ErrorDetails

TERM = "term\x04"
"""Begins the code of a term. It is how gettext spells a message's context."""


class Phrase(str):
    """As in `Phrase("dropped {url}", url)`. The parameters fill the blanks in order, unless they are given by name.

    The code is the English with its blanks. It has to be a literal, for Babel to find it.
    """

    code: str
    parameters: dict[str, Any]

    def __new__(cls, code: str, /, *values: object, **named: object) -> "Phrase":
        blanks = [name for name in _blanks_in(code) if name not in named]
        parameters = dict(zip(blanks, values, strict=True)) | named
        return _made(code.format_map(parameters), code, parameters)

    def __str__(self) -> str:
        """Itself, so that `str(error)` has the code that the error was raised with."""
        return self

    def __reduce__(self) -> tuple[Callable[..., "Phrase"], tuple[object, ...]]:
        return _made, (str.__str__(self), self.code, self.parameters)


def count(number: int, noun: str) -> Phrase:
    """As in “3 articles”. The catalogues have the noun's plural forms."""
    text = f"{number} {noun}" if number == 1 else f"{number} {noun}s"
    return _made(text, f"{{count}} {noun}", {"count": number})


def joined(separator: str, parts: Iterable[str | None]) -> Phrase:
    """Of the parts that are not empty. The separator is translated too."""
    kept = [part for part in parts if part]
    return _made(separator.join(kept), separator, {"parts": kept})


def term(name: str, text: str | None = None, /, **parameters: object) -> Phrase:
    """An identifier, such as a status or a library's name for an error. `text` is its English, if it has any."""
    return _made(text or name, TERM + name, parameters)


def fault_of(error: ErrorDetails, text: str) -> str:
    """One of pydantic's faults, which reads as `text`. What a validator raised is among its parameters."""
    return term(error["type"], text, **error.get("ctx", {}))


def with_codes(value: Any) -> Any:
    """A JSON value, with each phrase in it as an object."""
    if isinstance(value, Phrase):
        return {"$phrase": value.code, "text": str.__str__(value), "parameters": with_codes(value.parameters)}
    if isinstance(value, dict):
        return {name: with_codes(each) for name, each in value.items()}
    return [with_codes(each) for each in value] if isinstance(value, list | tuple) else value


def from_codes(value: Any) -> Any:
    """The reverse. The text is taken as it was stored, so nothing that was stored is ever a format string."""
    if isinstance(value, dict):
        return from_code({name: from_codes(each) for name, each in value.items()})
    return [from_codes(each) for each in value] if isinstance(value, list) else value


def from_code(value: dict[str, Any]) -> Any:
    """For one object, whose members have been read. It suits `json.loads` as an `object_hook`."""
    match value:
        case {"$phrase": str(code), "text": str(text), "parameters": dict(parameters)} if len(value) == 3:
            # Others' JSON may look like one, and `with_codes` has to be able to give it back whole.
            phrase = _made(text, code, parameters)
            if phrase.parameters == parameters and type(code) is type(text) is str:
                return phrase
    return value


@cache
def _blanks_in(code: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for _, name, _, _ in Formatter().parse(code) if name))


def _made(text: str, code: str, parameters: dict[str, Any]) -> Phrase:
    phrase = str.__new__(Phrase, text)
    phrase.code, phrase.parameters = code, {name: _as_json(each) for name, each in parameters.items()}
    return phrase


def _as_json(parameter: object) -> object:
    if isinstance(parameter, list):
        return [_as_json(each) for each in parameter]
    return parameter if isinstance(parameter, int | float) else str(parameter)


def _validate(given: Any, as_text: pydantic.ValidatorFunctionWrapHandler, info: pydantic.ValidationInfo) -> str:
    text: str = as_text(given := from_codes(given))
    return given if isinstance(given, Phrase) else (info.context or {}).get(text, text)


def _serialize(text: str, info: pydantic.SerializationInfo) -> Any:
    return info.context(text) if info.context and isinstance(text, Phrase) else text


Wording = Annotated[
    str,
    pydantic.WrapValidator(_validate),
    pydantic.PlainSerializer(_serialize),
    pydantic.WithJsonSchema({"type": "string"}),
]
"""A record's field that holds a phrase, or plain text: the outside world's, or what an earlier release stored.

It is dumped as English, unless the context is a function, such as `with_codes`, to dump each phrase with.
It is validated from any of these forms, and the context may have phrases by their English.
"""
