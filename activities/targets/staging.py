"""Replaces a folder's files so that no reader sees half of one, and the next writer can finish after a crash.

Files are written in `.staging/` and then renamed into place. From before the first rename until after the last,
`.staging/<date>.unfinished` says whose files may be missing. Only the holder of the folder's lock may publish.
"""

import datetime
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from activities.targets.site import paths

_UNFINISHED = ".unfinished"
_STAGED = ".tmp"


class Staging:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._area = folder / ".staging"
        self.published = False
        """Whether any file has become visible."""

    def unfinished(self) -> set[datetime.date]:
        try:
            return set(paths.dates_among((path.name for path in self._area.iterdir()), _UNFINISHED))
        except FileNotFoundError:
            return set()

    def publish(self, date: datetime.date, files: Mapping[str, bytes | None]) -> None:
        """Puts `files` in place in their order, and removes those that are None.

        They must complete `date` and every other unfinished date.
        """
        self._area.mkdir(exist_ok=True)
        try:
            # All are staged before any is moved, so that a full disk changes nothing.
            staged = {
                name: None if content is None else self._stage(name, content)
                for name, content in files.items()
                if content is None or self._differs(name, content)
            }
            (self._area / f"{date}{_UNFINISHED}").touch()
            _flush(self._area)
            _flush(self._folder)
            for name, path in staged.items():
                if path:
                    path.replace(self._folder / name)
                else:
                    (self._folder / name).unlink(missing_ok=True)
                self.published = True
            _flush(self._folder)
            self._remove(_UNFINISHED)
        finally:
            self.tidy()

    def tidy(self) -> None:
        """Removes staged files, a dead writer's too. The area stays while it holds the mark of an unfinished date."""
        with suppress(OSError):
            self._remove(_STAGED)
            self._area.rmdir()

    def _differs(self, name: str, content: bytes) -> bool:
        """An unchanged file keeps its modification time, which caches and uploaders go by."""
        path = self._folder / name
        return not path.is_file() or path.read_bytes() != content

    def _stage(self, name: str, content: bytes) -> Path:
        # Not tempfile, whose files a web server under another account cannot read.
        path = self._area / f"{name}{_STAGED}"
        with path.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        return path

    def _remove(self, suffix: str) -> None:
        for path in self._area.glob(f"*{suffix}"):
            path.unlink()


def _flush(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network file systems cannot flush a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
