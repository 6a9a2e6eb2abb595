"""The compose file's Nightdesk services as separate processes, on PostgreSQL. No container is run.

Compose itself reads the file. Each process gets its service's command, environment and health check, and a workspace
with only that service's volumes. Only hosts and ports are changed.
"""

import base64
import json
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import httpx
import pytest
import standardwebhooks
from sqlalchemy import make_url

from nightdesk.temporal.embedded import conda
from nightdesk.temporal.embedded.program import temporal_program
from nightdesk.temporal.embedded.server import PORTS_THAT_BROWSERS_REFUSE, free_ports
from tests.nightdesk.cli.conftest import CHECKOUT
from tests.support.waiting import eventually

SECRET = "whsec_" + base64.b64encode(b"only the publishing worker's").decode()
LASTING = ("drafting", "publishing", "console")
SET_UP = ("temporal-schema", "temporal-namespace")


@pytest.fixture(scope="session")
def compose():
    if installed := shutil.which("docker-compose"):
        return installed
    conda.fetch("docker-compose", prefix := conda.cache_folder() / "docker-compose")
    return prefix / "bin/docker-compose"


@pytest.fixture
def services(compose, tmp_path, hook):
    shutil.copy(CHECKOUT / "docker-compose.yml", tmp_path)
    for folder in ("site", "backups", "secrets"):
        (tmp_path / folder).mkdir()
    (tmp_path / "secrets/publishing.env").write_text(f"HOOK_URL={hook.url}/private\nHOOK_SECRET={SECRET}\n")
    (tmp_path / ".env").write_text("POSTGRES_PASSWORD=chosen\n")
    command = [compose, "--profile", "commands", "config", "--format", "json"]
    config = subprocess.run(command, cwd=tmp_path, env={"HOME": tmp_path}, stdout=subprocess.PIPE, check=True)
    return json.loads(config.stdout)["services"]


class Container:
    """As much of one as a process can be."""

    def __init__(self, service, root, addresses):
        self._service, self.workspace = service, root / "workspace"
        (self.port,) = free_ports(0)
        self._changes = addresses | {"0.0.0.0": "127.0.0.1", "8230": str(self.port), "8231": str(self.port)}
        self.workspace.mkdir(parents=True)
        self.mounted = {root / each["target"][1:]: each["source"] for each in service["volumes"] if "bind" in each}
        self.mounted[self.workspace / ".nightdesk"] = "nowhere"  # It cannot be made, as on a read-only file system.
        for target, source in self.mounted.items():
            target.symlink_to(source)
        given = {name: self._changed(value) for name, value in service["environment"].items()}
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(root / "home/nightdesk")} | given

    def start(self, shell):
        words = map(self._changed, self._service["command"])
        return shell.spawn("starter.py", *words, cwd=self.workspace, env=self.environment)

    def run(self, *words):
        command = [sys.executable, CHECKOUT / "starter.py", *words, "--json"]
        done = subprocess.run(command, cwd=self.workspace, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def is_healthy(self):
        _, *command = map(self._changed, self._service["healthcheck"]["test"])
        return subprocess.run(command, env=self.environment, capture_output=True).returncode == 0

    def _changed(self, text):
        if text in self._changes:
            return self._changes[text]
        return text.replace(":8230", f":{self.port}").replace(":8231", f":{self.port}")


def test_every_lasting_service_is_watched_and_none_is_open_to_the_network(services):
    lasting = {name: service for name, service in services.items() if "profiles" not in service and name not in SET_UP}
    assert lasting.keys() == {"postgres", "temporal", "temporal-ui", "temporal-ui-proxy", *LASTING}
    assert [name for name, service in lasting.items() if not {"healthcheck", "restart"} <= service.keys()] == []
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}


def test_the_namespace_is_made_once_and_before_any_worker_starts(services, temporal, tmp_path):
    service, program, name = services["temporal-namespace"], Path(temporal_program(None, print)), uuid.uuid4().hex
    script = service["command"][0].replace("$$", "$").replace("--namespace default", f"--namespace {name}")
    path = f"{program.parent}:{os.environ['PATH']}"
    environment = {"PATH": path, "HOME": str(tmp_path), "TEMPORAL_ADDRESS": temporal.address}
    for _ in range(2):
        subprocess.run([*service["entrypoint"], script], env=environment, capture_output=True, check=True)

    describe = [program, "operator", "namespace", "describe", "--namespace", name, "--output", "json"]
    described = json.loads(subprocess.check_output(describe, env=environment))
    assert described["config"]["workflowExecutionRetentionTtl"] == f"{7 * 86_400}s"
    for each in LASTING:
        assert services[each]["depends_on"]["temporal-namespace"]["condition"] == "service_completed_successfully"


