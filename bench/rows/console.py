"""Whether an editor can work while the same `nightdesk up` reads a large edition."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import timedelta
from statistics import quantiles

import httpx

from bench.measuring import Line, compared, timed
from bench.remote import Remote
from bench.rig import NIGHTDESK, require, rigged, until
from bench.sizes import Sizes
from nightdesk.acts.accounts import FIRST_USER
from nightdesk.console.guards import SESSION_COOKIE
from store.access import credentials

_IDLE_VISITS = 20
_SECONDS_BETWEEN_VISITS = 0.25


async def console(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    async with (
        rigged(outlets, with_worker=False) as rig,
        httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as browser,
    ):

        async def answers() -> bool:
            with suppress(httpx.ConnectError):
                return (await browser.get("/sign-in")).is_success
            return False

        rig.workers.append(rig.spawn([*NIGHTDESK, "up", "--console-port", str(port)]))
        await until(answers)
        _, session = await rig.database.write(credentials.issue, "session", FIRST_USER, timedelta(days=1))
        browser.cookies.set(SESSION_COOKIE, session)
        await rig.prepare("reviewed", sizes.few_pages)
        paths = {"queue": "/", "review page": f"/runs/{(await rig.draft('reviewed')).id}/review"}

        async def visit(into: dict[str, list[float]]) -> None:
            for name, path in paths.items():
                seconds, response = await timed(browser.get(path))
                require(response.status_code == 200, f"{path} answered {response.status_code}")
                into.setdefault(name, []).append(seconds)
                await asyncio.sleep(_SECONDS_BETWEEN_VISITS)

        idle: dict[str, list[float]] = {}
        busy: dict[str, list[float]] = {}
        await visit({})
        for _ in range(_IDLE_VISITS):
            await visit(idle)
        await rig.prepare("read", sizes.pages)
        drafting = asyncio.create_task(rig.draft("read"))
        while not drafting.done() or len(busy["queue"]) < 2:
            await visit(busy)
        await rig.check_draft(await drafting, sizes.pages)
    for name in paths:
        work = f"The console's {name} while {sizes.pages:,} pages are read"
        yield compared(work, "The same when idle", busy[name], idle[name], 3)
        yield Line(f"The console's {name} then: nine of ten visits", "", f"{quantiles(busy[name], n=10)[-1]:.3g} s")
