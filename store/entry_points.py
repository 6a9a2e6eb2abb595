"""The kinds of target and of source that are installed. Each, built in or not, is an entry point that names a class."""

import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TypeVar

from briefing.phrases import Phrase

Base = TypeVar("Base")


@lru_cache(maxsize=4)
def _points_as_of(group: str, folders: tuple[tuple[Path, int], ...]) -> list[EntryPoint]:
    """Looking reads a file of every installed package. Installing or removing one changes its folder's time."""
    return list(entry_points(group=group))


class Kinds(Mapping[str, type[Base]]):
    """Imports a kind only when it is asked for, so a slow or broken one troubles only the policies that use it."""

    def __init__(self, group: str, base: type[Base], public_name: str) -> None:
        """`public_name` is what an extension calls the class that it derives from."""
        self._base, self._public_name = base, f"{group}.{public_name}"
        self._points: dict[str, dict[str, EntryPoint]] = {}
        folders = tuple((folder, folder.stat().st_mtime_ns) for folder in map(Path, sys.path) if folder.exists())
        for point in _points_as_of(group, folders):
            self._points.setdefault(point.name, {})[point.value] = point

    def __getitem__(self, kind: str) -> type[Base]:
        """Raises ValueError for a kind that is installed but cannot be used."""
        point, *rivals = self._points[kind].values()
        if rivals:
            listed = ", ".join(sorted(self._points[kind]))
            raise ValueError(Phrase("the kind {kind!r} is installed more than once: {listed}", kind, listed))
        try:
            loaded = point.load()
        except Exception as error:  # Importing runs someone else's code.
            why = Phrase("the kind {kind!r} could not be loaded from {value}: {error!r}", kind, point.value, error)
            raise ValueError(why) from None
        if not (isinstance(loaded, type) and issubclass(loaded, self._base)):
            why = Phrase(
                "the kind {kind!r} names {value}, which is not a {base} class", kind, point.value, self._public_name
            )
            raise ValueError(why)
        return loaded

    def __contains__(self, kind: object) -> bool:
        return kind in self._points

    def __iter__(self) -> Iterator[str]:
        return iter(self._points)

    def __len__(self) -> int:
        return len(self._points)
