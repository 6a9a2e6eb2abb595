"""The bar that shows a model being fetched. It is drawn on standard error, and only if that is a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from activities.models import downloads
from activities.models.downloads import Download
from nightdesk.cli import display


class DownloadBar:
    def __init__(self) -> None:
        self._shown: Download | None = None
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            DownloadColumn(),
            TimeRemainingColumn(),
            console=display.err,
            transient=True,
            redirect_stdout=False,
        )

    def show(self, download: Download | None) -> None:
        """None takes the bar away."""
        if not display.err.is_terminal:
            return
        before, self._shown = self._shown, download
        if download is None:
            if before:
                self._progress.stop()
            return
        if before is None:
            display.note(f"Fetching the model {download.model}. It is kept for later runs.")
            self._progress.start()
        if before is None or before.file != download.file:
            for task in self._progress.task_ids:
                self._progress.remove_task(task)
            self._progress.add_task(display.plain(download.file or "asking the hub").plain, total=None)
        self._progress.update(self._progress.task_ids[0], completed=download.done, total=download.total or None)


@contextmanager
def showing_downloads() -> Iterator[DownloadBar]:
    """Those of this process. The bar can be shown another's too."""
    bar = DownloadBar()
    downloads.watchers.append(bar.show)
    try:
        yield bar
    finally:
        downloads.watchers.remove(bar.show)
        bar.show(None)
