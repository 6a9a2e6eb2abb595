"""The command that starts a domain."""

from pathlib import Path

from briefing.ids import parse_domain
from briefing.wording import count
from nightdesk import display, scaffold
from nightdesk.cli.exits import DONE
from store.workspace import Workspace


async def init(domain: str, sources: list[str], opml: Path | None, json: bool) -> int:
    parse_domain(domain)
    imported, complaints = scaffold.feeds_in_opml(opml) if opml else ([], [])
    for complaint in complaints:
        display.warn(complaint)
    feeds = list(dict.fromkeys(url.strip() for url in [*sources, *imported]))
    path = scaffold.write_policy(Workspace(), domain, feeds)
    if json:
        display.as_json({"domain": domain, "policy": path, "sources": feeds})
    else:
        display.say(f"Wrote {path} with {count(len(feeds), 'source')}. Set its subject and time zone, then:")
        display.say(f"  nightdesk run {domain}")
    return DONE
