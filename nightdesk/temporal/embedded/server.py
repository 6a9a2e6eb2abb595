"""Starts and stops Temporal's development server."""

import asyncio
import os
import random
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from temporalio.service import ConnectConfig, RPCError, ServiceClient

from nightdesk.errors import Unreachable
from nightdesk.temporal.embedded import state_file, tether
from nightdesk.temporal.sdk_runtime import sdk_runtime

HOST = "127.0.0.1"
_START_SECONDS = 60
_DYNAMIC_CONFIG = (
    "frontend.enableServerVersionCheck=false",
    # The default makes each activity of a sequence wait its turn for tens of milliseconds.
    "history.transferProcessorMaxPollRPS=1000",
    # A worker with a free slot takes the activity that its workflow asks for, with no trip through the task queue.
    "system.enableActivityEagerExecution=true",
    # Its HTTP API cannot be turned off, and takes any web page's POST. No request has this host.
    'frontend.httpAllowedHosts=["nobody.invalid"]',
)
# Only for a server that starts empty: tasks that were stored in the other partitions would never be read.
_ONE_PARTITION = ("matching.numTaskqueueReadPartitions=1", "matching.numTaskqueueWritePartitions=1")
# From the Fetch standard's "bad ports", to which no browser connects. The UI and the metrics check no `Host`.
PORTS_THAT_BROWSERS_REFUSE = (1719, 1720, 1723, 3659, 4045, 6566, 6665, 6666, 6667, 6668, 6669, 6697, 10080)


class Stopped(Unreachable):
    def __init__(self, log: Path) -> None:
        lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
        self.last_words = " ".join(lines[-1:])[:500]
        super().__init__(f"the embedded Temporal server stopped: {self.last_words} (the rest is in {log})")


@dataclass(frozen=True)
class Server:
    port: int
    ui_port: int | None
    log: Path
    process: subprocess.Popen[bytes]

    @property
    def address(self) -> str:
        return f"{HOST}:{self.port}"

    def check_alive(self) -> None:
        if self.process.poll() is not None:
            raise Stopped(self.log)

    async def ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            self.check_alive()
            if await self._is_healthy():
                return
            await asyncio.sleep(0.05)
        raise Unreachable(f"the embedded Temporal server did not start in {_START_SECONDS} s: see {self.log}")

    async def _is_healthy(self) -> bool:
        """The port opens well before the server can answer."""
        with socket.socket() as probe:
            if probe.connect_ex((HOST, self.port)) != 0:
                return False
        with suppress(RuntimeError, RPCError):
            client = await ServiceClient.connect(ConnectConfig(self.address, runtime=sdk_runtime()))
            return await client.check_health()
        return False


def free_ports(*preferred: int) -> list[int]:
    """Each preferred port if it is free, and otherwise any that is."""
    with ExitStack() as held:
        ports = []
        for port in preferred:
            probe = held.enter_context(socket.socket())
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((HOST, port))
            except OSError:
                probe.bind((HOST, 0))
            probe.listen()
            ports.append(probe.getsockname()[1])
            _set_aside(probe)
        return ports


def _set_aside(listener: socket.socket) -> None:
    """Leaves the port in TIME_WAIT. For a minute, then, only who asks for it by number gets it.

    Otherwise the server, which takes any free ports for its own services, can take this one before it binds it.
    """
    with socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()


def _ports_for_ui_and_metrics() -> list[int]:
    """Both, or none."""
    free = []
    for port in PORTS_THAT_BROWSERS_REFUSE:
        with suppress(OSError), socket.create_server((HOST, port)):
            free.append(port)
    return random.sample(free, 2) if len(free) >= 2 else []


@contextmanager
def started(
    program: str, folder: Path, preferred_port: int = 0, *, in_memory: bool = False, with_ui: bool = False
) -> Iterator[Server]:
    """A server whose log is kept in `folder`, and its state too unless that is `in_memory`."""
    on_disk = ("--db-filename", str(folder / state_file.NAME), "--sqlite-pragma", "journal_mode=WAL")
    settings = _DYNAMIC_CONFIG + (_ONE_PARTITION if in_memory else ())
    (port,) = free_ports(preferred_port)
    ui_port, metrics_port = (with_ui and _ports_for_ui_and_metrics()) or (None, None)
    log = folder / "temporal.log"
    command = [
        *(program, "server", "start-dev", "--ip", HOST, "--port", str(port)),
        *(("--ui-port", str(ui_port), "--metrics-port", str(metrics_port)) if ui_port else ("--headless",)),
        *(() if in_memory else on_disk),
        *(word for setting in settings for word in ("--dynamic-config-value", setting)),
    ]
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [sys.executable, "-I", "-S", tether.__file__, *command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env={name: value for name, value in os.environ.items() if not name.startswith("TEMPORAL_")},
            start_new_session=True,  # Ctrl-C has to stop the worker before the server.
        ) as process,
    ):
        try:
            yield Server(port, ui_port, log, process)
        finally:
            if (process.returncode or 0) < 0:  # The tether itself was killed, and has left the server running.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
