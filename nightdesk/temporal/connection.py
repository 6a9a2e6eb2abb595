"""Gets a command a Temporal server: the one in the settings, the one another command runs, or one of its own."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock, Timeout
from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, DescribeTaskQueueRequest, UpdateNamespaceRequest
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError, RPCStatusCode

from activities.telemetry.propagation import tracing_interceptors
from briefing.failure import BadInput
from briefing.messages import TASK_QUEUE
from briefing.record import Record
from nightdesk.errors import Unreachable
from nightdesk.temporal import schedules
from nightdesk.temporal.embedded.program import temporal_program
from nightdesk.temporal.embedded.supervisor import Supervisor
from nightdesk.temporal.sdk_runtime import sdk_runtime
from store.workspace import Workspace

Ports = tuple[int, int]
"""Those preferred for the server and for its UI. A command that names none has no UI."""

USUAL_PORTS = (7233, 8233)
_CONNECT_SECONDS = 15
_RETENTION = timedelta(days=7)
# A worker polls again at least once a minute, and the server remembers a dead one for five.
_POLL_GAP = timedelta(seconds=75)
# The SDK gives the reason for a failed connection only as the text of its Rust error.
_CAUSES = {
    "ConnectionRefused": "connection refused",
    "dns error": "its name could not be resolved",
    "code: (Unauthenticated|PermissionDenied)": "it refused this client. Check TEMPORAL_API_KEY, or the certificate",
    "UnknownIssuer": "its certificate is from an unknown authority: set TEMPORAL_TLS_SERVER_CA_CERT_PATH",
    "NotValidForName": "its certificate is for another name: set TEMPORAL_TLS_SERVER_NAME",
    r"InvalidCertificate\(Expired": "its certificate has expired",
    "InvalidContentType": "it does not speak TLS, which an API key turns on unless TEMPORAL_TLS=false",
    "`get_system_info` call error.*Transport": (
        "it closed the connection. It may want TEMPORAL_TLS=true, "
        "or a certificate in TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH"
    ),
}


class _Notice(Record):
    """What the command that runs the embedded server tells the others."""

    address: str
    ui: str | None
    lasting: bool


@dataclass(frozen=True)
class Connection:
    client: Client
    address: str
    ui: str | None = None
    own_server: Supervisor | None = None
    """Set when this command runs the server, and so has to bring its own worker."""
    host_left: Callable[[], bool] = lambda: False
    """Whether the command whose server this one borrowed has ended."""

    async def has_worker(self, task_queue: str = TASK_QUEUE) -> bool:
        described = await self.client.workflow_service.describe_task_queue(
            DescribeTaskQueueRequest(
                namespace=self.client.namespace,
                task_queue=TaskQueue(name=task_queue),
                task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
            )
        )
        recently = datetime.now(UTC) - _POLL_GAP
        return any(poller.last_access_time.ToDatetime(UTC) > recently for poller in described.pollers)


def is_external() -> bool:
    return any(os.environ.get(name) for name in ("TEMPORAL_ADDRESS", "TEMPORAL_PROFILE", "TEMPORAL_CONFIG_FILE"))


def is_running(workspace: Workspace) -> bool:
    """Whether there is a server to talk to without starting one."""
    return is_external() or is_held(workspace)


def is_held(workspace: Workspace) -> bool:
    """Whether some command is running the workspace's embedded server."""
    with _server_lock(workspace) as free:
        return not free


@asynccontextmanager
async def connect(
    workspace: Workspace, say: Callable[[str], None], *, lasting: bool = False, ports: Ports | None = None
) -> AsyncIterator[Connection]:
    """A `lasting` command never borrows the server of one that is about to end."""
    try:
        if is_external():
            yield await _external()
        else:
            async with embedded(workspace, say, lasting=lasting, ports=ports) as connection:
                yield connection
    except RPCError as error:
        raise Unreachable(f"Temporal did not take the request: {error.message}") from error


@asynccontextmanager
async def embedded(
    workspace: Workspace, say: Callable[[str], None], *, lasting: bool = False, ports: Ports | None = None
) -> AsyncIterator[Connection]:
    notice_file = workspace.state / "temporal.json"
    for tries in range(1, 1200):
        with _server_lock(workspace) as ours:
            if ours:
                notice_file.unlink(missing_ok=True)
                async with _own(workspace, say, ports) as connection:
                    notice = _Notice(address=connection.address, ui=connection.ui, lasting=lasting)
                    notice_file.write_text(notice.model_dump_json())
                    try:
                        yield connection
                    finally:
                        notice_file.unlink(missing_ok=True)
                return
        if borrowed := await _borrow(workspace, only_lasting=lasting):
            yield borrowed
            return
        if tries == 20:
            say("Waiting for the embedded server, which another command in this workspace has")
        await asyncio.sleep(0.25)
    raise Unreachable(f"another command has held the embedded server in {workspace.state} for five minutes")


