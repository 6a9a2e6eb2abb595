import os

import pytest

from tests.support.server import Server


@pytest.fixture(autouse=True)
def no_proxy_of_the_developer(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def site():
    with Server() as server:
        yield server
