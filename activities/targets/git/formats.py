"""What an edition becomes in a repository. Every path is from the repository's root."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from activities.targets.git.post import post
from activities.targets.site import Files, Records, paths, render
from activities.targets.site.languages import find, languages_of
from activities.targets.site.records import encode
from activities.targets.site.views import site_of
from briefing.edition import Parcel


@dataclass(frozen=True)
class Html:
    """The same site as a folder target's."""

    folder: str
    templates: Path

    @property
    def records(self) -> str:
        return self.folder

    def page(self, date: datetime.date) -> str:
        return f"{self.folder}/{paths.page(date)}"

    def files(self, records: Records, date: datetime.date, *, new_branch: bool) -> Files:
        drawn = render(records, [date], self.templates, records.names)
        files = {f"{self.folder}/{name}": content for name, content in drawn.items()}
        # This spares GitHub Pages a Jekyll build. On an existing branch it would switch off someone else's.
        return files | {".nojekyll": b""} if new_branch else files


@dataclass(frozen=True)
class Markdown:
    """One post for each date and language. The site's generator makes the lists and feeds."""

    folder: str

    @property
    def records(self) -> str:
        # Hugo and Jekyll both pass over a name that starts with a dot.
        return f"{self.folder}/.nightdesk"

    def page(self, date: datetime.date) -> str:
        # Jekyll takes a file as a post only if something follows the date.
        return f"{self.folder}/{date}-{self.folder.rpartition('/')[2]}.md"

    def files(self, records: Records, date: datetime.date, *, new_branch: bool) -> Files:
        languages = languages_of(records[max(records)].briefing)
        had, wanted = paths.marked(records.names), set(map(paths.slug, languages[1:]))
        files: Files = {f"{self.records}/{paths.record(date)}": encode(records[date])}
        files |= {f"{self.records}/{paths.mark(tag)}": b"" if tag in wanted else None for tag in had | wanted}
        for day in [date] if had == wanted else records:
            files |= {self._translation(day, tag): None for tag in had}
            files |= self._posts(records[day], languages)
        return files

    def _posts(self, parcel: Parcel, languages: Sequence[str]) -> Files:
        """Only in the languages that the edition has: a generator would list an untranslated copy as another post."""
        briefing, own = parcel.briefing, languages_of(parcel.briefing)
        first = find(languages[0], own) or briefing.language
        others = [tag for tag in languages[1:] if find(tag, own) not in (None, first)]
        names = [self.page(briefing.date), *(self._translation(briefing.date, tag) for tag in others)]
        sites = site_of(briefing, languages=[first, *others]).in_each_language()
        return {name: post(parcel, site).encode() for name, site in zip(names, sites, strict=True)}

    def _translation(self, date: datetime.date, language: str) -> str:
        # The name by which Hugo pairs a post with its translations.
        return f"{self.page(date).removesuffix('.md')}.{paths.slug(language)}.md"
