"""Links, mail addresses, domains, handles and words in quotation marks: what must be copied, never composed."""

import re
from collections.abc import Iterator

from briefing.editorial.checks.evidence import Evidence
from briefing.editorial.checks.folded import excerpt, folded
from briefing.phrases import Phrase

_LINK = re.compile(
    r"(?<![A-Za-z0-9])(?:[A-Za-z]{2,8}://|mailto:|javascript:|tel:\+?(?=\d))[!#-&(-;=?-~]{1,500}"
    r"|(?<![A-Za-z0-9_.@+-])(?:[A-Za-z0-9_.+-]{1,64}@)?(?:[A-Za-z0-9-]{1,63}(?:\.|\[\.\])){1,6}"
    r"(?:[a-z]{2,24}|COM|NET|ORG)(?![A-Za-z0-9])(?:/[!#-&(-;=?-~]{0,500})?"
    r"|(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\d)"
    r"|(?<![A-Za-z0-9_])@[A-Za-z0-9_]{2,30}"
)
_QUOTED = re.compile(
    r"\"([^\"]{1,600})\"|《([^》]{1,200})》|(?<![A-Za-z0-9])'((?:[^']|'(?=[a-z])){1,300})'(?![A-Za-z])"
)
_LEFT_OUT = re.compile(r"\.\.\.|…|\[[^\]]{0,60}\]")


def links_in(text: str) -> list[str]:
    return list(dict.fromkeys(link.rstrip(".,;:!?)]") for link in _LINK.findall(folded(text))))


def new_links(text: str, source: str) -> list[str]:
    """A domain is not new where the source has a page of it, but a page is new where it has only the domain."""
    known = {_bare(link) for link in links_in(source)}
    known |= {link.partition("/")[0] for link in known}
    return [link for link in links_in(text) if _bare(link) not in known]


def _bare(link: str) -> str:
    host, _, path = re.sub(r"(?i)^(?:https?://)?(?:www\.)?", "", link).partition("/")
    return f"{host.lower()}/{path}".rstrip("/")


def without_links(text: str) -> str:
    """The same length, so that the digits and capitals of an address are not read as figures and names."""
    letters = list(text)
    for link in _LINK.finditer(folded(text)):
        letters[link.start() : link.end()] = "_" * len(link[0])
    return "".join(letters)


def link_faults(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    for link in new_links(text, evidence.passage):
        # A firm such as Example.com is a name, and may come from nearby as other names do.
        is_name = link[0].isupper() and not re.search("[/@:]", link)
        if not is_name or new_links(link, evidence.context):
            yield Phrase("gives the address {link}, which is not in {source}", excerpt(link), source)


def quotation_faults(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    for match in _QUOTED.finditer(folded(text)):
        start, end = match.span(match.lastindex or 1)
        # The title of a work is a name.
        said = _letters(evidence.article if match[2] else evidence.context)
        if not all(_letters(part) in said for part in _LEFT_OUT.split(folded(text)[start:end]) if part.strip()):
            yield Phrase(
                "puts “{text}” in quotation marks, but those words are not in {source}",
                excerpt(text[start:end]),
                source,
            )


def _letters(text: str) -> str:
    """Each word, or Chinese character, between spaces."""
    pieces = re.findall(r"[0-9a-zà-ÿ]+|\w", folded(text).casefold())
    return f" {' '.join(pieces)} " if pieces else ""
