"""Keeps the passwords in a policy's addresses out of all that is stored or shown.

Reading a policy file replaces each address by its public form, which is all that the rest of Nightdesk knows. The
written form is looked up in the file again when a request is made.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import filterfalse
from typing import Annotated, Any
from urllib.parse import unquote

from pydantic import AfterValidator

Written = Mapping[str, str]
"""The addresses that have a password, as the policy file gives them, by their public form."""

_USER_AND_PASSWORD = re.compile(r"(https?://)[^/?#\s]*@", re.IGNORECASE)
_END = r"(?= [&\#] | :?\s | $ )"  # In a message, an address may be followed by a colon.
_SECRET_PARAMETER = re.compile(
    rf"""
    ( [?&] (?: [\w-]{{0,40}} (?: password|passwd|token|secret|signature | (?:api|access|auth|secret|private)[_-]?key )
             | (?:[\w-]{{0,40}}[_-])? (?: auth|pass|pwd|sig
                 | key (?! = (?-i: [a-z]{{1,12}} | [0-9]{{1,6}} ) {_END} ) ) ) = )  # `key=science` picks a feed.
    ( [^&\#\s]+? ) {_END}
    """,
    re.IGNORECASE | re.VERBOSE,
)
_HIDDEN = "***"
_TOO_LONG_FOR_CHANCE = 8
_ADDRESS_KEYS = ("sources", "url", "base_url", "searxng_url", "site_url")


def without_passwords(text: str) -> str:
    """The public form of an address, or of each one in a message. The user goes too, as it is often a token."""
    return _SECRET_PARAMETER.sub(rf"\1{_HIDDEN}", _USER_AND_PASSWORD.sub(r"\1", text))


def lacks_its_password(address: str) -> bool:
    return any(value == _HIDDEN for _, value in _SECRET_PARAMETER.findall(address))


def without_passwords_of(address: str, link: str) -> str:
    """A members' feed may repeat its own token in each link, and links are published."""
    secrets = {(name[1:-1], unquote(value)) for name, value in _SECRET_PARAMETER.findall(address)}

    def is_secret(parameter: str) -> bool:
        name, _, value = unquote(parameter).partition("=")
        return any(value == secret and (name == its or len(value) >= _TOO_LONG_FOR_CHANCE) for its, secret in secrets)

    page, _, query = link.partition("?")
    if len(kept := list(filterfalse(is_secret, parameters := query.split("&")))) == len(parameters):
        return link
    return f"{page}?{'&'.join(kept)}" if kept else page


def public_forms(addresses: Iterable[str]) -> dict[str, str]:
    """One feed may be read under two accounts. Those are numbered, by no order that an editor can change."""
    forms: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for address in sorted(set(addresses), key=lambda each: (each != without_passwords(each), each)):
        seen[public := without_passwords(address)] += 1
        forms[address] = f"{public}#{seen[public]}" if seen[public] > 1 else public
    return forms


Public = Annotated[str, AfterValidator(without_passwords)]
"""For a field that is shown, and in which version 0.1 stored addresses as they were written."""


def separate_passwords(document: dict[Any, Any]) -> tuple[dict[Any, Any], Written]:
    """A policy file's content with each address in its public form. Targets refuse a password for themselves."""
    addresses: list[str] = []
    _with_each_address(document, addresses.append)
    forms = public_forms(addresses)
    written = {public: address for address, public in forms.items() if public != address}
    return _with_each_address(document, forms.get), written


def _with_each_address(value: Any, change: Callable[[str], object], key: object = None) -> Any:
    if isinstance(value, dict):
        return {
            name: each if name == "targets" else _with_each_address(each, change, name) for name, each in value.items()
        }
    if isinstance(value, list):
        return [_with_each_address(each, change, key) for each in value]
    return change(value.strip()) if key in _ADDRESS_KEYS and isinstance(value, str) else value
