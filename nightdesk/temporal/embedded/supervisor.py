"""Keeps a workspace's server running, on a database that it can use."""

import asyncio
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from briefing.record import Record
from nightdesk.errors import Unreachable
from nightdesk.temporal.embedded import server, state_file

# Another process can take a port between our choosing it and the server's binding it.
_ATTEMPTS = 3
_SECONDS_BETWEEN_CHECKS = 30


class _Schema(Record):
    """What one version of the server puts in a new database. It never migrates one that exists."""

    version: str
    digest: str


class Supervisor:
    running: server.Server

    def __init__(self, program: str, folder: Path, say: Callable[[str], None], *, with_ui: bool) -> None:
        self._program, self._folder, self._say, self._with_ui = program, folder, say, with_ui
        self._file, self._schema_file = folder / state_file.NAME, folder / "temporal.schema.json"
        self._process = ExitStack()
        self._log_checked, self._next_check = 0, 0.0
        self.set_aside: str | None = None
        """What was said, if the last start had to begin a new database."""

    async def start(self, preferred_port: int) -> None:
        self.set_aside = None
        version = await asyncio.to_thread(self._version)
        if self._file.exists() and (fault := await self._fault(version)):
            self._set_aside(fault)
        if self._file.exists():
            try:
                await self._launch(preferred_port)
                return
            except server.Stopped as error:
                await self._try_a_new_file(version)  # If that fails too, the file is not the cause.
                self._set_aside(f"keeps the server from starting ({error.last_words})")
        await self._launch(preferred_port)
        self._remember(version, self._file)

    def stop(self) -> None:
        self._process.close()

    def check_alive(self) -> None:
        self.running.check_alive()

    async def restart_if_needed(self) -> bool:
        """On the same port, so that workers and commands need only wait."""
        old_log = self._folder / "temporal.old.log"
        try:
            self.check_alive()
            if not await self._has_met_damage():
                return False
        except server.Stopped:
            self._say(f"The embedded Temporal server stopped, and is being started again. Its log is now {old_log}")
        port = self.running.port
        self.stop()
        with suppress(FileNotFoundError):
            self.running.log.rename(old_log)
        await self.start(port)
        if self.running.port != port:
            raise Unreachable(f"the embedded Temporal server stopped, and another program has taken its port, {port}")
        return True

    async def _has_met_damage(self) -> bool:
        """A server outlives damage to its database, and only logs it. A sound one logs next to nothing."""
        logged = self.running.log.stat().st_size if self.running.log.exists() else 0
        if logged == self._log_checked or time.monotonic() < self._next_check:
            return False
        self._log_checked, self._next_check = logged, time.monotonic() + _SECONDS_BETWEEN_CHECKS
        with suppress(Unreachable):  # Busy, or a full disk: no new file would help.
            return await asyncio.to_thread(state_file.damage, self._file) is not None
        return False

    async def _launch(self, port: int) -> None:
        for attempts_left in reversed(range(_ATTEMPTS)):
            started = server.started(self._program, self._folder, port, with_ui=self._with_ui)
            self.running = self._process.enter_context(started)
            try:
                await self.running.ready()
            except server.Stopped:
                self.stop()
                if not attempts_left:
                    raise
            else:
                self._log_checked = self.running.log.stat().st_size
                return

    async def _fault(self, version: str) -> str | None:
        try:
            found = await asyncio.to_thread(state_file.checked_schema, self._file)
        except state_file.Damaged as error:
            return f"is damaged ({error})"
        if found != (self._remembered(version) or await self._try_a_new_file(version)):
            return "does not have the tables that this version of the server needs"
        return None

    def _set_aside(self, fault: str) -> None:
        old = state_file.set_aside(self._file)
        self.set_aside = f"{self._file} {fault}, so it was set aside as {old.name}"
        self._say(f"{self.set_aside}. Runs go on from Nightdesk's own database.")

    async def _try_a_new_file(self, version: str) -> str:
        trial = self._folder / "temporal.trial"
        shutil.rmtree(trial, ignore_errors=True)
        trial.mkdir()
        with server.started(self._program, trial) as running:
            await running.ready()
            digest = self._remember(version, trial / state_file.NAME)
        shutil.rmtree(trial, ignore_errors=True)
        return digest

    def _version(self) -> str:
        said = subprocess.run([self._program, "--version"], capture_output=True, stdin=subprocess.DEVNULL)
        return said.stdout.decode(errors="replace").strip()

    def _remember(self, version: str, new_file: Path) -> str:
        schema = _Schema(version=version, digest=state_file.checked_schema(new_file))
        self._schema_file.write_text(schema.model_dump_json())
        return schema.digest

    def _remembered(self, version: str) -> str | None:
        with suppress(OSError, ValueError):
            schema = _Schema.model_validate_json(self._schema_file.read_bytes())
            return schema.digest if schema.version == version else None
        return None
