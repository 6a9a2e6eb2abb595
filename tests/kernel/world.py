"""What the tests' actions and targets talk to: a server that keeps each request, whichever process made it."""

import asyncio
import json
import threading
import urllib.request
from dataclasses import dataclass

from nightdesk.kernel import current_step
from tests.support.server import Reply, Server


@dataclass
class Deed:
    name: str
    given: object
    key: str


class World(Server):
    """`replies[name]` is what a deed gets back, or a function of what it gave. One in `held` waits for `released`."""

    def __init__(self):
        super().__init__()
        self.deeds, self.replies, self.held = [], {}, set()
        self.released = threading.Event()

    def answer(self, request):
        self.deeds.append(deed := Deed(**json.loads(request.body)))
        if deed.name in self.held:
            self.released.wait(60)
        reply = self.replies.get(deed.name)
        reply = reply(deed.given) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(json.dumps(reply).encode())

    def of(self, name):
        return [deed for deed in self.deeds if deed.name == name]

    def given_to(self, name):
        return [deed.given for deed in self.of(name)]

    @property
    def names(self):
        return [deed.name for deed in self.deeds]

    def forget(self):
        self.deeds = []

    def __exit__(self, *_):
        self.released.set()
        super().__exit__()


async def tell(name, given=None):
    step = current_step()
    body = json.dumps({"name": name, "given": given, "key": step.key}).encode()

    def post():
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(step.context["world"], body) as reply:
            return json.load(reply)

    return await asyncio.to_thread(post)
