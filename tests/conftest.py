"""Real parts for every test: a Temporal server, and each of the two databases in turn."""

import asyncio
import gc
import os
import shutil
import uuid
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest
from temporalio.client import Client
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner

from nightdesk.temporal.embedded import server
from nightdesk.temporal.embedded.program import temporal_program
from store.schema import open_database
from store.workspace import Workspace
from tests.support.hub import Hub, save_bert
from tests.support.postgres import empty_database, postgres_server
from tests.support.shared_pool import shared_pool
from tests.support.sharing_out import second_databases
from tests.support.world import Hook, Outlet, PolicyFile

OWN_SETTINGS = {
    f"NIGHTDESK_{name}" for name in ("HOME", "DATABASE_URL", "CONSOLE_URL", "TEMPORAL_UI_URL", "LOG_FORMAT")
} | {"NIGHTDESK_NEW_DOMAINS_ALLOW_PRIVATE_HOSTS"}


def pytest_addoption(parser):
    parser.addoption("--record-histories", action="store_true", help="add missing files to tests/histories")
    parser.addoption("--thorough", action="store_true", help="add the tests that are marked thorough")
    parser.addoption("--both-databases", action="store_true", help="also for the tests that run whole workflows")


def pytest_xdist_auto_num_workers():
    """More than there are cores, since a test that runs workflows spends part of its time waiting for them."""
    return 2 * (os.cpu_count() or 1)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    left_out = set() if config.getoption("--both-databases") else set(second_databases(items))
    # Whoever names a file, a folder or a test wants all of it.
    if config.args_source is not config.ArgsSource.ARGS and not config.getoption("--thorough"):
        left_out |= {item for item in items if item.get_closest_marker("thorough")}
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


def pytest_collection_finish():
    """The collector would otherwise walk every imported module, again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


class Clock:
    """The real time, plus however far a test has moved it."""

    def __init__(self):
        self.offset = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self.offset

    def advance(self, **amount):
        self.offset += timedelta(**amount)

    def set(self, time):
        self.offset = time - datetime.now(UTC)


@pytest.fixture(autouse=True)
def no_settings_of_the_developer(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("TEMPORAL_", "OTEL_")) or name in OWN_SETTINGS:
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as url:
        yield url


@pytest.fixture(scope="session")
def migrated_postgres(postgres):
    """Copying a database takes a fraction of the time of migrating one."""
    with empty_database(postgres) as url:
        open_database(Workspace(database_url=url)).close()
        yield url


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    workspace = Workspace(home=tmp_path_factory.mktemp("migrated"), database_url=None)
    open_database(workspace).close()
    return workspace.sqlite_file


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """None stands for the workspace's own SQLite file."""
    if request.param == "sqlite":
        yield None
    else:
        like = request.getfixturevalue("migrated_postgres") if "database" in request.fixturenames else None
        with empty_database(request.getfixturevalue("postgres"), like) as url:
            yield url


@pytest.fixture
def workspace(tmp_path, database_url):
    return Workspace(home=tmp_path, database_url=database_url)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def database(workspace, clock, migrated_sqlite):
    if workspace.database_url is None and not workspace.sqlite_file.exists():
        workspace.sqlite_file.parent.mkdir(exist_ok=True)
        shutil.copy(migrated_sqlite, workspace.sqlite_file)
    database = open_database(workspace, clock)
    yield database
    database.close()


@pytest.fixture(scope="session")
def temporal_cli():
    return temporal_program(Workspace().temporal_cli, print)


@pytest.fixture(scope="session")
def workflows_checked_once():
    """A worker imports each workflow into a trial sandbox as it starts. Hundreds of workers would find the same."""
    check, passed = SandboxedWorkflowRunner.prepare_workflow, set()

    def check_once(runner, definition):
        if (key := (definition.cls, frozenset(runner.restrictions.passthrough_modules))) not in passed:
            check(runner, definition)
            passed.add(key)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SandboxedWorkflowRunner, "prepare_workflow", check_once)
        yield


@pytest.fixture(scope="session")
def temporal(temporal_cli, tmp_path_factory, workflows_checked_once):
    with server.started(temporal_cli, tmp_path_factory.mktemp("temporal"), in_memory=True) as running:
        asyncio.run(running.ready())
        yield running


@pytest.fixture
def namespace(temporal):
    """One for each test, because a worker and its sweeper act on everything in theirs."""
    request = RegisterNamespaceRequest(namespace=uuid.uuid4().hex)
    request.workflow_execution_retention_period.FromTimedelta(timedelta(days=1))

    async def register():
        client = await Client.connect(temporal.address)
        await client.workflow_service.register_namespace(request, retry=True)

    asyncio.run(register())
    return request.namespace


@pytest.fixture(scope="session")
def shared_children():
    with shared_pool() as pool:
        yield pool


@pytest.fixture
def warm_pool(shared_children, monkeypatch):
    shared_children.serve_every_pool(monkeypatch)


@pytest.fixture
def today():
    return datetime.now(UTC).date()


@pytest.fixture
def outlets(today):
    with ExitStack() as servers:
        started = [servers.enter_context(Outlet(index)) for index in range(3)]
        for outlet in started:
            outlet.publish(today)
        yield started


@pytest.fixture
def hook():
    with Hook() as hook:
        yield hook


@pytest.fixture
def policy(workspace, outlets, hook):
    return PolicyFile(workspace, "coast", outlets, hook)


@pytest.fixture
def hub(tmp_path_factory, monkeypatch):
    """The model hub of this process and of those that it starts, with an empty cache."""
    home = tmp_path_factory.mktemp("hub")
    with Hub(save_bert(home / "served")) as hub:
        hub.cache = home / "hub"
        # First, since the client reads its settings as it is imported, and would keep the test's.
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(hub.cache))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT", 0)
        monkeypatch.setattr("activities.models.hub._failures", {})
        for name in [name for name in os.environ if name.startswith("HF_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(home))
        yield hub
