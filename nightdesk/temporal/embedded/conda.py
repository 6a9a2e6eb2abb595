"""Fetches a program from conda-forge into the user's cache, once."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

_PATIENCE_SECONDS = 600


class NotFetched(Exception):
    pass


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nightdesk"


def fetched(prefix: Path) -> bool:
    return (prefix / ".complete").exists()


def fetch(spec: str, prefix: Path) -> None:
    """Installs `spec` under `prefix`, unless an earlier call finished doing so."""
    if fetched(prefix):
        return
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if not fetched(prefix):
                shutil.rmtree(prefix, ignore_errors=True)
                command = [sys.executable, "-P", __file__, spec, str(prefix)]
                subprocess.run(command, capture_output=True, text=True, check=True, timeout=_PATIENCE_SECONDS)
                (prefix / ".complete").touch()
    except subprocess.CalledProcessError as error:
        raise NotFetched(error.stderr.strip() or f"exit status {error.returncode}") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise NotFetched(str(error)) from None


async def _install(spec: str, prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = prefix.with_name(f"{prefix.name}.downloads")
    try:
        gateway = Gateway(cache_dir=downloads)
        records = await solve(["conda-forge"], [spec], gateway=gateway, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, cache_dir=downloads, show_progress=False)
    finally:
        shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    import asyncio

    # A process of its own that skips the interpreter's shutdown, during which py-rattler now and then crashes.
    try:
        asyncio.run(_install(sys.argv[1], Path(sys.argv[2])))
    except Exception as error:
        print(" ".join(str(error).split()), file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
