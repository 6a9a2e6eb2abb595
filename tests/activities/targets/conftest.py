import os
import socket

import pytest

from activities.targets import open_target
from store.workspace import Workspace
from tests.activities.targets.desk import Desk
from tests.activities.targets.mailroom import Mailroom
from tests.activities.targets.remote import Remote


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Chat plugins know their services' real hosts. None of them may be so much as looked up."""
    resolve, strays = socket.getaddrinfo, []

    def guarded(host, *arguments, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            strays.append(host)
            raise socket.gaierror("only loopback is allowed in these tests")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    yield
    assert strays == []


@pytest.fixture
def port():
    """A port of our own, which refuses connections until the test listens on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


@pytest.fixture
def opened(tmp_path):
    return lambda **settings: open_target({"id": "tested", **settings}, Workspace(home=tmp_path), "harbour")


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture
def remote(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return Remote(tmp_path / "remote.git")


@pytest.fixture
def mailroom(tmp_path, monkeypatch):
    with Mailroom(tmp_path / "authority.pem") as mailroom:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        yield mailroom
