"""The stated limits are the code's, and what is past one is refused in bounded time and memory."""

import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from pydantic import TypeAdapter

from activities.archive import documents, reader, stories
from activities.edition import room
from activities.edition.nodes import candidates
from activities.edition.nodes import sources as source_reads
from activities.kernel import calls, files
from activities.models.bounds import MAX_AGENT_REPLY_BYTES, MAX_REPLY_BYTES
from activities.sources import dates, feeds, paging, searxng, sitemaps
from activities.sources.base import SourceKind
from activities.targets import kinds
from activities.web import extraction, links, pages, pdfs, pool_child, response, robots, text
from activities.web.client import Web
from activities.web.pool import Pool
from briefing import messages
from briefing.editorial.subject.lessons import MOST_EXAMPLES
from briefing.policy import Policy, fields, file, tags
from briefing.policy.notices import Notify
from briefing.policy.runs import LowRisk, Retry
from briefing.policy.sources import Selectors
from briefing.run import changes, editor, timing
from briefing.run.graph import GRAPH
from briefing.run.review import ReviewAnswer
from briefing.sources import MOST_DEPARTED
from kernel import plain
from nightdesk.console import api, context
from nightdesk.setup import opml
from store.access import users
from store.kernel.runs import DEEPEST_CHILD
from store.memory import archive, backlog
from store.memory.sources import MAX_COPY_BYTES
from tests.past_limits import CASES, reply, source
from worker import DRAFTING_SLOTS
from workflows.kernel import passes, run

ROOT = Path(__file__).parent.parent
UNITS = {"": 1, " KiB": 2**10, " MiB": 2**20, " GiB": 2**30}
ARTICLE_DEPTH = 256


def most(model, field):
    schema = TypeAdapter(model.model_fields[field].rebuild_annotation()).json_schema()
    return int(re.search(r'"max(?:Items|Length)": (\d+)', json.dumps(schema | {"$defs": None, "items": None}))[1])


def defaults(function, *names):
    return [inspect.signature(function).parameters[name].default for name in names]


def in_the_code():
    """By how each row of the page starts. Where one figure stands for several limits, they have to agree."""
    rules = {most(Policy, "include"), most(Policy, "exclude"), most(LowRisk, "sensitive")}
    readers = GRAPH["discover_candidates"], GRAPH["resolve_sources"]
    return {
        "A source, as sent": [response.MAX_FEED_BYTES],
        "A page, as sent": [response.MAX_PAGE_BYTES],
        "Entries": [response.MAX_ENTRIES],
        "Markup in a source": [response.MAX_SOURCE_TAGS, response.MAX_SOURCE_REFERENCES],
        "Markup in a page": [response.MAX_PAGE_TAGS],
        "Nesting in a source": [text.MAX_DEPTH],
        "Nesting in an article": [ARTICLE_DEPTH],
        "One fetch": defaults(Web, "seconds", "max_redirects"),
        "Pages that lead on": [links.MAX_HOPS, response.MAX_COMPRESSIONS],
        "Attempts": [Retry.model_json_schema()["properties"]["max_attempts"]["maximum"]],
        "One attempt": [*{node.timeout_seconds for node in readers}],
        "Fetches at once": [
            *defaults(Web, "per_host", "at_once"),
            source_reads.FETCHES_AT_ONCE,
            room.LARGE_AT_ONCE,
        ],
        "Activities at once": [DRAFTING_SLOTS.minimum_slots, DRAFTING_SLOTS.maximum_slots],
        "Parsing": [*defaults(Pool.run, "seconds"), pool_child.MAX_MEMORY_BYTES],
        "What is read of a PDF": [pdfs.MOST_PAGES],
        "What is read of a paged": [SourceKind.most_pages, searxng.Searxng.most_pages, paging.MOST_ITEMS],
        "Free-form dates": [dates.MOST_FREE_FORM],
        "The backlog": [backlog.MOST_EVENTS, backlog.MOST_ARTICLES_OF_AN_EVENT],
        "What is used of a sitemap": [sitemaps.MOST_ITEMS, sitemaps.MOST_PARTS],
        "An item": [feeds.MAX_TITLE_LENGTH, feeds.MAX_SUMMARY_LENGTH, feeds.MAX_TEXT_LENGTH, text.MAX_FIELD_LENGTH],
        "Full texts": [feeds.MAX_FULL_TEXT_CHARACTERS],
        "A link": [text.MAX_URL_LENGTH],
        "A source's stored copy": [MAX_COPY_BYTES, MOST_DEPARTED],
        "`robots.txt`": [robots._PARSED_BYTES],
        "A search": [searxng.MAX_BYTES],
        "A model's reply": [MAX_REPLY_BYTES, MAX_AGENT_REPLY_BYTES],
        "Candidates": [candidates.MAX_CANDIDATES],
        "An imported file": [documents.MAX_FILE_BYTES, reader.SECONDS_FOR_A_FILE],
        "One import": [reader.MOST_POSTS, reader.MOST_PAGES],
        "An imported post": [documents.MAX_POST_CHARACTERS, stories.MOST_STORIES, stories.MOST_LINKS],
        "Imported stories": [archive.MOST_REMEMBERED, MOST_EXAMPLES, archive.MOST_FOR_EXAMPLES],
        "`tags`": [tags.MAX_TAGS, tags.LONGEST_NAME, tags.MAX_RULES],
        "A policy file": [file.MAX_POLICY_BYTES],
        "Its YAML": [file.MAX_VALUES, file.MAX_VALUE_LENGTH, file.MAX_DEPTH],
        **{f"`{key}`": [most(Policy, key)] for key in ("sources", "targets", "languages", "examples")},
        "`include`": [*rules],
        "`name`": [*{most(Policy, key) for key in ("name", "about", "tagline")}],
        "A selector": [most(Selectors, "item")],
        "Addresses": [most(Notify, "to"), most(kinds.Mail, "to")],
        "A mail target": [kinds._LONGEST_UNSUBSCRIBE],
        "A web address": [fields.LONGEST_ADDRESS],
        "An OPML file": [opml.MAX_OPML_BYTES, opml.MAX_OPML_ENTRIES],
        "An edited title": [most(changes.Edit, "title")],
        "An edited sentence": [most(changes.Edit, "text")],
        "An introduction": [most(changes.Edit, "intro")],
        "Topics in an edition": list({editor.MAX_TOPICS, editor.MAX_SENTENCES}),
        "The wait for a time": [timing.LONGEST_WAIT.days],
        "A reviewer": [most(ReviewAnswer, "reviewer")],
        "A review's reason": [most(ReviewAnswer, "reason"), most(api.ReviewBody, "reason")],
        "A signal": [messages.MAX_SIGNAL_BYTES],
        "Articles added": [changes.MAX_ADDED_URLS],
        "`more-evidence`": [changes.MAX_EVIDENCE_ROUNDS],
        "A request": [context.MAX_BODY_BYTES],
        "Fields": [context.MAX_FORM_FIELDS],
        "Requests": [context.REQUESTS_A_MINUTE],
        "Sign-ins": [context.SIGN_INS_A_MINUTE],
        "Wrong passwords": [users.MOST_FAILURES, users.LOCKED_FOR.total_seconds() / 60],
        "A value": [plain.MAX_BYTES, plain.MAX_PARTS, plain.MAX_DEPTH],
        "An integer": [plain._EXACT_INTEGERS.bit_length()],
        "Items of a `map`": [run.MOST_ITEMS, run.MOST_AT_ONCE],
        "One pass": [passes.MOST_EVENTS, passes.MOST_HISTORY_BYTES],
        "Children": [DEEPEST_CHILD],
        "A call": [run.LONGEST_NAME],
        "A wait": [run.LONGEST_WAIT.days],
        "An observer": [calls._OBSERVER_SECONDS],
        "A file": [files.MAX_FILE_BYTES],
    }


