"""The feeds in a feed reader's export."""

import re
from itertools import islice
from typing import BinaryIO

from w3lib.encoding import html_to_unicode

from activities.web.text import decode_references
from briefing.failure import BadInput
from briefing.phrases import Phrase, joined
from briefing.policy.fields import web_address
from briefing.sources.identity import host_of

MAX_OPML_BYTES = 10_000_000
MAX_OPML_ENTRIES = 20_000
_MOST_COMPLAINTS = 20

# Feed readers export OPML with stray quotes and tags in it, on which any parser loses entries without a word.
_XML_URL = re.compile(r"""\bxmlUrl\s{0,20}=\s{0,20}(?:"([^"<]*)|'([^'<]*)|([^\s<>]*))""", re.IGNORECASE)
_COMMENT = re.compile(r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->")
_FEED_SCHEME = re.compile(r"^feed:(?:(https?://)|//)", re.IGNORECASE)


def feeds_in_opml(file: BinaryIO, name: str) -> tuple[list[str], list[str]]:
    """The feeds' addresses, and a complaint about the entries that have no usable one."""
    data = file.read(MAX_OPML_BYTES + 1)
    if len(data) > MAX_OPML_BYTES:
        raise BadInput(Phrase("{file}: an OPML file may be at most {most:,} bytes", name, MAX_OPML_BYTES))
    text = _COMMENT.sub("", html_to_unicode(None, data)[1])
    entries = [found.groups("") for found in islice(_XML_URL.finditer(text), MAX_OPML_ENTRIES + 1)]
    if len(entries) > MAX_OPML_ENTRIES:
        raise BadInput(Phrase("{file}: an OPML file may list at most {most:,} feeds", name, MAX_OPML_ENTRIES))
    feeds: list[str] = []
    complaints: list[str] = []
    for given in filter(None, (decode_references("".join(entry)).strip() for entry in entries)):
        url = _FEED_SCHEME.sub(lambda match: match[1] or "http://", given).replace(" ", "%20")
        try:
            host_of(web_address(url))
            feeds.append(url)
        except ValueError as error:
            complaints.append(Phrase("{file}: left out: {error}", name, error))
    if (unshown := len(complaints) - _MOST_COMPLAINTS) > 0:
        complaints[_MOST_COMPLAINTS:] = [Phrase("{file}: left out: {number:,} more", name, unshown)]
    if not feeds:
        none = Phrase("{file}: no feeds found. An OPML file lists them in xmlUrl attributes", name)
        raise BadInput(joined("\n", [none, *complaints]))
    return feeds, complaints
