"""The outside world of a released workspace. It is reached by name, so that no port is stored."""

import os
import socket
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, time

import pytest

from nightdesk.demo.outlets import bundled_outlets
from tests.support.server import Reply, Server
from tests.support.world import Hook

POLICY = """\
name: Coast Daily
about: Tidal, wind and solar power, batteries and the electricity grid
topics: 2
allow_private_hosts: true
sources:
  - http://rss.example/feed
  - http://atom.example/feed
  - http://json.example/feed
targets:
  - {id: site, kind: folder, path: site}
  - {id: hook, kind: webhook, url_env: COAST_HOOK}
"""


class Proxy(Server):
    """Answers for the three outlets itself, and forwards nothing."""

    def publish(self, day, *words):
        """The demo's stories that have one of these words."""
        for outlet in bundled_outlets():
            stories = [story for story in outlet.stories if any(word in story.paragraphs[0] for word in words)]
            pages = replace(outlet, stories=stories).pages(datetime.combine(day, time(), UTC))
            for path, (content_type, text) in pages.items():
                headers = {"Content-Type": f"{content_type}; charset=utf-8"}
                self.routes[f"http://{outlet.format}.example{path}"] = Reply(text.encode(), headers=headers)


def without_dns(host, *arguments, resolve=socket.getaddrinfo, **keywords):
    if host and os.fsdecode(host).endswith(".example"):
        raise socket.gaierror(socket.EAI_NONAME, "only the proxy knows it")
    return resolve(host, *arguments, **keywords)


@contextmanager
def outside_world():
    with Proxy() as proxy, Hook() as hook, pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", without_dns)
        # The lower-case names take precedence over whatever the developer has set.
        patch.setenv("http_proxy", proxy.url)
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setenv("COAST_HOOK", f"{hook.url}/hook")
        yield proxy, hook
