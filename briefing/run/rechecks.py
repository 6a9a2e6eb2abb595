"""What a recheck compares, and what comes of that."""

from dataclasses import dataclass
from typing import Literal

from briefing.news import Article, Item, Page
from briefing.record import Record, Ref
from briefing.sources.rechecks import RecheckFinding

Witness = Literal["page", "listing"]
"""Where a change can show: on the article's own page, or in what its source lists."""
PageNow = Page | Literal["gone"] | None
"""None if it could not be read, which proves nothing."""


class Quotation(Record):
    """All that one text takes from one article."""

    url: str
    title: str
    publisher: str
    article: Ref
    """The evidence as it was read. Reading it again gives another."""
    quotes: tuple[str, ...]
    """Empty if only its headline is used."""
    topics: tuple[str, ...]
    """Their titles."""
    run_id: str
    checkpoint: int
    """That of the text's review, whose state says how the article was come by."""
    answered: tuple[str, ...]
    """The fingerprints of the findings that the text was drafted in answer to, where the evidence came out the same."""


@dataclass(frozen=True)
class Baseline:
    """What a run knew of an article when it quoted it."""

    quotation: Quotation
    article: Article
    keys: tuple[str, ...]
    item: Item
    """As its source listed it, with the link and the headline that it had there."""
    had_a_page: bool
    page: Page | None
    """None too if retention has pruned it, or if the article was read from a later one."""


class Discrepancy(Record):
    """How an article differs from the evidence that a text rests on."""

    url: str
    title: str
    publisher: str
    topics: tuple[str, ...]
    """The titles of those that cite it."""
    article: Ref
    keys: tuple[str, ...]
    """All the identities of the article."""
    listed: Item | None
    """As its source now lists it, if it still does."""
    witness: Witness
    finding: RecheckFinding

    @property
    def takes_it_back(self) -> bool:
        """Whether the article can no longer be quoted at all."""
        return self.finding.kind in ("retracted", "article_gone")

    def covers(self, other: "Discrepancy") -> bool:
        """Whether an editor who knows of this learns nothing from the other, which is of the same article."""
        own, its = self.finding, other.finding
        if self.takes_it_back:
            return own.kind == "retracted" or its.kind != "retracted"
        return its.kind == own.kind and all((old, new) in own.passages for old, new in its.passages if old)

    def bears_on(self, quotation: Quotation | None) -> bool:
        if quotation is None or quotation.article != self.article or self.finding.fingerprint in quotation.answered:
            return False
        if self.takes_it_back or self.finding.kind == "corrected":
            return True
        still_quoted = {" ".join(quote.split()) for quote in quotation.quotes}
        return any(old in still_quoted for old, _ in self.finding.passages)


class Comparison(Record):
    """What one recheck saw of one article."""

    found: tuple[Discrepancy, ...] = ()
    """The gravest first."""
    witnesses: frozenset[Witness] = frozenset()
    """Those that could be read. Only they can show that an earlier finding no longer holds."""

    @property
    def is_gone(self) -> bool:
        return any(each.finding.kind == "article_gone" for each in self.found)

    def without(self, witness: Witness) -> "Comparison":
        found = tuple(each for each in self.found if each.witness != witness)
        return Comparison(found=found, witnesses=self.witnesses - {witness})
