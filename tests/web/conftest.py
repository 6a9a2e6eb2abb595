import pytest

from tests.support.server import Server


@pytest.fixture
def site():
    with Server() as server:
        yield server
