"""Publishes to a folder of static files. It is fenced: for each date it takes only a higher version."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from activities.targets.base import Delivery, NoAnswer, NotDelivered, Receipt, Target
from activities.targets.site import Records, SiteError, paths, render
from activities.targets.site.views import site_of
from activities.targets.staging import Staging
from briefing.edition import Parcel
from briefing.failure import BadInput
from store.upkeep.checkup import check_room

_LOCK_POLL_SECONDS = 0.05


class FolderTarget(Target):
    can_look_up = True

    def __init__(self, folder: Path, templates: Path, *, lock_seconds: float = 10) -> None:
        self._folder = folder
        self._templates = templates
        self._lock_seconds = lock_seconds

    async def send(self, parcel: Parcel, part: str = "") -> Delivery:
        folder = self._folder
        deadline = time.monotonic() + self._lock_seconds
        # Waiting here, and not in a thread, leaves the pool free and lets a waiting send be cancelled.
        while (delivery := await asyncio.to_thread(self._send_unless_locked, folder, parcel)) is None:
            if time.monotonic() >= deadline:
                return NotDelivered(f"another writer held the lock on {folder} for {self._lock_seconds:g} s")
            await asyncio.sleep(_LOCK_POLL_SECONDS)
        return delivery

    async def look_up(self, parcel: Parcel) -> bool:
        try:
            return await asyncio.to_thread(_has_arrived, self._folder, parcel)
        except (OSError, SiteError):
            return False

    async def holdings(self) -> Sequence[Parcel]:
        try:
            return await asyncio.to_thread(_holdings, self._folder)
        except (OSError, SiteError) as error:
            raise BadInput(f"could not read the site: {error}") from None

    async def check(self) -> str:
        await self.holdings()
        await asyncio.to_thread(check_room, self._folder)
        return f"{self._folder} can be read and written"

    def _send_unless_locked(self, folder: Path, parcel: Parcel) -> Delivery | None:
        staging = Staging(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / ".lock", blocking=False):
                staging.tidy()
                return self._send_if_higher(folder, staging, parcel)
        except Timeout:
            return None
        except (OSError, SiteError) as error:
            cause = str(error) if isinstance(error, SiteError) else f"could not write the site: {error}"
            return NoAnswer(cause) if staging.published or _is_on_record(folder, parcel) else NotDelivered(cause)

    def _send_if_higher(self, folder: Path, staging: Staging, parcel: Parcel) -> Delivery:
        date, records = parcel.briefing.date, Records.on_disk(folder)
        if refusal := records.admit(parcel):
            return NotDelivered(refusal)

        # The index will link to every record, so first finish whatever an earlier writer left half done.
        changed = {date, *(unfinished for unfinished in staging.unfinished() if unfinished in records)}
        staging.publish(date, render(records, changed, self._templates, records.names))
        return Receipt(str(folder / paths.page(date)))


def _holdings(folder: Path) -> list[Parcel]:
    try:
        records = Records.on_disk(folder)
    except FileNotFoundError:
        return []
    return records.oldest_first()


def _is_on_record(folder: Path, parcel: Parcel) -> bool:
    try:
        return Records.on_disk(folder).holds(parcel)
    except (OSError, SiteError):
        return False


def _has_arrived(folder: Path, parcel: Parcel) -> bool:
    date, records = parcel.briefing.date, Records.on_disk(folder)
    # In this order it needs no lock: a date is marked unfinished before its record appears.
    if not records.holds(parcel) or date in Staging(folder).unfinished():
        return False
    return all(
        (folder / site.file(name)).is_file()
        for site in site_of(records[max(records)].briefing).in_each_language()
        for name in (paths.page(date), paths.month(date), *paths.SHARED)
    )
