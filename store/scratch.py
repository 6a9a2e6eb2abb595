"""A private folder for work in progress, which goes however this process ends."""

import secrets
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from store import private

_PREFIX = ".nightdesk-partial-"
# It waits for its input to close, which even kill -9 of this process does.
_CLEANER = ("/bin/sh", "-c", 'trap "" HUP INT TERM; read -r _; command -p rm -rf -- "$0"')


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    _remove_abandoned(parent)
    folder = parent / f"{_PREFIX}{secrets.token_hex(8)}"
    with (
        subprocess.Popen([*_CLEANER, folder], stdin=subprocess.PIPE, start_new_session=True),
        _in_use(private.folder(folder)),
    ):
        yield folder


def _remove_abandoned(parent: Path) -> None:
    """Those whose cleaner died with its process, as in a power cut."""
    for folder in parent.glob(f"{_PREFIX}*"):
        # It may be in use, or another account's.
        with suppress(OSError), _in_use(folder):
            shutil.rmtree(folder)


def _in_use(folder: Path) -> FileLock:
    return FileLock(folder / "lock", blocking=False)
