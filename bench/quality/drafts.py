"""Drafts real news day by day, and prints the drafts for a reader to judge.

    python -m bench.quality.drafts FOLDER/subjects.json [--days 5] [--timezone ZONE] > drafts.md

The files are those of `bench.quality.gate`, with no need of labels, and each article also has a `publisher`. Every
publisher gets a feed on loopback. A real worker drafts each subject with the settings that `init` writes, and every
draft is approved unread.
"""

import argparse
import asyncio
import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from bench import markup
from bench.quality.gate import Subject, read
from bench.rig import PUBLISHED, Rig, rigged
from briefing.edition import Topic
from briefing.news import Article
from briefing.policy.models import USUAL_EMBEDDINGS
from briefing.run.state import BRIEFING
from briefing.run.status import RunStatus


class Outlet(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.site = f"http://127.0.0.1:{self.server_port}"
        self.files: dict[str, bytes] = {}

    def print_news(self, number: int, articles: Sequence[Article]) -> None:
        """The feed lists the whole week, and an edition takes only what is dated in its time."""
        listed = []
        for article in articles:
            path, title = f"/{urlsplit(article.url).hostname}", escape(article.title)
            body = "".join(f"<p>{escape(line)}</p>" for line in article.text.splitlines())
            self.files[path] = f"<html><title>{title}</title><article><h1>{title}</h1>{body}</article></html>".encode()
            when = f"<pubDate>{format_datetime(article.published)}</pubDate>"
            listed.append(f"<item><title>{escape(title)}</title><link>{self.site}{path}</link>{when}</item>")
        self.files["/feed"] = markup.feed(number, "".join(listed))


class Handler(BaseHTTPRequestHandler):
    server: Outlet

    def do_GET(self) -> None:
        self.send_response(200 if self.path in self.server.files else 404)
        self.send_header("Content-Type", "text/xml" if self.path == "/feed" else "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(self.server.files.get(self.path, b""))

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def served(articles: Sequence[Article]) -> Iterator[list[str]]:
    """Gives the address of each publisher's feed."""
    publishers = sorted({each.publisher for each in articles})
    with ExitStack() as stack:
        # The rules break ties by address, so each publisher's has the same place in every run.
        outlets = sorted((stack.enter_context(Outlet()) for _ in publishers), key=lambda each: each.site)
        for number, (publisher, outlet) in enumerate(zip(publishers, outlets, strict=True)):
            outlet.print_news(number, [each for each in articles if each.publisher == publisher])
            threading.Thread(target=outlet.serve_forever, daemon=True).start()
            stack.callback(outlet.shutdown)
        yield [f"{each.site}/feed" for each in outlets]


def busiest_days(articles: Sequence[Article], count: int, zone: ZoneInfo) -> list[date]:
    """In a row."""
    dates = [article.published.astimezone(zone).date() for article in articles]
    days = sorted(set(dates))
    runs = [days[start : start + count] for start in range(max(1, len(days) - count + 1))]
    return max(runs, key=lambda run: sum(map(dates.count, run)))


async def topics_of(rig: Rig, domain: str, day: date) -> Sequence[Topic]:
    run = await rig.at_rest(await rig.start(domain, day), RunStatus.WAITING_FOR_HUMAN, *PUBLISHED)
    if run.status is not RunStatus.WAITING_FOR_HUMAN:
        return ()
    briefing = await rig.value(run, BRIEFING)
    await rig.approve(run)
    await rig.completed(run)
    return briefing.topics


def shown(topic: Topic) -> str:
    text = " ".join("[…] " * each.after_skip + each.text for each in topic.sentences)
    sources = "".join(f"\n- {each.date}: {each.title}" for each in topic.sources)
    return f"### {topic.title}\n\n{text}\n{sources}\n"


async def report(subjects: Sequence[Subject], folder: Path, days: int, zone: ZoneInfo) -> None:
    async with rigged(None, with_worker=False) as rig:
        rig.start_worker()
        for file in sorted({subject["articles"] for subject in subjects}):
            articles = list(read(folder / file).values())
            with served(articles) as feeds:
                for subject in (each for each in subjects if each["articles"] == file):
                    domain, about, meaning = subject["name"], subject["about"], {"embeddings": USUAL_EMBEDDINGS}
                    rig.write_policy(domain, feeds, about=about, timezone=zone.key, local_models=meaning)
                    print(f"# {domain}: {about}\n")
                    for day in busiest_days(articles, days, zone):
                        topics = await topics_of(rig, domain, day)
                        print(f"## {day}\n", *map(shown, topics) if topics else ["No topic.\n"], sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Draft real news, for a reader to judge.")
    parser.add_argument("subjects", type=Path)
    parser.add_argument("--days", type=int, default=5)
    parser.add_argument("--timezone", type=ZoneInfo, default="UTC", help="where each day begins")
    arguments = parser.parse_args()
    subjects = json.loads(arguments.subjects.read_text(encoding="utf-8"))
    asyncio.run(report(subjects, arguments.subjects.parent, arguments.days, arguments.timezone))


if __name__ == "__main__":
    main()
