"""Writes a new domain's policy, from addresses or a feed reader's export."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from activities.web.text import decode_references
from briefing.failure import BadInput
from briefing.policy.fields import web_address
from briefing.policy.file import parse_policy
from briefing.policy.models import USUAL_EMBEDDINGS
from briefing.policy.sources import MAX_SOURCES
from briefing.sources.identity import host_of
from store.target_kinds import installed_kinds
from store.workspace import Workspace

MAX_OPML_BYTES = 10_000_000
MAX_OPML_ENTRIES = 20_000
_MOST_COMPLAINTS = 20

# Feed readers export OPML with stray quotes and tags in it, on which any parser loses entries without a word.
_XML_URL = re.compile(r"""\bxmlUrl\s{0,20}=\s{0,20}(?:"([^"<]*)|'([^'<]*)|([^\s<>]*))""", re.IGNORECASE)
_COMMENT = re.compile(r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->")
_FEED_SCHEME = re.compile(r"^feed:(?:(https?://)|//)", re.IGNORECASE)
_POLICY = """\
# Only `sources` is required. Every new run reads this file afresh.

name: {name}

# The subject, in plain words. Without it, every subject passes.
# about: Offshore wind, batteries and the power grid

# What readers see under the name. Without it, they see `about`.
# tagline: The day's news of clean power

# Articles that belong here, each as its address or as a few lines of its text. A handful sharpens the subject.
# examples:
#   - https://example.org/2026/tidal-array-opens
#   - The grid operator will pay batteries to store wind power that would otherwise be wasted.

# With this model, articles match the subject and each other by meaning, and across languages. It runs on this machine,
# in about 500 MB of memory. The first run fetches it (480 MB, once). Delete these two lines to go by words alone.
local_models:
  embeddings: {embeddings}

# Where the edition's day begins and ends, and when it is drafted. Schedules fire while `nightdesk up` is running.
# If it already is, run `nightdesk schedule sync` after changing either.
timezone: UTC
# schedule: "17 9 * * *"

topics: 3
lookback_hours: 48

# How long an event on the subject stays eligible if it is not published, so that a runner-up can fill a quiet day.
# Its pages are read again before it is used. With 0, an edition has only its own day's news.
backlog_days: 14

# Without a model, topics are quoted from the sources. With one they are rewritten, and translated into `languages`.
# model: {{name: qwen3, base_url: "http://localhost:11434/v1"}}
# languages: [en, zh-TW]

# Whether sources, and the links in them, may be on private or loopback addresses.
allow_private_hosts: false

# RSS, Atom, JSON Feed or a news sitemap, or a page that lists articles, with CSS selectors.
sources:
{sources}
  # - url: https://example.org/press/
  #   select: {{item: article, title: h2, date: time}}  # only for a list page
  #   timezone: Asia/Taipei  # for dates that name none
  #   poll_minutes: 30  # for a source so busy that a day's stories do not fit in it

review:
  mode: required  # or optional: an edition with no flags and only minor gaps is published without waiting
  expires_hours: 72
  # low_risk: {{min_reports: 2, sensitive: [lawsuit, election]}}  # what else it holds back; see allowed_gaps

# Who hears of a waiting review, a failure or a dead source. Each variable holds an Apprise address, such as
# tgram://token/chat or mailtos://user:password@example.org. Try them with `nightdesk notices test {domain}`.
# notify:
#   to:
#     - url_env: EDITOR_CHAT
#   remind_hours: 4
#   escalate_to:
#     - url_env: CHIEF_MAIL
#   escalate_hours: 24

# Pinged after each scheduled run, so that a monitor can raise the alarm when no worker is left to.
# heartbeat_url: https://monitor.example.org/ping/{domain}

# The public address of site/{domain}/, which makes the links in pages and feeds absolute.
# site_url: https://example.org/

# The kinds are folder, git, webhook, mail and chat. Give an address that holds a secret as url_env.
targets:
  - id: site
    kind: folder
    path: site
  # - id: hook
  #   kind: webhook
  #   url: https://example.org/hook
  #   secret_env: HOOK_SECRET
"""


def write_policy(workspace: Workspace, domain: str, sources: Sequence[str]) -> Path:
    if not sources:
        raise BadInput("a domain needs at least one feed: give --source URL or --opml FILE")
    if len(sources) > MAX_SOURCES:
        raise BadInput(f"these are {len(sources):,} feeds, and a domain may have {MAX_SOURCES:,}: make several domains")
    path = workspace.policy_file(domain)
    # A JSON string is also a YAML one, whatever is in it.
    listed = "\n".join(f"  - url: {json.dumps(typed_source(url), ensure_ascii=False)}" for url in sources)
    name = json.dumps(domain.replace("-", " ").strip().title())
    text = _POLICY.format(name=name, domain=domain, sources=listed, embeddings=USUAL_EMBEDDINGS).encode()
    parse_policy(text, str(path), installed_kinds())
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(text)
    except FileExistsError:
        raise already_exists(path) from None
    return path


def already_exists(policy: Path) -> BadInput:
    return BadInput(f"{policy} already exists: edit it, or choose another domain id")


def is_local(url: str) -> bool:
    """Whoever types a loopback address means it. Nobody means a public name that leads to one."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def typed_source(url: str) -> str:
    try:
        return web_address(url.strip())
    except ValueError as error:
        raise BadInput(f"--source: {error}") from None


def feeds_in_opml(path: Path) -> tuple[list[str], list[str]]:
    """The feeds' addresses, and a complaint about the entries that have no usable one."""
    with path.open("rb") as file:
        data = file.read(MAX_OPML_BYTES + 1)
    if len(data) > MAX_OPML_BYTES:
        raise BadInput(f"{path}: an OPML file may be at most {MAX_OPML_BYTES:,} bytes")
    text = _COMMENT.sub("", html_to_unicode(None, data)[1])
    entries = [found.groups("") for found in islice(_XML_URL.finditer(text), MAX_OPML_ENTRIES + 1)]
    if len(entries) > MAX_OPML_ENTRIES:
        raise BadInput(f"{path}: an OPML file may list at most {MAX_OPML_ENTRIES:,} feeds")
    feeds, complaints = [], []
    for given in filter(None, (decode_references("".join(entry)).strip() for entry in entries)):
        url = _FEED_SCHEME.sub(lambda match: match[1] or "http://", given).replace(" ", "%20")
        try:
            host_of(web_address(url))
            feeds.append(url)
        except ValueError as error:
            complaints.append(f"{path}: left out: {error}")
    if (unshown := len(complaints) - _MOST_COMPLAINTS) > 0:
        complaints[_MOST_COMPLAINTS:] = [f"{path}: left out: {unshown:,} more"]
    if not feeds:
        raise BadInput(
            "\n".join([f"{path}: no feeds found. An OPML file lists them in xmlUrl attributes", *complaints])
        )
    return feeds, complaints
