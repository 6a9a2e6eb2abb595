"""Where notices and heartbeats land: Apprise's real JSON plugin, and a monitor, on loopback."""

import json

from tests.support.server import Reply, Server

SECRET = "hush"


class Phones(Server):
    """Each path is one person's. `faults` scripts the next answers at a path, and a message that gets one is lost."""

    def __init__(self, monkeypatch):
        super().__init__()
        self.messages, self.faults = {"editor": [], "chief": [], "monitor": []}, {}
        self.monitor = f"{self.url}/monitor/{SECRET}"
        for person in ("editor", "chief"):
            monkeypatch.setenv(person.upper(), f"json://127.0.0.1:{self.port}/{person}/{SECRET}")

    def answer(self, request):
        person = request.path.split("/")[1]
        if faults := self.faults.get(person):
            fault = faults.pop(0)
            return fault() if callable(fault) else fault
        self.messages[person].append(json.loads(request.body) if request.body else request.method)
        return Reply()

    def titles(self, person="editor"):
        return [message["title"].removeprefix("coast: ") for message in self.messages[person]]

    def last(self, person="editor"):
        return self.messages[person][-1]["message"]
