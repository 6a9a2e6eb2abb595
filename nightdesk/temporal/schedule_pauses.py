"""Keeps a copy of which domains' schedules are paused, since only the embedded server's database says so."""

import asyncio
from contextlib import suppress
from pathlib import Path

from temporalio.client import Client
from temporalio.service import RPCError

from briefing.ids import is_domain
from nightdesk.temporal import schedules
from store.workspace import Workspace

_PATIENCE_SECONDS = 5


async def note(client: Client, workspace: Workspace) -> None:
    """If the server or the disk fails, the last copy stands."""
    with suppress(RPCError, TimeoutError, OSError):
        noted = _noted(workspace)
        paused = await asyncio.wait_for(schedules.paused_domains(client, noted), _PATIENCE_SECONDS)
        if paused != noted:
            new = _file(workspace).with_suffix(".new")
            new.write_text("".join(f"{domain}\n" for domain in sorted(paused)))
            new.replace(_file(workspace))


async def put_back(client: Client, workspace: Workspace) -> None:
    for domain in _noted(workspace):
        await schedules.pause_if_missing(client, domain)


def _noted(workspace: Workspace) -> set[str]:
    file = _file(workspace)
    return set(filter(is_domain, file.read_text(errors="replace").split())) if file.exists() else set()


def _file(workspace: Workspace) -> Path:
    return workspace.state / "temporal.paused"
