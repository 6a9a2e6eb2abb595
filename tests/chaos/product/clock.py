"""The clock that a trial's workers and commands share: the machine's, plus the seconds that a file holds."""

from datetime import UTC, datetime, timedelta


class Clock:
    def __init__(self, home):
        self._file = home / "clock"

    def __call__(self):
        return datetime.now(UTC) + timedelta(seconds=float(self._file.read_bytes()))

    def set_ahead(self, seconds):
        (new := self._file.with_suffix(".new")).write_text(str(seconds))
        new.replace(self._file)