def test_the_database_has_no_password_that_others_could_know(compose, tmp_path):
    shutil.copy(CHECKOUT / "docker-compose.yml", tmp_path)
    done = subprocess.run([compose, "config"], cwd=tmp_path, env={"HOME": tmp_path}, capture_output=True, text=True)
    assert (done.returncode != 0, "POSTGRES_PASSWORD" in done.stderr) == (True, True)


def test_browsers_reach_temporal_over_http_only_through_the_proxy(services):
    assert "ports" not in services["temporal-ui"]
    for name, setting in {"temporal": "FRONTEND_HTTP_PORT", "temporal-ui": "TEMPORAL_UI_PORT"}.items():
        assert int(services[name]["environment"][setting]) in PORTS_THAT_BROWSERS_REFUSE


def test_only_the_publishing_worker_has_the_targets_secrets_or_can_write_the_site(services, tmp_path):
    assert [name for name, service in services.items() if SECRET in str(service)] == ["publishing"]

    def may_write(folder):
        return {
            name: not volume.get("read_only")
            for name, service in services.items()
            for volume in service.get("volumes", ())
            if (tmp_path / folder).is_relative_to(volume["source"])
        }

    assert may_write("secrets") == {}
    assert may_write("site") == {"publishing": True, "nightdesk": False}  # `reconcile` reads it.


@pytest.mark.thorough
@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_the_services_publish_an_edition_as_separate_processes(
    services, client, workspace, policy, temporal, namespace, hook, edition, tmp_path
):
    del policy.hook["url"]
    policy.set_hook(url_env="HOOK_URL", secret_env="HOOK_SECRET")
    policy.set(schedule="0 6 29 2 *")
    in_compose = services["drafting"]["environment"]["NIGHTDESK_DATABASE_URL"]
    assert make_url(in_compose).host == "postgres"
    addresses = {"temporal:7233": temporal.address, in_compose: workspace.database_url}
    containers = {name: Container(services[name], tmp_path / name, addresses) for name in (*LASTING, "nightdesk")}
    for container in containers.values():
        container.environment["TEMPORAL_NAMESPACE"] = namespace
    commands = containers["nightdesk"]

    processes = {name: containers[name].start(client) for name in LASTING}  # All at once, on an empty database.

    for name in LASTING:
        eventually(containers[name].is_healthy)
    found = commands.run("doctor")
    assert {finding["state"] for finding in found} == {"ok"}
    checked_by = {finding["part"]: (finding["checked_by"] or "").partition("@")[0] for finding in found}
    assert (checked_by["sources"], checked_by["targets"]) == tuple(str(processes[name].pid) for name in LASTING[:2])

    draft = client.json("run", "coast")
    client("users", "add", "editor", "--role", "reviewer")
    httpx.post(
        f"http://127.0.0.1:{containers['console'].port}/api/v1/runs/{edition}/review",
        json={"token": draft["review"]["token"], "action": "approve"},
        headers={"Authorization": f"Bearer {client.json('tokens', 'create', 'editor')['secret']}"},
        trust_env=False,
        timeout=60,
    ).raise_for_status()
    client.until(edition, "COMPLETED")
    (post,) = hook.requests
    assert standardwebhooks.Webhook(SECRET).verify(post.body, dict(post.headers))["type"] == "edition.published"
    page = tmp_path / f"site/coast/{draft['date']}.html"
    assert draft["topics"][0]["title"] in page.read_text()

    processes["drafting"].terminate()
    assert processes["drafting"].wait(60) == 0
    commands.run("withdraw", edition)
    assert ([each["version"] for each in hook.received], hook.received[-1]["topics"]) == ([1, 2], [])
    assert draft["topics"][0]["title"] not in page.read_text()

    for name in LASTING[1:]:
        processes[name].terminate()
    assert [processes[name].wait(60) for name in LASTING[1:]] == [0, 0]
    # Their file systems are read-only but for the volumes.
    assert [path for each in containers.values() for path in {*each.workspace.iterdir()} - {*each.mounted}] == []
    assert [word for word in ("Traceback", SECRET, "/private") if word in client.log.read_text()] == []
