"""The last release, which `make bench` installs beside the working tree, on a Temporal server of its own."""

import asyncio
import shutil
import sqlite3
import subprocess
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from bench.remote import Remote
from bench.rig import DAY, Rig, require, rigged, until
from briefing.run.status import RunStatus
from store.workspace import Workspace

COMMIT = "72d5a56"
_NIGHTDESK = str(Path(__file__).parents[1] / ".venv/release/env/bin/nightdesk")


class Release:
    def __init__(self, rig: Rig) -> None:
        self._rig, self._workspace = rig, Workspace(home=rig.workspace.home / "release", database_url=None)
        self._workspace.home.mkdir()
        rig.spawn([_NIGHTDESK, "worker"], self._workspace.home)

    async def draft(self, policy_file: Path) -> float:
        """The seconds to the review, from when the command that starts the run has ended."""
        domain = policy_file.parent.name
        shutil.copytree(policy_file.parent, self._workspace.policy_file(domain).parent)
        command = (_NIGHTDESK, "run", domain, "--date", DAY.isoformat(), "--no-wait")
        environment = self._rig.environment(self._workspace.home)
        await until(self._rig.connection.has_worker)
        await asyncio.to_thread(subprocess.run, command, env=environment, check=True, capture_output=True)
        started = time.perf_counter()
        with closing(sqlite3.connect(self._workspace.sqlite_file)) as database:

            def status() -> RunStatus:
                return RunStatus(database.execute("SELECT status FROM runs WHERE domain = ?", [domain]).fetchone()[0])

            async def rests() -> bool:
                return status().at_rest

            await until(rests)
            require(status() is RunStatus.WAITING_FOR_HUMAN, f"the release's run is {status()}")
        return time.perf_counter() - started


@asynccontextmanager
async def released(outlets: Remote) -> AsyncIterator[Release]:
    async with rigged(outlets, with_worker=False) as rig:
        release = Release(rig)
        await rig.prepare("release-warm-up", 20)
        await release.draft(rig.workspace.policy_file("release-warm-up"))
        yield release
