"""On what terms a page is asked for: who is asking, and with which of a source's headers."""

import os
from dataclasses import dataclass, field
from importlib.metadata import version

import httpx

from activities.web.response import refused
from briefing.phrases import Phrase
from briefing.policy import Policy
from briefing.policy.passwords import without_passwords
from briefing.policy.sources import Source
from briefing.sources import Validators

PRODUCT = "Nightdesk"
_NAME = f"{PRODUCT}/{version('nightdesk')}"


@dataclass(frozen=True)
class Terms:
    crawling: bool = False
    """Whether robots.txt binds it, at every redirect."""
    source: Source | None = None
    """Its headers are sent to its own origin, and to no other."""
    validators: Validators | None = None
    written: str | None = field(default=None, repr=False)
    """The address with its password, which is asked for in place of the public one."""
    search_server: str | None = None
    """The origin of a search server that the policy names. It alone may be private without allow_private_hosts."""
    seconds_apart: float = 0
    """What the service asks for between requests. They then go one at a time, for the whole worker."""

    def headers_for(self, address: httpx.URL) -> dict[str, str]:
        """`address` has no credentials and no fragment."""
        contact = f"; {_setting('NIGHTDESK_CONTACT')}" if os.environ.get("NIGHTDESK_CONTACT", "").strip() else ""
        headers = {"user-agent": f"{_NAME} (feed reader{contact})", "accept": "*/*"}
        if self.source and self.source.headers_env and origin_of(httpx.URL(self.source.url)) == origin_of(address):
            headers |= {name.lower(): _setting(variable) for name, variable in self.source.headers_env}
        if (known := self.validators) and known.url in (str(address), without_passwords(str(address))):
            # The copy may be from under another password, and so of another feed, which a date does not tell.
            conditions = {"if-none-match": known.etag, "if-modified-since": not self.written and known.last_modified}
            headers |= {name: value for name, value in conditions.items() if value}
        return headers


PLAIN = Terms()


def sources_with_headers(policy: Policy) -> dict[str, Source]:
    """By name, each cut down to what a read of one of its articles depends on."""
    sources = (each for each in policy.every_source if each.headers_env)
    return {each.name: Source(url=each.url, headers_env=each.headers_env) for each in sources}


def origin_of(address: httpx.URL) -> str:
    return f"{address.scheme}://{address.netloc.decode()}"


def fits_a_header(value: str) -> bool:
    return value.isascii() and value.isprintable()


def _setting(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise refused(Phrase("the environment variable {variable}, which headers_env names, is not set", variable))
    if not fits_a_header(value):
        raise refused(
            Phrase("the environment variable {variable} goes in a header, so it must be one line of ASCII", variable)
        )
    return value
