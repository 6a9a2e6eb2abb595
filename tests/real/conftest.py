"""Tests against the real WordPress and Ghost, which `make test-real` installs. Each test module has a `blog`."""

import socket

import pytest

from nightdesk.targets.conformance import Receiver
from tests.real.proxy import Proxy
from tests.workflows.conftest import client, room  # noqa: F401


@pytest.fixture
def proxy(blog):
    with Proxy(blog) as proxy:
        yield proxy


@pytest.fixture
def receiver(blog, proxy):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield Receiver(
            settings=blog.settings | {"url": proxy.url},
            unreachable={"url": f"http://127.0.0.1:{closed.getsockname()[1]}"},
            read=blog.public,
            interprets={"html": blog.public},
            lose_replies=proxy.lose_replies,
            secrets=blog.secrets,
        )
