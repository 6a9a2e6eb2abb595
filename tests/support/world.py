"""The outside world, on loopback: three news outlets, and a site that receives webhooks."""

import json
import threading
from dataclasses import replace
from datetime import UTC, datetime, time

from nightdesk.demo.outlets import bundled_outlets
from tests.support.server import HANG_UP, Reply, Server

OUTLETS = bundled_outlets()
TIDAL, BATTERY, SOLAR = "Skerry Sound", "Cinder Quay", "solar"


class Outlet(Server):
    """Serves the demo's stories: RSS for the first outlet, Atom for the second and JSON Feed for the third."""

    def __init__(self, index):
        super().__init__()
        self.source = replace(OUTLETS[index], stories=list(OUTLETS[index].stories))
        self.stories = list(self.source.stories)
        self.feed = f"{self.url}/feed"
        self.released = threading.Event()

    def publish(self, day, stories=None):
        self.source.stories[:] = self.stories if stories is None else stories
        for path, (content_type, text) in self.source.pages(datetime.combine(day, time(), UTC)).items():
            self.routes[path] = Reply(text.encode(), headers={"Content-Type": f"{content_type}; charset=utf-8"})

    def fail(self, path, *replies):
        """Answers with these first, and then as before."""
        left, usual = list(replies), self.routes[path]
        self.routes[path] = lambda _: left.pop(0) if left else usual

    def hold(self, path):
        """Answers only once `released` is set."""
        usual = self.routes[path]
        self.routes[path] = lambda _: self.released.wait(60) and usual

    def __exit__(self, *_):
        self.released.set()
        super().__exit__()


class Hook(Server):
    """Keeps whatever it is sent and never deduplicates, so its record is the judge of "once".

    `faults` scripts the next posts: a Reply refuses one, "lose the reply" keeps it and hangs up, and "stall" keeps
    it and answers only once `released` is set.
    """

    def __init__(self):
        super().__init__()
        self.received, self.faults, self.keys = [], [], []
        self.released = threading.Event()

    def answer(self, request):
        if request.method == "GET":
            return Reply(status=200 if request.path.removeprefix("/seen/") in self.keys else 404)
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, Reply):
            return fault
        self.keys.append(request.headers["Idempotency-Key"])
        self.received.append(json.loads(request.body)["data"])
        if fault == "stall":
            self.released.wait(60)
        return HANG_UP if fault == "lose the reply" else Reply()

    @property
    def methods(self):
        return [request.method for request in self.requests]

    def __exit__(self, *_):
        self.released.set()
        super().__exit__()


class PolicyFile:
    def __init__(self, workspace, domain, outlets, hook):
        self.path = workspace.policy_file(domain)
        self.hook = {"id": "hook", "kind": "webhook", "url": f"{hook.url}/hook", "timeout_seconds": 5}
        self.keys = {
            "allow_private_hosts": True,
            "sources": [{"url": outlet.feed} for outlet in outlets],
            "targets": [{"id": "site", "kind": "folder"}, self.hook],
        }
        self.path.parent.mkdir(parents=True)
        self.set()

    def set(self, **keys):
        self.keys |= keys
        draft = self.path.with_name("draft")
        draft.write_text(json.dumps(self.keys))
        draft.replace(self.path)

    def set_hook(self, **keys):
        self.hook |= keys
        self.set()
