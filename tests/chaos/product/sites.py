"""The receiving sites of one case. Each keeps its own record of what it showed to readers."""

import asyncio
import json
import time
from html import unescape
from http import HTTPStatus

from tests.chaos.plans import GUARANTEES, target_of
from tests.chaos.product.evidence import Arrival, text_of, without_spaces

BRANCH = "gh-pages"


def open_site(name, folder, day):
    match target_of(name):
        case "folder":
            return FolderReader(folder, day)
        case "git":
            return Repository(folder, f"{folder.name}/{day}.json")
        case "mail":
            return Mailbox()
        case webhook:
            return Receiver(GUARANTEES[webhook])


class Receiver:
    """A webhook that gives its guarantee and no more."""

    def __init__(self, guarantee):
        self.guarantee, self.arrivals, self._keys = guarantee, [], set()

    async def take(self, key, data):
        held = self.arrivals[-1].version if self.arrivals else 0
        if self.guarantee == "fenced" and data["version"] <= held:
            return HTTPStatus.OK if key in self._keys else HTTPStatus.CONFLICT
        if self.guarantee != "keyed" or key not in self._keys:
            self._keys.add(key)
            self.arrivals.append(Arrival(text_of(data.get("topics", [])), data["version"], time.monotonic()))
        return HTTPStatus.OK

    def look_up(self, key):
        return HTTPStatus.OK if key in self._keys else HTTPStatus.NOT_FOUND


class Mailbox:
    def __init__(self):
        self.arrivals = []

    async def take(self, message, version):
        _heading, *topics = message.get_body(("plain",)).get_content().replace("\r", "").split("\n\n")
        lines = (line for topic in topics for line in topic.splitlines() if not line.startswith("— "))
        self.arrivals.append(Arrival(without_spaces(lines), version, time.monotonic()))
        return "250 OK"


class Repository:
    """A bare repository, served by git's own programs. Each commit on its branch is an arrival."""

    def __init__(self, folder, record):
        self.arrivals, self._folder, self._record, self._one_at_a_time = [], folder, record, asyncio.Lock()

    async def serve(self, service, request=None):
        """An answer in git's HTTP protocol. With no `request` it is the list of branches."""
        async with self._one_at_a_time:
            if not self._folder.exists():
                self._folder.mkdir(parents=True)
                await self._git("init", "--bare", "--template=")
            if request is None:
                title = f"# service=git-{service}\n"
                branches = await self._git(service, "--stateless-rpc", "--advertise-refs", ".")
                return f"{len(title) + 4:04x}{title}0000".encode() + branches
            answer = await self._git(service, "--stateless-rpc", ".", given=request)
            if service == "receive-pack":
                commits = (await self._git("rev-list", "--reverse", f"--branches={BRANCH}*")).decode().split()
                for commit in commits[len(self.arrivals) :]:
                    record = await self._git("cat-file", "blob", f"{commit}:{self._record}")
                    self.arrivals.append(Arrival(*_text_and_version(record), time.monotonic()))
            return answer

    async def _git(self, *words, given=b""):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        options = "--git-dir=.", "-c", "receive.autoGC=false"
        process = await asyncio.create_subprocess_exec("git", *options, *words, cwd=self._folder, **pipes)
        output, errors = await process.communicate(given)
        # In the protocol, the client hears of a failure.
        assert process.returncode == 0 or "--stateless-rpc" in words, errors
        return output


class FolderReader:
    """A folder keeps no history, so this reads it again after every activity of the edition."""

    def __init__(self, folder, day):
        self.record, self.page, self.arrivals = folder / f"{day}.json", folder / f"{day}.html", []

    def read(self):
        if not self.record.exists():
            return
        now = _text_and_version(self.record.read_bytes())
        if not self.arrivals or now != (self.arrivals[-1].text, self.arrivals[-1].version):
            self.arrivals.append(Arrival(*now, time.monotonic()))

    def disagreement(self):
        """How the pages differ from the record, if they do."""
        if not self.arrivals:
            return None
        page = unescape(self.page.read_text()) if self.page.exists() else ""
        current = _sentences(self.arrivals[-1])
        if any(sentence not in page for sentence in current):
            return "the page lacks text that the folder's record has"
        replaced = {sentence for arrival in self.arrivals for sentence in _sentences(arrival)} - current
        for path in (*self.page.parent.glob("[!.]*"), *self.page.parent.glob("[!.]*/*")):
            if path.is_file() and any(sentence in unescape(path.read_text()) for sentence in replaced):
                return f"{path.name} still has text of an earlier version"
        return None


def _text_and_version(record):
    record = json.loads(record)
    return text_of((record.get("briefing") or {}).get("topics", [])), record["version"]


def _sentences(arrival):
    return {sentence["text"] for topic in json.loads(arrival.text) for sentence in topic["sentences"]}
