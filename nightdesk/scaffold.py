"""Writes a new domain's policy."""

import json
from collections.abc import Sequence
from pathlib import Path

from w3lib.encoding import html_to_unicode

from activities.web.text import parse_html
from briefing.failure import BadInput
from briefing.policy import web_address
from briefing.policy_file import parse_policy
from store.target_kinds import installed_kinds
from store.workspace import Workspace

MAX_OPML_BYTES = 10_000_000

_POLICY = """\
# Only `sources` is required. Every new run reads this file afresh.

name: {name}

# The subject, in the words that articles about it use. Without it, every subject passes.
# about: Offshore wind, batteries and the power grid

# Where the edition's day begins and ends, and when it is drafted. Schedules fire while `nightdesk up` is running.
timezone: UTC
# schedule: "17 9 * * *"

topics: 3
lookback_hours: 48

# Whether sources, and the links in them, may be on private or loopback addresses.
allow_private_hosts: false

# RSS, Atom or JSON Feed. A source may have a `timezone`, for dates that name none.
sources:
{sources}

review:
  mode: required  # or optional: an edition with no gaps or doubts is published without waiting
  expires_hours: 72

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
    path = workspace.policy_file(domain)
    # A JSON string is also a YAML one, whatever is in it.
    listed = "\n".join(f"  - url: {json.dumps(_checked(url), ensure_ascii=False)}" for url in sources)
    name = json.dumps(domain.replace("-", " ").strip().title())
    text = _POLICY.format(name=name, domain=domain, sources=listed).encode()
    parse_policy(text, str(path), installed_kinds())
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(text)
    except FileExistsError:
        raise BadInput(f"{path} already exists: edit it, or choose another domain id") from None
    return path


def feeds_in_opml(path: Path) -> tuple[list[str], list[str]]:
    """The feeds' addresses, and a complaint about each entry that has no usable one."""
    with path.open("rb") as file:
        data = file.read(MAX_OPML_BYTES + 1)
    if len(data) > MAX_OPML_BYTES:
        raise BadInput(f"{path}: an OPML file may be at most {MAX_OPML_BYTES:,} bytes")
    # As HTML, because feed readers export OPML that is not well-formed.
    outlines = parse_html(html_to_unicode(None, data)[1].split("?>", 1)[-1]).iter("outline")
    feeds, complaints = [], []
    for url in filter(None, (outline.get("xmlurl", "").strip() for outline in outlines)):
        try:
            feeds.append(web_address(url))
        except ValueError as error:
            complaints.append(f"{path}: left out: {error}")
    if not feeds:
        raise BadInput(
            "\n".join([f"{path}: no feeds found. An OPML file lists them in xmlUrl attributes", *complaints])
        )
    return feeds, complaints


def _checked(url: str) -> str:
    try:
        return web_address(url)
    except ValueError as error:
        raise BadInput(f"--source: {error}") from None
