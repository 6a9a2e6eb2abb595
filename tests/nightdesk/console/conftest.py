import os
import shutil
from contextlib import AsyncExitStack

import pytest
from argon2 import PasswordHasher, profiles
from playwright.async_api import async_playwright

from nightdesk.console import serving_console
from nightdesk.temporal.connection import Connection
from tests.nightdesk.console.visitors import Door
from tests.workflows.conftest import client, model, room  # noqa: F401 - fixtures

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(autouse=True)
def cheap_hashing(monkeypatch):
    """Still Argon2id, without the work that is meant to slow a guesser down."""
    monkeypatch.setattr("nightdesk.acts.accounts._hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture
async def door(workspace, database, policy, temporal, request, warm_pool):
    """A console. It can reach Temporal only in a test that has a `room` or a `connection`, listed before this."""
    working = request.node.funcargs.get("room")
    connection = working and Connection(working.client, temporal.address, "http://127.0.0.1:8233")
    if "connection" in request.fixturenames:
        connection = request.getfixturevalue("connection")
    async with AsyncExitStack() as stack:
        served = await stack.enter_async_context(serving_console(workspace, database, connection, "127.0.0.1", 0))
        yield Door(served, database, stack)


@pytest.fixture
async def browser():
    if not (program := next(filter(None, map(shutil.which, BROWSERS)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"none of {', '.join(BROWSERS)} is on PATH")
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=program, args=OFFLINE) as browser,
    ):
        yield browser
