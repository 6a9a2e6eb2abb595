"""Gives each parser an input past its limit, under a cap on memory and CPU time, and prints what it said."""

import gzip
import json
import resource
import sys
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path

from activities.sources.listings import parse_listing
from activities.web.pages import read_page
from activities.web.response import Response
from briefing.failure import BadInput, StepError
from briefing.messages import RawSignal
from briefing.policy.file import parse_policy
from briefing.policy.sources import Source
from briefing.run.review import read_signal
from kernel import plain
from nightdesk.setup.opml import feeds_in_opml
from nightdesk.setup.scaffold import policy_of_feeds
from store.target_kinds import installed_kinds
from store.workspace import Workspace


def reply(body):
    body = body.encode() if isinstance(body, str) else body
    return Response("https://news.example/", "text/html", body, datetime.now(UTC))


def source(body, select=None):
    return parse_listing(reply(body), Source(url="https://news.example/", select=select))


def policy(more):
    return parse_policy(f"sources: [https://news.example/]\n{more}".encode(), "policy.yaml", installed_kinds())


def opml(addresses):
    file = BytesIO("".join(f'<outline xmlUrl="{url}"/>' for url in addresses).encode())
    return policy_of_feeds(Workspace(home=Path.cwd()), "coast", feeds_in_opml(file, "feeds.opml")[0])


def edit(**words):
    answer = json.dumps({"token": "t", "action": "edit", "edit": {"topic": 1, **words}})
    return read_signal(RawSignal(name="review", arguments=(answer,), size=len(answer)))


def doubling(value):
    return "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {value.replace('@', f'*a{n}')}\n" for n in range(60))


CASES = {
    "a compressed file": (lambda: source(gzip.compress(b" " * 2**26, 1)), "limit of 33,554,432 bytes"),
    "a feed": (lambda: source(f"<rss>{'<item></item>' * 50_001}</rss>"), "50,001 entries"),
    "a broken feed": (lambda: source("<rss>" + "<item></item>" * 50_001), "50,001 entries"),
    "a JSON feed": (lambda: source(json.dumps({"items": [{}] * 50_001})), "50,001 entries"),
    "a sitemap": (lambda: source(f"<urlset>{'<url/>' * 50_001}</urlset>"), "50,001 entries"),
    "a list page": (lambda: source("<p>" * 50_001, {"item": "p"}), "50,001 entries"),
    "tags": (lambda: source("<rss>" + "<a/>" * 8_000_000), "the limit is 2,000,000"),
    "brackets": (lambda: source('{"items": [' + "{}," * 10_000_000), "the limit is 2,000,000"),
    "references": (lambda: source("<rss>" + "&" * 30_000_000), "the limit is 5,000,000"),
    "deep JSON": (lambda: source('{"items": ' + "[" * 1_000_000), "nested too deep"),
    "deep HTML": (lambda: source("<div><p>x</p>" * 3_000, {"item": "p"}), "nested more than 2,048 deep"),
    "a page": (lambda: read_page(reply("<html>" + "<p>a" * 1_000_000)), "the limit is 200,000"),
    "deep YAML": (lambda: policy("name: " + "[" * 30), "line 2: it is nested more than 20 deep"),
    "aliases": (lambda: policy(doubling("[@, @]")), "more than 100,000 keys and values"),
    "merges": (lambda: policy(doubling("{<<: [@, @]}")), "more than 100,000 keys and values"),
    "a circle": (lambda: policy("include: &a [*a]"), "*a is inside what it stands for"),
    "a long value": (lambda: policy("timezone: " + "x" * 10_001), "at most 10,000 characters"),
    "rules": (lambda: policy(f"include: {list(range(501))}"), "include: may have at most 500 entries"),
    "sources": (lambda: opml(f"https://news.example/{n}" for n in range(5_001)), "a domain may have 5,000"),
    "OPML entries": (lambda: opml(["x"] * 400_000), "at most 20,000 feeds"),
    "OPML faults": (lambda: opml(["x"] * 1_000), "left out: 980 more"),
    "OPML bytes": (lambda: opml(["x" * 10_000_000]), "at most 10,000,000 bytes"),
    "a title": (lambda: edit(title="x" * 501), "title: String should have at most 500 characters"),
    "a sentence": (lambda: edit(sentence=1, text="x" * 2_001), "text: String should have at most 2000 characters"),
    "a deep value": (lambda: plain.parse("[" * 1_000_000, "value"), "nested more than 100 deep"),
    "a wide value": (lambda: plain.to_json([0] * 1_000_000, "value"), "more than 100,000 parts"),
}


def said(attempt):
    try:
        attempt()
    except (BadInput, StepError) as error:
        return str(error)
    return "it was accepted"


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (25, 25))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
    print(json.dumps({name: said(attempt) for name, (attempt, _) in CASES.items()}))
