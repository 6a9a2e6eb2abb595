"""Works out which files a change touches, and draws them from the site's records."""

import datetime
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from activities.targets.site import paths
from activities.targets.site.feeds import FeedEntry, atom_feed, json_feed
from activities.targets.site.records import encode
from activities.targets.site.renderer import Templates
from activities.targets.site.views import EditionView, Month, SiteView, edition_of, languages_of, site_of
from briefing.edition import Parcel
from briefing.languages import find

EDITIONS_IN_FEEDS = 20
EARLIER_EDITIONS_ON_INDEX = 7

Files = dict[str, bytes | None]
"""The content of each file by its name, or None for a file to remove."""


def render(
    records: Mapping[datetime.date, Parcel],
    changed: Collection[datetime.date],
    templates: Path,
    present: Collection[str] = (),
) -> Files:
    """Every file that depends on the `changed` dates, in every language, in an order that is safe to publish in.

    Records come first, because they are the fence, and a list of editions comes after the pages that it lists.
    For one date it reads at most about fifty records, however many there are, unless the files that are `present`
    show that the site's languages have changed: every page names them all. Raises SiteError.
    """
    filler = Templates(templates, forgiving=any(records[date].kind == "withdrawn" for date in changed))
    # What all dates share takes its name, languages and address from the latest edition.
    latest = records[max(records)]
    site = replace(site_of(latest.briefing), id=latest.site_id)
    each = [_Pages(records, filler, version) for version in site.in_each_language()]
    others = site.languages[1:]
    dropped = sorted(paths.marked(present) - set(map(paths.slug, others)))
    # An index is written last, and a mark removed last, so a change that was interrupted is still seen here.
    added = any(paths.in_language(paths.INDEX, tag) not in present for tag in others)
    drawn = sorted(records if added or dropped else changed)
    dates = dict.fromkeys([*drawn, *(near for date in changed for near in each[0].neighbours(date) if near)])
    return {
        **{paths.record(date): encode(records[date]) for date in sorted(changed)},
        **dict.fromkeys(map(paths.mark, others), b""),
        paths.STYLE: filler.fill("style.css", site).encode(),
        **dict(pages.edition(date) for date in dates for pages in each),
        **dict(pages.month(month) for month in _months(drawn) for pages in each),
        **dict(feed for pages in each for feed in pages.feeds()),
        **dict(pages.index() for pages in each),
        **dict.fromkeys(name for tag in dropped for name in _remains(tag, present)),
    }


def _remains(language: str, present: Collection[str]) -> list[str]:
    return [paths.in_language(paths.INDEX, language), *paths.files_in(language, present), paths.mark(language)]


def _months(dates: Collection[datetime.date]) -> list[datetime.date]:
    return [datetime.date(year, month, 1) for year, month in sorted({(date.year, date.month) for date in dates})]


class _Pages:
    """One language's files, each as its name and its content."""

    def __init__(self, records: Mapping[datetime.date, Parcel], templates: Templates, site: SiteView) -> None:
        self._records = records
        self._templates = templates
        self._site = site
        self._newest_first = sorted(records, reverse=True)

    def neighbours(self, date: datetime.date) -> tuple[datetime.date | None, datetime.date | None]:
        dates = self._newest_first
        at = dates.index(date)
        return (dates[at + 1] if at + 1 < len(dates) else None, dates[at - 1] if at > 0 else None)

    def edition(self, date: datetime.date) -> tuple[str, bytes]:
        briefing, languages = self._records[date].briefing, self._site.languages
        if len(languages) == 1 and not find(languages[0], languages_of(briefing)):
            site = site_of(briefing, languages=[briefing.language])
        else:
            site = site_of(briefing, self._site.language, languages)
        # Only a neighbour's date is given: its text would otherwise outlive a correction on this page.
        previous, following = (
            near and {"date": near, "url": site.link(paths.page(near))} for near in self.neighbours(date)
        )
        edition = edition_of(self._records[date], site)
        return self._page("edition.html", site, paths.page(date), edition=edition, previous=previous, next=following)

    def month(self, first_day: datetime.date) -> tuple[str, bytes]:
        dates = [date for date in self._newest_first if (date.month, date.year) == (first_day.month, first_day.year)]
        month, name = self._month(first_day), paths.month(first_day)
        return self._page("month.html", self._site, name, month=month, editions=self._editions(dates))

    def index(self) -> tuple[str, bytes]:
        latest, *earlier = self._editions(self._newest_first[: 1 + EARLIER_EDITIONS_ON_INDEX])
        months = [self._month(first_day) for first_day in _months(self._newest_first)]
        return self._page("index.html", self._site, paths.INDEX, edition=latest, editions=earlier, months=months)

    def feeds(self) -> list[tuple[str, bytes]]:
        site = self._site
        # A withdrawn edition keeps its entry, so that feed readers replace the text that they have.
        editions = self._editions(self._newest_first[:EDITIONS_IN_FEEDS])
        entries = [FeedEntry(edition, self._templates.entry(site, edition)) for edition in editions]
        return [
            (site.file(paths.ATOM_FEED), atom_feed(site, entries)),
            (site.file(paths.JSON_FEED), json_feed(site, entries)),
        ]

    def _editions(self, dates: list[datetime.date]) -> list[EditionView]:
        return [edition_of(self._records[date], self._site) for date in dates]

    def _month(self, first_day: datetime.date) -> Month:
        return Month(first_day, self._site.link(paths.month(first_day)))

    def _page(self, template: str, site: SiteView, name: str, **variables: object) -> tuple[str, bytes]:
        variables |= {"canonical": site.address(name) if site.url else None, "translations": site.translations(name)}
        return site.file(name), self._templates.fill(template, site, **variables).encode()
