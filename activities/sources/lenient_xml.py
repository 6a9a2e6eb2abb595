"""Reads a feed's XML as it is really served: often slightly broken, and now and then hostile."""

import re
from dataclasses import dataclass
from html import escape

from lxml import etree

from activities.web.response import check_entries
from activities.web.text import decode_references, storable

_ROOT = re.compile(r"<(?:\w+:)?(?:rss|feed|RDF)[\s>]|(?P<page><html[\s>]|<body[\s>])", re.IGNORECASE)
_FIRST_ELEMENT = re.compile(r"<(?:\w{1,30}:)?([^\W\d]\w{0,30})")
_SITEMAP_ENTRIES = {"urlset": "url", "sitemapindex": "sitemap"}
_LONGEST_PROLOGUE = 10_000
_ROOT_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>", re.IGNORECASE)
_ENTRY_START = re.compile(r"(?=<(?:\w+:)?(?:item|entry)[\s>])")
_UP_TO_LAST_END_TAG = re.compile(r".*</[^<>]+>", re.DOTALL)
# Each branch begins with a literal, outside any group, so that `re` skips to the next < or &.
_NEEDS_MENDING = re.compile(
    r"""
      <!\[CDATA\[ (?P<literal>.*?) (?:\]\]>|\Z)
    | <(?P<comment> !-- .*? (?:-->|\Z) )
    | <(?P<void> (?:br|hr|img)\b [^<>]* (?<!/)> (?!</(?:br|hr|img)>) )
    | &(?!(?:amp|lt|gt|quot|apos);) (?:\#?\w{1,32};)?
    | <(?![^\W\d]|[/?])
    """,
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class Document:
    root: etree._Element
    entries: list[etree._Element]
    complete: bool
    """Whether `entries` is certainly all that the feed holds."""
    cut_short: bool = False

    def __post_init__(self) -> None:
        check_entries(len(self.entries))


def read_xml(text: str) -> Document | None:
    """None unless the text is RSS or Atom.

    No entity can be expanded: the parser is never shown the DOCTYPE, nor a reference to anything declared in it.
    """
    text = _NEEDS_MENDING.sub(_mend, storable(text))
    start = _ROOT.search(text)
    if not start or start["page"]:
        return None
    text = text[start.start() :]
    try:
        root = _parse(text, recover=False)
    except etree.XMLSyntaxError:
        return _salvage(text)
    return Document(root, _entries(root), complete=True)


def read_sitemap(text: str) -> Document | None:
    """None unless the text is a sitemap or an index of them. It is as safe as `read_xml`."""
    first = _FIRST_ELEMENT.search(_NEEDS_MENDING.sub(_mend, storable(text[:_LONGEST_PROLOGUE])))
    if not first or not (entry := _SITEMAP_ENTRIES.get(first[1])):
        return None
    text = _NEEDS_MENDING.sub(_mend, storable(text))[first.start() :]
    try:
        root, complete = _parse(text, recover=False), True
    except etree.XMLSyntaxError:
        whole_entries, end, _ = text.rpartition(f"</{entry}>")
        root, complete = _parse(whole_entries + end or f"<{first[1]}/>", recover=True), False
    return Document(root, list(root.iter(f"{{*}}{entry}")), complete)


def _mend(match: re.Match[str]) -> str:
    if match["comment"]:
        return ""
    if match["void"]:
        return f"<{_NEEDS_MENDING.sub(_mend, match['void'][:-1])}/>"
    if match["literal"] is not None:
        return escape(match["literal"], quote=False)
    return escape(storable(decode_references(match[0])))


def _salvage(text: str) -> Document:
    """Parses each entry by itself, because one stray tag makes libxml2 misplace or drop all that follow."""
    head, *pieces = _ENTRY_START.split(text)
    check_entries(len(pieces))
    # Each entry is parsed behind the head, for its namespaces. Of a long head, the root's own tag has to do.
    opening = head if len(head) <= _LONGEST_PROLOGUE else head[:_LONGEST_PROLOGUE].partition(">")[0] + ">"
    # Half of a link or date is worse than none, so a field that was cut short is left out.
    finished = (opening + match[0] for match in map(_UP_TO_LAST_END_TAG.match, pieces) if match)
    entries = [entry for piece in finished for entry in _entries(_parse(piece, recover=True))]
    complete = not pieces and _ROOT_END.search(head) is not None
    return Document(_parse(head, recover=True), entries, complete, cut_short=not _ROOT_END.search(text))


def _parse(text: str, *, recover: bool) -> etree._Element:
    parser = etree.XMLParser(recover=recover, resolve_entities=False, no_network=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode(), parser)
    return etree.Element("rss") if root is None else root


def _entries(root: etree._Element) -> list[etree._Element]:
    tags = ("{*}item", "{*}entry")
    return [entry for entry in root.iter(*tags) if next(entry.iterancestors(*tags), None) is None]
