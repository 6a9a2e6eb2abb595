"""A site's own record of what it holds: each date's parcel, which is also that edition's public JSON."""

import datetime
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import ValidationError

from activities.targets.site import paths
from activities.targets.site.errors import SiteError
from briefing.edition import Parcel


def encode(parcel: Parcel) -> bytes:
    return parcel.model_dump_json(indent=1).encode() + b"\n"


class Records(Mapping[datetime.date, Parcel]):
    """Reads a record only when it is asked for, so that a long archive costs no more than its list of names."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        names = os.listdir(folder)  # noqa: PTH208 - a Path for each of thousands of names is several times slower.
        self._parcels: dict[datetime.date, Parcel | None] = dict.fromkeys(paths.dates_among(names, paths.RECORD_SUFFIX))

    def add(self, parcel: Parcel) -> None:
        """In memory only. The record's file is among those that `render` returns."""
        self._parcels[parcel.briefing.date] = parcel

    def __getitem__(self, date: datetime.date) -> Parcel:
        parcel = self._parcels[date] = self._parcels[date] or self._read(date)
        return parcel

    def __iter__(self) -> Iterator[datetime.date]:
        return iter(self._parcels)

    def __len__(self) -> int:
        return len(self._parcels)

    def _read(self, date: datetime.date) -> Parcel:
        path = self._folder / paths.record(date)
        advice = "restore it, or delete it to leave that date out of the site"
        try:
            parcel = Parcel.model_validate_json(path.read_bytes())
        except ValidationError:
            raise SiteError(f"{path} is not the record of an edition: {advice}") from None
        if parcel.briefing.date != date:
            raise SiteError(f"{path} is the record of another date, {parcel.briefing.date}: {advice}")
        return parcel