def test_every_figure_of_the_page_is_the_codes():
    actual, stated = in_the_code(), {}
    for what, cell in re.findall(r"(?m)^\| (?!What \|)(.+?) \| (.+?) \|", (ROOT / "docs/limits.md").read_text()):
        figures = re.findall(r"(\d[\d,]*)( [KMG]iB)?", cell)
        row = next(filter(what.startswith, actual), what)
        stated[row] = [int(digits.replace(",", "")) * UNITS[unit] for digits, unit in figures]
    assert stated == actual


def test_what_is_past_a_limit_is_refused_by_name_under_a_cap_on_memory_and_time(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "tests.past_limits"]
    said = json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))
    assert {name: said[name] for name, (_, cause) in CASES.items() if cause not in said[name]} == {}


def test_a_list_page_that_never_closes_its_rows_is_read_to_the_stated_depth():
    rows = text.MAX_DEPTH - 5
    page = "".join(f"<div><p><a href='/{n}'>Quay</a></p>" for n in range(rows))
    assert len(source(page, {"item": "p"}).items) == rows


def test_an_article_is_read_to_the_stated_depth():
    def text_at(depth):
        words = "<p>The board said on Monday that the quay would be moved after a long review by its staff.</p>"
        return extraction.extract_text(pages.read_page(reply("<html><body>" + "<div>" * depth + words * 5)))

    assert "quay" in text_at(ARTICLE_DEPTH - 5)
    assert text_at(ARTICLE_DEPTH) == ""


def test_the_entries_around_one_that_is_too_deep_are_read_whatever_the_head():
    first, last = (f"<item><link>/{n}</link><d:title>Quay</d:title></item>" for n in (1, 3))
    deep = f"<item><link>/2</link><title>Quay</title>{'<a>' * 3_000}{'</a>' * 3_000}</item>"
    head = f'<rss xmlns:d="http://purl.org/dc/elements/1.1/"><channel>{"<x>y</x>" * 2_000}'
    items = source(f"{head}{first}{deep}{last}</channel></rss>").items
    assert [(item.url[-1], item.title) for item in items] == [(n, "Quay") for n in "123"]
