"""Papers, through arXiv's API. A paper's abstract is its evidence, and its versions are one item."""

import re

from lxml import etree

from activities.sources.base import SourceKind, parameters_of, with_parameters
from activities.sources.lenient_xml import read_xml
from activities.web.response import Response, refused, unavailable
from activities.web.text import one_line, shortened
from briefing.news import Item
from briefing.phrases import Phrase
from briefing.sources import Listing

PAGE_SIZE = 100

_LONGEST_ERROR = 300
_ON_ARXIV = re.compile(r"https?://(?:www\.|export\.)?arxiv\.org(?=/)", re.IGNORECASE)
_PAPER = re.compile(r"/(?:abs|pdf|html)/(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?(?:\.pdf)?/?(?:[?#].*)?$")
_FIELD = re.compile(r"\b(?:ti|au|abs|co|jr|cat|rn|id|all|submittedDate|lastUpdatedDate):")
_WORD_OR_PHRASE = re.compile(r'"[^"]+"|[()]|[^\s()"]+')
_OPERATORS = ("AND", "OR", "ANDNOT")
# Lines are wrapped at spaces, and a new paragraph is indented.
_NEW_PARAGRAPH = re.compile(r"(?<=[.?!])\n(?=[ \n])")
_WITHDRAWN = re.compile(r"^\W*(?:\w+ )?withdrawn\b|\b(?:this|the) \w+ (?:has been|is|was) withdrawn", re.IGNORECASE)
_NOTICE = re.compile(r"this \w+ has been withdrawn", re.IGNORECASE)


class Arxiv(SourceKind):
    seconds_apart = 3
    advice = {400: Phrase("arXiv answers so to a query that it cannot read")}

    def address(self) -> str:
        given = parameters_of(self.source.url)
        queries = [each for each in (given.get("search_query"), search_query(self.source.search or "")) if each]
        if not queries and "id_list" not in given:
            raise ValueError(Phrase("the kind {kind!r} needs `{key}`", self.source.kind_name, "search"))
        return with_parameters(
            self.source.url,
            search_query="({}) AND ({})".format(*queries) if len(queries) == 2 else "".join(queries),
            sortBy="submittedDate",
            sortOrder="descending",
            start=0,
            max_results=PAGE_SIZE,
        )

    def address_for(self, url: str) -> str | None:
        if not (paper := _PAPER.search(url)):
            return None
        return with_parameters(self.source.url, search_query="", id_list=paper[1], start=0, max_results=1)

    def parse(self, reply: Response) -> Listing:
        if not (document := read_xml(reply.text())):
            if b"Rate exceeded" in reply.body[:100]:
                raise unavailable(Phrase("arXiv says that it has been asked too often"))
            raise refused(Phrase("the answer is not arXiv's Atom"))
        if document.cut_short:
            raise unavailable(Phrase("the reply was cut short"))
        for entry in document.entries:
            if "/api/errors" in _field(entry, "id"):
                why = shortened(one_line(_field(entry, "summary")), _LONGEST_ERROR)
                raise refused(Phrase("arXiv refused the query: {why}", why))
        papers = tuple(filter(None, map(self._paper, document.entries)))
        start = int(parameters_of(reply.asked_for).get("start", 0))
        total = int(count) if (count := _field(document.root, "totalResults").strip()).isdecimal() else 0
        # A later page is asked for only when the one before has promised it.
        if not papers and (start or total):
            raise unavailable(Phrase("arXiv sent an empty page in place of its results, as it sometimes does"))
        end = start + len(document.entries)
        return Listing(items=papers, next_page=with_parameters(self.address(), start=end) if end < total else None)

    def _paper(self, entry: etree._Element) -> Item | None:
        # It is no HTML, and its TeX stays as it is written: without its marks, $10^{25}$ would be another number.
        abstract = "\n".join(map(one_line, _NEW_PARAGRAPH.split(_field(entry, "summary"))))
        return self.item(
            without_version(_field(entry, "id").strip()),
            # Labelled as a feed would label it, so that it is never quoted and a recheck finds it.
            f"{'Withdrawn: ' * _is_withdrawn(entry)}{_field(entry, 'title')}",
            published=_field(entry, "published"),  # Of its first version.
            summary=abstract,
            text=abstract,
            publisher="arXiv",
        )


def search_query(search: str) -> str:
    """arXiv's own syntax is left alone. Otherwise a paper needs every word, where arXiv would take any one."""
    if _FIELD.search(search):
        return search
    query: list[str] = []
    for word in _WORD_OR_PHRASE.findall(search):
        if query and query[-1] not in (*_OPERATORS, "(") and word not in (*_OPERATORS, ")"):
            query.append("AND")
        query.append(word if word in (*_OPERATORS, "(", ")") else f"all:{word}")
    return " ".join(query)


def on_arxiv(url: str) -> bool:
    return _ON_ARXIV.match(url) is not None


def without_version(url: str) -> str:
    """The page of a paper's abstract, for the address of any of its versions and formats."""
    return _PAPER.sub(r"/abs/\1", _ON_ARXIV.sub("https://arxiv.org", url, count=1))


def _field(parent: etree._Element, name: str) -> str:
    return parent.findtext(f"{{*}}{name}", "")


def _is_withdrawn(entry: etree._Element) -> bool:
    """The API has no field for it. Authors say so in the comment, or in place of the abstract."""
    return bool(
        _WITHDRAWN.search(one_line(_field(entry, "comment"))) or _NOTICE.match(one_line(_field(entry, "summary")))
    )
