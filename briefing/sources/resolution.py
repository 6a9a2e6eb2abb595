"""What a candidate becomes once its link has been followed: its address, its headline and its date."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256

from briefing.editorial.text import terms
from briefing.failure import ErrorClass, Failure
from briefing.news import Item
from briefing.phrases import Phrase, count
from briefing.record import Record, Ref, Time
from briefing.run.state import Candidate
from briefing.sources.identity import host_of, same_site, shared_links, url_key
from briefing.sources.window import merge


class Resolved(Record):
    """Where a link led. It has one of `page`, `barred` and `gone`."""

    url: str
    title: str = ""
    headline: str = ""
    published: Time | None = None
    page: Ref | None = None
    moved: bool = False
    doubtful: bool = False
    """The link led to a wall, or to another address where there is no article."""
    secondhand: bool = False
    """The link was to a discussion of the page."""
    barred: Failure | None = None
    gone: Failure | None = None

    @property
    def arrival_keys(self) -> tuple[str, str]:
        """Remembered where another link has led here: that one has, and under which headline."""
        arrival = f"arrival\0{self.url}"
        return sha256(arrival.encode()).hexdigest(), sha256(f"{arrival}\0{self.headline}".encode()).hexdigest()

    def headline_since(self, earlier: "Resolved") -> str:
        """Its headline, if the publisher has changed that since the earlier read."""
        if earlier.headline and self.headline != earlier.headline:
            return self.headline
        return self.title if self.title != earlier.title else ""


def is_a_section(url: str) -> bool:
    """An item's address has a fragment only where its page has other stories too."""
    return "#" in url


def as_reread(item: Item, headline: str) -> Item:
    """For a page that has changed. What the feed said before may be the very thing that the publisher has corrected."""
    return item.model_copy(update={"title": headline or item.title, "summary": "", "text": ""})


def none_readable(obstacles: Sequence[str | None]) -> str | None:
    """What to say of a source, if every one of its articles has met an obstacle."""
    if not obstacles or not all(obstacles):
        return None
    ((commonest, _),) = Counter(obstacles).most_common(1)
    tried = count(len(obstacles), "article")
    return Phrase("it lists items, but no article could be read ({tried} tried): {why}", tried, commonest)


@dataclass(frozen=True)
class Resolver:
    now: datetime
    start: datetime
    end: datetime
    """The dates of the news that the edition wants."""

    def resolve_all(
        self, discovered: Sequence[Candidate], pages: Mapping[str, Resolved | Failure], considered: Container[str] = ()
    ) -> list[Candidate]:
        """`pages` is by the link, and has none for an item that stands alone.

        `considered` has those of their `arrival_keys` that other editions have left.
        """
        landed = [
            (each.item, page)
            for each in discovered
            if isinstance(page := pages.get(each.item.url), Resolved) and not _is_secondhand(each.item, page)
        ]
        shared = set(shared_links(item.model_copy(update={"url": page.url}) for item, page in landed))
        for _, page in landed:
            address, headline = page.arrival_keys
            if address in considered and headline not in considered:  # It shows whichever story is the latest.
                shared.add(page.url)
        return merge(
            each.model_copy(update={"tried_at": self.now})
            if each.item.stands_alone
            else self.resolve(each, pages[each.item.url], shared)
            for each in discovered
        )

    def resolve(self, candidate: Candidate, page: Resolved | Failure, shared: Container[str] = ()) -> Candidate:
        """`shared` has the addresses to which many different stories lead."""
        if isinstance(page, Failure):
            return self._without_page(candidate, page)
        if failure := page.barred or page.gone:
            return self._without_page(candidate, failure, barred=bool(page.barred))
        item, headline = candidate.item, page.headline or page.title
        if item.url.startswith(item.title.removesuffix("…")):  # Its entry had no title that could be read.
            item = item.model_copy(update={"title": ""})
        if is_a_section(item.url):
            page = page.model_copy(update={"url": item.url, "moved": False})
        # Taking the address of a consent page or a section would make one candidate of all that a site sends there.
        if (page.url in shared and page.url != item.url) or not _is_its_own(item, page):
            if _is_secondhand(item, page):
                detail = Phrase("it leads to {url}, which is not its article", page.url)
                failure = Failure(error_class=ErrorClass.DETERMINISTIC_VALIDATION, detail=detail)
                return self._without_page(candidate, failure)
            item = item.model_copy(update={"title": item.title or ("" if page.doubtful else headline)})
            return candidate.model_copy(update={"item": item, "page": page.page})
        if _is_secondhand(item, page):
            # The lister's words stay in the summary, since the page is judged against them.
            words = item.title if page.secondhand else f"{item.title} {item.summary}".strip()
            own = {"title": headline, "publisher": host_of(page.url), "summary": words, "text": "", "secondhand": True}
            item = item.model_copy(update=own)
        keys = candidate.keys if page.url == item.url else (*candidate.keys, url_key(page.url), *page.arrival_keys)
        item = item.model_copy(update={"url": page.url, "title": item.title or headline})
        return self._dated(candidate.model_copy(update={"item": item, "keys": keys, "page": page.page}), page.published)

    def _dated(self, candidate: Candidate, published: datetime | None) -> Candidate:
        if candidate.item.published or published is None or published >= self.end:
            return candidate
        candidate = candidate.model_copy(update={"item": candidate.item.model_copy(update={"published": published})})
        # A page often gives a day with no time or zone, which is read as its first hour in UTC.
        if published > self.start - timedelta(days=1) or candidate.asked_for:
            return candidate
        return candidate.model_copy(update={"page": None, "too_old": True})

    def _without_page(self, candidate: Candidate, failure: Failure, *, barred: bool = False) -> Candidate:
        return candidate.model_copy(update={"failure": failure, "barred": barred, "tried_at": self.now})


def _is_secondhand(item: Item, page: Resolved) -> bool:
    return item.secondhand or page.secondhand


def _is_its_own(item: Item, page: Resolved) -> bool:
    if page.doubtful:
        return bool(item.title) and item.title.casefold() in page.title.casefold()
    if not page.moved or page.secondhand or not (listed := set(terms(item.title))):
        return True
    alike = len(listed.intersection(terms(f"{page.title} {page.headline}"))) / len(listed)
    stayed_on_its_site = same_site(item.url, page.url)
    if item.secondhand:  # A lister may call an article what it likes, and often links through a shortener.
        return alike > 0 or not stayed_on_its_site
    # A site sends its removed articles to a section, which may share a word or two with their headlines.
    return alike > (0.5 if stayed_on_its_site else 0)
