"""Keeps the passwords in a policy's addresses out of all that is stored or shown.

Reading a policy file replaces each address by its public form, which is all that the rest of Nightdesk knows. The
written form is looked up in the file again when a request is made.
"""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator

Written = Mapping[str, str]
"""The addresses that have a password, as the policy file gives them, by their public form."""

_USER_AND_PASSWORD = re.compile(r"(https?://)[^/?#\s]*@", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(
    r"""
    ( [?&] (?: (?:[\w-]{0,40}[_-])? (?:key|auth|pass|pwd|sig)
             | [\w-]{0,40} (?:password|passwd|token|secret|apikey|signature) ) = )
    [^&\#\s]+? (?= [&\#] | :?\s | $ )  # In a message, an address may be followed by a colon.
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ADDRESS_KEYS = ("sources", "url", "base_url", "searxng_url", "site_url")


def without_passwords(text: str) -> str:
    """The public form of an address, or of each one in a message. The user goes too, as it is often a token."""
    return _SECRET_PARAMETER.sub(r"\1***", _USER_AND_PASSWORD.sub(r"\1", text))


Public = Annotated[str, AfterValidator(without_passwords)]
"""For a field that is shown, and in which version 0.1 stored addresses as they were written."""


def separate_passwords(document: dict[Any, Any]) -> tuple[dict[Any, Any], Written]:
    """A policy file's content with each address in its public form. Targets refuse a password for themselves."""
    public_forms: dict[str, str] = {}
    written: dict[str, str] = {}

    def public_form(address: str) -> str:
        if address not in public_forms:
            public = stem = without_passwords(address)
            number = 1
            while public in written:  # One feed may be read under two accounts.
                number += 1
                public = f"{stem}#{number}"
            public_forms[address], written[public] = public, address
        return public_forms[address]

    def cleaned(key: object, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: each if name == "targets" else cleaned(name, each) for name, each in value.items()}
        if isinstance(value, list):
            return [cleaned(key, each) for each in value]
        return public_form(value.strip()) if key in _ADDRESS_KEYS and isinstance(value, str) else value

    return cleaned(None, document), {public: address for public, address in written.items() if public != address}