@contextmanager
def _server_lock(workspace: Workspace) -> Iterator[bool]:
    lock = FileLock(workspace.private_state() / "temporal.lock", blocking=False)
    with suppress(Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()


@asynccontextmanager
async def _own(workspace: Workspace, say: Callable[[str], None], ports: Ports | None) -> AsyncIterator[Connection]:
    program = temporal_program(workspace.temporal_cli, say)
    supervisor = Supervisor(program, workspace.state, say, with_ui=ports is not None)
    async with AsyncExitStack() as parts:
        parts.callback(supervisor.stop)
        await supervisor.start(ports[0] if ports else 0)
        client, ui = await _client(target_host=supervisor.running.address), None
        await prepare(client, supervisor, workspace)
        if ports:
            from nightdesk.temporal.embedded.ui import serving_ui  # Slow to import, and a passing command has no UI.

            name = urlsplit(workspace.temporal_ui_url or "").hostname
            serving = serving_ui(ports[1], lambda: supervisor.running.ui_port, [name] if name else [])
            ui = await parts.enter_async_context(serving)
        yield Connection(client, supervisor.running.address, ui, own_server=supervisor)


async def prepare(client: Client, supervisor: Supervisor, workspace: Workspace) -> None:
    """After each start of the embedded server, whose database may be a new one."""
    # The development server's own default forgets a closed workflow after a day.
    config = NamespaceConfig()
    config.workflow_execution_retention_ttl.FromTimedelta(_RETENTION)
    await client.workflow_service.update_namespace(
        UpdateNamespaceRequest(namespace=client.namespace, config=config), retry=True
    )
    await schedules.put_back_pauses(client, workspace)
    if supervisor.set_aside:
        await schedules.sync(client, workspace, datetime.now(UTC).date())


async def _borrow(workspace: Workspace, *, only_lasting: bool) -> Connection | None:
    def notice() -> _Notice | None:
        with suppress(OSError, ValueError):  # Not written yet, half written, or gone.
            return _Notice.model_validate_json((workspace.state / "temporal.json").read_bytes())
        return None

    seen = notice()
    if seen is None or (only_lasting and not seen.lasting):
        return None
    try:
        client = await _client(target_host=seen.address)
    except (Unreachable, RPCError):
        return None
    return Connection(client, seen.address, seen.ui, host_left=lambda: notice() != seen or not is_held(workspace))


async def _external() -> Connection:
    # A blank line in a file of settings is no setting, and a key that was read from a file may end in a newline.
    given = {name: value.strip() for name, value in os.environ.items() if value.strip()}
    try:
        settings = ClientConfig.load_client_connect_config(override_env_vars=given)
    except (RuntimeError, OSError) as error:
        raise BadInput(f"the TEMPORAL_* settings cannot be used: {error}") from None
    if not settings.get("target_host"):
        raise BadInput("the Temporal profile has no address: give it one, or set TEMPORAL_ADDRESS")
    key = settings.get("api_key", "")
    if not (key.isascii() and key.isprintable()):  # The SDK would go on without it.
        raise BadInput("TEMPORAL_API_KEY should be one line of ASCII")
    return Connection(await _client(**settings), settings["target_host"])


async def _client(**settings: Any) -> Client:
    address = settings["target_host"]
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            client = await Client.connect(
                **settings,
                data_converter=pydantic_data_converter,
                runtime=sdk_runtime(),
                interceptors=tracing_interceptors(),
            )
            request = DescribeNamespaceRequest(namespace=client.namespace)
            await client.workflow_service.describe_namespace(request, retry=True)
    except TimeoutError:
        raise Unreachable(f"Temporal at {address} did not answer in {_CONNECT_SECONDS} s") from None
    except RPCError as error:
        missing = error.status is RPCStatusCode.NOT_FOUND
        advice = " Create it, or check TEMPORAL_NAMESPACE." if missing else ""
        raise Unreachable(f"Temporal at {address} said: {error.message}{advice}") from None
    except (RuntimeError, ValueError) as error:
        known = (words for pattern, words in _CAUSES.items() if re.search(pattern, str(error)))
        cause = next(known, str(error)[:300])
        raise Unreachable(f"cannot reach Temporal at {address}: {cause}") from None
    return client
