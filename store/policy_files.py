"""Writes a policy file whole or not at all, since a run may read it at any moment."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from briefing.policy.file import MAX_POLICY_BYTES


def read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_POLICY_BYTES + 1)


def is_writable(path: Path) -> bool:
    """Or, if there is no such file, whether it can be made. Root too heeds a mode that says no."""
    real = path.resolve()
    needed = [real, real.parent] if real.exists() else [next(filter(Path.exists, real.parents))]
    return all(os.access(each, os.W_OK) and each.stat().st_mode & 0o222 for each in needed)


def create(path: Path, data: bytes) -> None:
    """Raises FileExistsError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _beside(path, data, 0o666) as new:
        try:
            os.link(new, path)
        except OSError:  # Some file systems have no hard links.
            if os.path.lexists(path):
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path)) from None
            new.rename(path)


def replace(path: Path, old: bytes, data: bytes) -> bool:
    """False if it no longer has `old`. A symbolic link stays one, and the file keeps its mode and its group."""
    real = path.resolve()
    was = real.stat()
    with _beside(real, data, 0o600) as new:
        if new.stat().st_gid != was.st_gid:
            os.chown(new, -1, was.st_gid)  # If it fails, a worker might no longer be able to read the file.
        with suppress(PermissionError):
            os.chown(new, was.st_uid, -1)
        new.chmod(stat.S_IMODE(was.st_mode))
        if read(real) != old:
            return False
        new.replace(real)
    return True


@contextmanager
def _beside(path: Path, data: bytes, mode: int) -> Iterator[Path]:
    new = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with os.fdopen(os.open(new, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield new
    finally:
        new.unlink(missing_ok=True)
