"""A new domain's id and its commented policy."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import Any

from briefing.failure import BadInput
from briefing.ids import names_a_domain
from briefing.phrases import Phrase
from briefing.policy.document import PolicyDocument, block_lines
from briefing.policy.file import parse_policy
from briefing.policy.models import USUAL_EMBEDDINGS
from briefing.policy.sources import MAX_SOURCES
from store.target_kinds import installed_kinds
from store.workspace import Workspace

_LONGEST_ID = 40
_POLICY = """\
# Only `sources` is required. Every new run reads this file afresh.

name: "{domain}"

# The subject, in plain words. Without it, every subject passes.
# about: Offshore wind, batteries and the power grid

# What readers see under the name. Without it, they see `about`.
# tagline: The day's news of clean power

# Articles that belong here, each as its address or as a few lines of its text. A handful sharpens the subject.
# examples:
#   - https://example.org/2026/tidal-array-opens
#   - The grid operator will pay batteries to store wind power that would otherwise be wasted.

# Named subjects, each with a page and a feed on the site. They are judged as `about` is, and changed at review.
# tags:
#   - Offshore wind
#   - Storage: Batteries and pumped hydro

# With this model, articles match the subject and each other by meaning, and across languages. It runs on this machine,
# in about 500 MB of memory. The first run fetches it (480 MB, once). Delete these two lines to go by words alone.
local_models:
  embeddings: {embeddings}

# Where the edition's day begins and ends, and when it is drafted. Schedules fire while `nightdesk up` is running.
# If it already is, run `nightdesk schedule sync` after changing either here.
timezone: UTC
# schedule: "17 9 * * *"

# An approved edition waits until this time on its date. Without it, it is published at once.
# publish_at: "10:00"

topics: 3
lookback_hours: 48

# How long an event on the subject stays eligible if it is not published, so that a runner-up can fill a quiet day.
# Its pages are read again before it is used. With 0, an edition has only its own day's news.
backlog_days: 14

# Without a model, topics are quoted from the sources. With one they are rewritten, and translated into `languages`.
# model: {{name: qwen3, base_url: "http://localhost:11434/v1"}}
# languages: [en, zh-TW]

# Whether sources, and the links in them, may be on private or loopback addresses.
allow_private_hosts: {private}

# RSS, Atom, JSON Feed or a news sitemap, or a page that lists articles, with CSS selectors.
sources:
  - SOURCES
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

# The page where readers subscribe, which the site links to.
# subscribe_url: https://example.org/subscribe

# The kinds are folder, git, wordpress, ghost, webhook, mail and chat.
# Give an address that holds a secret as url_env.
targets:
  - id: site
    kind: folder
    path: site
  # - id: hook
  #   kind: webhook
  #   url: https://example.org/hook
  #   secret_env: HOOK_SECRET
"""


def id_for(name: str, taken: Collection[str]) -> str:
    """From the name's Latin letters and digits. One with none, as in Chinese, is `news`."""
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    stem = "-".join(re.findall("[a-z0-9]+", re.sub("['’]", "", unaccented)))[:_LONGEST_ID].rstrip("-")
    if not (re.search("[a-z]", stem) and names_a_domain(stem)):
        stem = f"news-{stem.replace('-', '')}".rstrip("-")
    return next(each for number in count(1) if (each := f"{stem}-{number}" if number > 1 else stem) not in taken)


def new_policy(
    workspace: Workspace, domain: str, sources: Sequence[dict[str, Any]], keys: Mapping[str, str | None]
) -> bytes:
    if len(sources) > MAX_SOURCES:
        why = Phrase(
            "these are {number:,} feeds, and a domain may have {most:,}: make several domains",
            len(sources),
            MAX_SOURCES,
        )
        raise BadInput(why)
    private = str(workspace.new_domains_allow_private_hosts).lower()
    document = PolicyDocument(_POLICY.format(domain=domain, embeddings=USUAL_EMBEDDINGS, private=private).encode())
    for key, value in {"name": domain.replace("-", " ").strip().title(), **keys}.items():
        if value:
            document.set((), key, value)
    # The sources go in last, as each edit parses the whole text again.
    listed = "\n".join(["", *block_lines(list(sources), 2), ""])
    data = document.as_bytes().replace(b"\n  - SOURCES\n", listed.encode())
    parse_policy(data, "policy.yaml", installed_kinds())
    return data


def policy_of_feeds(workspace: Workspace, domain: str, feeds: Sequence[str]) -> bytes:
    if not feeds:
        raise BadInput("a domain needs at least one feed: give --source URL or --opml FILE")
    return new_policy(workspace, domain, [{"url": url} for url in feeds], {})
