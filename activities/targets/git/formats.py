"""What an edition becomes in a repository. Every path is from the repository's root."""

import datetime
from dataclasses import dataclass
from pathlib import Path

from activities.targets.git.post import post
from activities.targets.site import Records, paths, render
from activities.targets.site.records import encode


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

    def files(self, records: Records, date: datetime.date, *, new_branch: bool) -> dict[str, bytes]:
        files = {f"{self.folder}/{name}": content for name, content in render(records, [date], self.templates).items()}
        # This spares GitHub Pages a Jekyll build. On an existing branch it would switch off someone else's.
        return files | {".nojekyll": b""} if new_branch else files


@dataclass(frozen=True)
class Markdown:
    """One post for each date. The site's generator makes the lists and feeds."""

    folder: str

    @property
    def records(self) -> str:
        # Hugo and Jekyll both pass over a name that starts with a dot.
        return f"{self.folder}/.nightdesk"

    def page(self, date: datetime.date) -> str:
        # Jekyll takes a file as a post only if something follows the date.
        return f"{self.folder}/{date}-{self.folder.rpartition('/')[2]}.md"

    def files(self, records: Records, date: datetime.date, *, new_branch: bool) -> dict[str, bytes]:
        parcel = records[date]
        return {f"{self.records}/{paths.record(date)}": encode(parcel), self.page(date): post(parcel).encode()}
