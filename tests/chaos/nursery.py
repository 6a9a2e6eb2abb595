"""A process that imports what workers need, and then forks them. Imports were most of what a kill cost the run."""

import asyncio
import json
import os
import pkgutil
import re
import runpy
import signal
import socket
import sys
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path

import wordfreq

from briefing.editorial.text import is_another_language

CHECKOUT = Path(__file__).parent.parent.parent
_NOT_INHERITED = re.compile(r"TEMPORAL_.*|NIGHTDESK_.*|OTEL_.*|.*_proxy", re.IGNORECASE)
_MODULES = "worker", "nightdesk.cli.commands.up", "tests.chaos.product.script"
_PACKAGES = "activities.edition.nodes", "activities.targets"


@asynccontextmanager
async def nursery():
    """Gives a function that runs a module as `python -m` would. It returns the id, output and input of the process."""

    async def fork(module, settings, log):
        near, far = socket.socketpair()
        with far:
            socket.send_fds(ours, [json.dumps([module, settings]).encode()], [far.fileno(), far.fileno(), log.fileno()])
        reader, writer = await asyncio.open_connection(sock=near)
        return int(await reader.readline()), reader, writer

    ours, its = socket.socketpair(type=socket.SOCK_SEQPACKET)
    environment = {name: value for name, value in os.environ.items() if not _NOT_INHERITED.fullmatch(name)}
    with its:
        command = sys.executable, "-m", __name__
        process = await asyncio.create_subprocess_exec(
            *command, stdin=its, cwd=CHECKOUT, env=environment, process_group=0
        )
    try:
        yield fork
    finally:
        ours.close()
        await process.wait()


def _serve():
    """Returns only in a child, with the module that it is to run."""
    requests, children = socket.socket(fileno=os.dup(0)), []
    while True:
        request, files, *_ = socket.recv_fds(requests, 2**16, 3)
        if not request:  # The driver has finished, or died.
            break
        if not (child := os.fork()):
            requests.close()
            for number, file in enumerate(files):
                os.dup2(file, number)
        for file in files:
            os.close(file)
        if not child:
            module, settings = json.loads(request)
            os.environ.update(settings)
            print(os.getpid(), flush=True)
            return module
        children.append(child)
    # None is reaped before now, so no id that the driver signals can have passed to another process.
    for child in children:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    sys.exit()


if __name__ == "__main__":
    found = (each.name for name in _PACKAGES for each in pkgutil.iter_modules(import_module(name).__path__, f"{name}."))
    for name in (*_MODULES, *found):
        import_module(name)
    # These load their data when they are first asked.
    wordfreq.get_frequency_dict("en", "small")
    is_another_language("The tide turned in the harbour on Tuesday, and the boats went out.", "en")
    runpy.run_module(_serve(), run_name="__main__")
