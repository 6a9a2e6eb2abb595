import asyncio
import json
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nightdesk.cli import app
from nightdesk.temporal.connection import connect
from store.schema import open_database
from store.workspace import Workspace
from tests.support.waiting import eventually
from worker import running_worker

CHECKOUT = Path(__file__).parents[3]


class Shell:
    """Runs commands as a person would. Short ones run in this process, which saves a second of imports each."""

    def __init__(self, home):
        self.home, self._processes = home, []

    def __call__(self, *words, status=0):
        result = CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *words, status=0):
        return json.loads(self(*words, "--json", status=status).stdout)

    def until(self, run, *statuses):
        return eventually(lambda: (shown := self.json("show", run))["status"] in statuses and shown)

    def spawn(self, script, *words, **options):
        """`python starter.py ...` or `python worker.py`, with its output in `self.log` unless told otherwise."""
        with self.log.open("ab") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "cwd": self.home} | options
            command = [sys.executable, CHECKOUT / script, *map(str, words)]
            process = subprocess.Popen(command, start_new_session=True, **options)
        self._processes.append(process)
        return process

    def said(self, pattern):
        """The pattern's first group, once a spawned process has printed it."""
        return eventually(lambda: re.search(pattern, self.log.read_text()))[1]

    @property
    def log(self):
        return self.home / "processes.log"

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.kill(process.pid, signal.SIGKILL)
            process.wait()


@pytest.fixture
def shell(tmp_path, monkeypatch, temporal_cli, warm_pool):
    """In an empty workspace on SQLite, with no server address."""
    monkeypatch.setenv("NIGHTDESK_HOME", str(tmp_path))
    monkeypatch.setenv("NIGHTDESK_TEMPORAL_CLI", temporal_cli)
    shell = Shell(tmp_path)
    yield shell
    shell.close()


@pytest.fixture
def embedded(shell, workspace, policy, monkeypatch):
    """With a domain, on each database in turn."""
    monkeypatch.setenv("NIGHTDESK_DATABASE_URL", workspace.database_url or "")
    return shell


@pytest.fixture
def client(embedded, temporal, namespace, monkeypatch):
    """As `embedded`, but commands are only clients of a server, which has no worker yet."""
    monkeypatch.setenv("TEMPORAL_ADDRESS", temporal.address)
    monkeypatch.setenv("TEMPORAL_NAMESPACE", namespace)
    return embedded


@pytest.fixture
def served(client):
    """As `client`, with a worker in a thread, which spares a test the seconds that a process takes to start."""
    stop = threading.Event()

    async def work():
        with closing(open_database(workspace := Workspace())) as database:
            async with connect(workspace, print) as temporal, running_worker(temporal.client, workspace, database):
                await asyncio.to_thread(stop.wait)

    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(asyncio.run, work())
        yield client
        stop.set()
        working.result()


@pytest.fixture
def edition(today):
    return f"coast-{today}"
