"""Works out which files a change touches, and draws them from the site's records."""

import datetime
from collections.abc import Collection, Mapping
from pathlib import Path

from activities.targets.site import paths
from activities.targets.site.feeds import Entry, atom_feed, json_feed
from activities.targets.site.records import encode
from activities.targets.site.templating import Templates
from activities.targets.site.views import Edition, Month, Site, edition_of, site_of
from briefing.edition import Parcel

EDITIONS_IN_FEEDS = 20
EARLIER_EDITIONS_ON_INDEX = 7


def render(
    records: Mapping[datetime.date, Parcel], changed: Collection[datetime.date], templates: Path
) -> dict[str, bytes]:
    """Every file that depends on the `changed` dates, in an order that is safe to publish in.

    Records come first, because they are the fence, and a list of editions comes after the pages that it lists.
    For one date it reads at most about fifty records, however many there are. Raises SiteError.
    """
    withdrawing = any(records[date].kind == "withdrawn" for date in changed)
    pages = _Pages(records, Templates(templates, forgiving=withdrawing))
    changed = sorted(changed)
    neighbours = [near for date in changed for near in pages.neighbours(date) if near]
    return {
        **{paths.record(date): encode(records[date]) for date in changed},
        paths.STYLE: pages.style(),
        **{paths.page(date): pages.edition(date) for date in dict.fromkeys([*changed, *neighbours])},
        **{paths.month(month): pages.month(month) for month in _months(changed)},
        **pages.feeds(),
        paths.INDEX: pages.index(),
    }


def _months(dates: Collection[datetime.date]) -> list[datetime.date]:
    return [datetime.date(year, month, 1) for year, month in sorted({(date.year, date.month) for date in dates})]


class _Pages:
    def __init__(self, records: Mapping[datetime.date, Parcel], templates: Templates) -> None:
        self._records = records
        self._templates = templates
        self._newest_first = sorted(records, reverse=True)
        # What all dates share takes its name, language and address from the latest edition.
        self._site = site_of(records[self._newest_first[0]].briefing)

    def neighbours(self, date: datetime.date) -> tuple[datetime.date | None, datetime.date | None]:
        dates = self._newest_first
        at = dates.index(date)
        return (dates[at + 1] if at + 1 < len(dates) else None, dates[at - 1] if at > 0 else None)

    def style(self) -> bytes:
        return self._templates.fill("style.css", self._site).encode()

    def edition(self, date: datetime.date) -> bytes:
        site = site_of(self._records[date].briefing)
        # Only a neighbour's date is given: its text would otherwise outlive a correction on this page.
        previous, following = (
            near and {"date": near, "url": site.link(paths.page(near))} for near in self.neighbours(date)
        )
        edition = edition_of(self._records[date], site)
        return self._page("edition.html", site, edition.url, edition=edition, previous=previous, next=following)

    def month(self, first_day: datetime.date) -> bytes:
        dates = [date for date in self._newest_first if (date.month, date.year) == (first_day.month, first_day.year)]
        month = self._month(first_day)
        return self._page("month.html", self._site, month.url, month=month, editions=self._editions(dates))

    def index(self) -> bytes:
        latest, *earlier = self._editions(self._newest_first[: 1 + EARLIER_EDITIONS_ON_INDEX])
        months = [self._month(first_day) for first_day in _months(self._newest_first)]
        return self._page("index.html", self._site, self._site.home, edition=latest, editions=earlier, months=months)

    def feeds(self) -> dict[str, bytes]:
        # A withdrawn edition keeps its entry, so that feed readers replace the text that they have.
        entries = [
            Entry(edition, self._templates.entry(self._site, edition))
            for edition in self._editions(self._newest_first[:EDITIONS_IN_FEEDS])
        ]
        return {paths.ATOM_FEED: atom_feed(self._site, entries), paths.JSON_FEED: json_feed(self._site, entries)}

    def _editions(self, dates: list[datetime.date]) -> list[Edition]:
        return [edition_of(self._records[date], self._site) for date in dates]

    def _month(self, first_day: datetime.date) -> Month:
        return Month(first_day, self._site.link(paths.month(first_day)))

    def _page(self, template: str, site: Site, url: str, **variables: object) -> bytes:
        return self._templates.fill(template, site, canonical=url if site.url else None, **variables).encode()
