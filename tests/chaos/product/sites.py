"""The receiving sites of one edition. Each keeps its own record of what it showed to readers."""

import json
import time
from html import unescape
from http import HTTPStatus

from tests.chaos.product.evidence import Arrival, text_of


class Receiver:
    """A webhook that gives its guarantee and no more."""

    def __init__(self, guarantee):
        self.guarantee, self.arrivals, self._keys = guarantee, [], set()

    def take(self, key, data):
        held = self.arrivals[-1].version if self.arrivals else 0
        if self.guarantee == "fenced" and data["version"] <= held:
            return HTTPStatus.OK if key in self._keys else HTTPStatus.CONFLICT
        if self.guarantee != "keyed" or key not in self._keys:
            self._keys.add(key)
            self.arrivals.append(Arrival(text_of(data.get("topics", [])), data["version"], time.monotonic()))
        return HTTPStatus.OK

    def look_up(self, key):
        return HTTPStatus.OK if key in self._keys else HTTPStatus.NOT_FOUND


class FolderReader:
    """A folder keeps no history, so this reads it again after every activity of the edition."""

    def __init__(self, folder, day):
        self.record, self.page, self.arrivals = folder / f"{day}.json", folder / f"{day}.html", []

    def read(self):
        if not self.record.exists():
            return
        record = json.loads(self.record.read_bytes())
        now = text_of((record.get("briefing") or {}).get("topics", [])), record["version"]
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
        for path in self.page.parent.glob("[!.]*"):
            if any(sentence in unescape(path.read_text()) for sentence in replaced):
                return f"{path.name} still has text of an earlier version"
        return None


def _sentences(arrival):
    return {sentence["text"] for topic in json.loads(arrival.text) for sentence in topic["sentences"]}
