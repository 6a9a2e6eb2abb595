"""The baseline's worker process, and its two activities."""

import asyncio
import hashlib
import json
import os
import time
from datetime import timedelta
from pathlib import Path
from urllib.parse import urljoin
from xml.etree import ElementTree

import httpx
from temporalio import activity
from temporalio.client import Client
from temporalio.worker import Worker

from tests.chaos.baseline.workflow import TASK_QUEUE, PlainEdition
from tests.chaos.product.probe import Probe


class Activities:
    def __init__(self, probe, http):
        self._probe, self._http = probe, http

    @activity.defn
    async def draft(self, feed: str, dropped: list[str]) -> dict:
        topics = []
        for item in ElementTree.fromstring((await self._http.get(feed)).content).iter("item"):
            if (url := urljoin(feed, item.findtext("link"))) not in dropped:
                page = ElementTree.fromstring((await self._http.get(url)).text.removeprefix("<!doctype html>"))
                lead = {"text": page.findtext(".//p"), "url": url}
                topics.append({"title": item.findtext("title"), "urls": [url], "sentences": [lead]})
        return {"token": hashlib.sha256(json.dumps(topics).encode()).hexdigest(), "topics": topics}

    @activity.defn
    async def publish(self, site: str, address: str, data: dict) -> None:
        key = f"{data['domain']}-{data['date']}-{data['version']}"
        await asyncio.to_thread(self._probe.about_to_send, data["domain"], site, data["version"], key, time.monotonic())
        if site == "folder":
            _write(Path(address), data)
            return
        response = await self._http.post(address, json={"data": data}, headers={"Idempotency-Key": key})
        if response.status_code != httpx.codes.CONFLICT:  # The site has something newer.
            response.raise_for_status()


def _write(folder, data):
    page = "\n".join(sentence["text"] for topic in data["topics"] for sentence in topic["sentences"])
    record = json.dumps({"version": data["version"], "briefing": data})
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, text in ("json", record), ("html", page):
        staged = folder / f".{os.getpid()}.tmp"
        staged.write_text(text)
        staged.replace(folder / f"{data['date']}.{suffix}")


async def work():
    probe, client = Probe(), await Client.connect(os.environ["TEMPORAL_ADDRESS"])
    async with httpx.AsyncClient(timeout=float(os.environ["SITE_TIMEOUT_SECONDS"])) as http:
        activities = Activities(probe, http)
        worker = Worker(
            client,
            task_queue=TASK_QUEUE,
            workflows=[PlainEdition],
            activities=[activities.draft, activities.publish],
            interceptors=[probe],
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
        )
        probe.tell("ready")
        await worker.run()


if __name__ == "__main__":
    asyncio.run(work())
