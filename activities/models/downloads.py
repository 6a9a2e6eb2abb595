"""What this process is fetching from the model hub, for whoever wants to show it."""

from collections.abc import Callable

from briefing.record import Record


class Download(Record):
    model: str
    file: str = ""
    done: int = 0
    total: int = 0
    """In bytes, as `done` is. It is 0 until the hub has said."""


Watcher = Callable[[Download | None], None]

watchers: list[Watcher] = []
"""Each is called, from another thread, as a download goes on, and with None when it is over."""
_current: Download | None = None


def current() -> Download | None:
    return _current


def announce(download: Download | None) -> None:
    global _current
    _current = download
    for watcher in list(watchers):
        watcher(download)
