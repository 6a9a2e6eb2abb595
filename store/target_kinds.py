"""The kinds of target that are installed. Each, built in or not, is an entry point that names its settings class."""

import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from briefing.phrases import Phrase
from briefing.policy.targets import TargetKinds, TargetSettings

GROUP = "nightdesk.targets"


def installed_kinds() -> TargetKinds:
    return _kinds_as_of(tuple((folder, folder.stat().st_mtime_ns) for folder in map(Path, sys.path) if folder.exists()))


@lru_cache(maxsize=1)
def _kinds_as_of(folders: tuple[tuple[Path, int], ...]) -> TargetKinds:
    """Looking reads a file of every installed package. Installing or removing one changes its folder's time."""
    return _Kinds(list(entry_points(group=GROUP)))


class _Kinds(Mapping[str, type[TargetSettings]]):
    """Imports a kind only when it is asked for, so a slow or broken one troubles only the policies that use it."""

    def __init__(self, points: list[EntryPoint]) -> None:
        self._points: dict[str, dict[str, EntryPoint]] = {}
        for point in points:
            self._points.setdefault(point.name, {})[point.value] = point

    def __getitem__(self, kind: str) -> type[TargetSettings]:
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
        if not (isinstance(loaded, type) and issubclass(loaded, TargetSettings)):
            why = Phrase(
                "the kind {kind!r} names {value}, which is not a nightdesk.targets.Settings class", kind, point.value
            )
            raise ValueError(why)
        return loaded

    def __contains__(self, kind: object) -> bool:
        return kind in self._points

    def __iter__(self) -> Iterator[str]:
        return iter(self._points)

    def __len__(self) -> int:
        return len(self._points)
