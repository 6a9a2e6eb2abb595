"""Time, as a trial's workers and commands have it."""

from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from store.delivery import outbox


def short_later_rounds():
    """As many as ever, and each still longer than a pause in the first round. The real ones take seven hours."""
    return patch.object(outbox, "_LATER_ROUNDS", (20,) * len(outbox._LATER_ROUNDS))


class Clock:
    """The machine's, plus the seconds that a file holds."""

    def __init__(self, home):
        self._file = home / "clock"

    def __call__(self):
        return datetime.now(UTC) + timedelta(seconds=float(self._file.read_bytes()))

    def set_ahead(self, seconds):
        (new := self._file.with_suffix(".new")).write_text(str(seconds))
        new.replace(self._file)
