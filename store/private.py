"""Files and folders that are for their owner alone. The umask is left as it is, since a site has to be readable."""

import stat
from contextlib import suppress
from pathlib import Path


def folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    restrict(path)
    return path


def file(path: Path) -> Path:
    """One that exists is left alone: even to open and close it would drop the locks that SQLite has on it."""
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    return path


def restrict(path: Path) -> None:
    """It may be missing, another account's or mounted read-only, as in a service that has no use for it."""
    with suppress(OSError):
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & ~0o077)
