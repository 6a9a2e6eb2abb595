"""Follows the pages of a feed or a search, for as long as they may have something for an edition."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from activities.sources.base import SourceKind
from briefing.failure import StepError
from briefing.news import Item
from briefing.phrases import Phrase, count
from briefing.policy import Policy
from briefing.sources import Listing
from briefing.sources.identity import page_of
from briefing.sources.window import period

MOST_ITEMS = 5_000
"""No further page is asked for once there are so many."""


def reach(policy: Policy, day: date, last_published: date | None) -> datetime:
    """The earliest time that the edition of `day` can use, in its window or as backlog."""
    start, end = period(policy, day, last_published)
    return min(start, end - timedelta(days=policy.backlog_days + 1))


@dataclass(frozen=True)
class Pager:
    kind: SourceKind
    since: datetime
    """The earliest time that an edition can use."""
    known: frozenset[str] = frozenset()
    """The pages that the last read linked to."""
    known_are_kept: bool = False
    """Whether those stay available without being read again, as a polled source's do."""

    async def follow(
        self, first: Listing, read: Callable[[str], Awaitable[Listing]], will_retry: Callable[[StepError], bool]
    ) -> Listing:
        """All the pages as one. A later page that fails is a gap, unless the whole read is to be tried again."""
        pages, items, fresh = [first], list(first.items), list(first.items)
        gaps: list[str] = []
        cut_short = None
        while (url := pages[-1].next_page) and self._leads_on(fresh):
            if len(pages) >= self.kind.most_pages or len(items) >= MOST_ITEMS:
                cut_short = Phrase(
                    "only its first {pages} could be read, with {items}, so stories may have been missed",
                    count(len(pages), "page"),
                    count(len(items), "item"),
                )
                break
            try:
                pages.append(await read(url))
            except StepError as error:
                if will_retry(error):
                    raise
                gaps.append(Phrase("its page {number} could not be read: {error}", len(pages) + 1, error))
                break
            # Pages overlap when an item arrives between two requests, and some servers give every page the same.
            seen = set(map(self._identity, items))
            fresh = [item for item in pages[-1].items if self._identity(item) not in seen]
            items += fresh
        warnings = [warning for page in pages for warning in page.warnings]
        if len(pages) == 1 and not (self.known or gaps or any(item.published for item in items)):
            warnings.append(Phrase("it has no dates, so its older pages are not read"))
        return Listing(
            kind=first.kind,
            items=tuple(items),
            warnings=tuple(dict.fromkeys(warnings)),
            gaps=(*dict.fromkeys(gap for page in pages for gap in page.gaps), *gaps),
            cut_short=cut_short,
        )

    def _identity(self, item: Item) -> tuple[str, ...]:
        """A feed may give several stories one link. Two engines may give one page different titles."""
        return (page_of(item.url),) if self.kind.source.search else (item.url, item.title)

    def _leads_on(self, page: Sequence[Item]) -> bool:
        unknown = [item for item in page if page_of(item.url) not in self.known]
        wanted = unknown if self.known_are_kept else page
        if not self.kind.newest_first:
            return any(item.published is None or item.published >= self.since for item in wanted)
        # Until a page joins the last read, there may be more that no read has seen, whatever its dates.
        if self.known and page and len(unknown) == len(page):
            return True
        return any(item.published and item.published >= self.since for item in wanted)
