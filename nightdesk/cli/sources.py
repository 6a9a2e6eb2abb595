"""The commands that look at feeds."""

import asyncio
import ipaddress
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from activities.web.client import MAX_FEED_BYTES, Web
from activities.web.feeds import parse_feed
from activities.web.pool import Pool
from activities.web.response import Response
from briefing.failure import BadInput, StepError
from briefing.policy import Source, web_address
from briefing.record import Record
from briefing.wording import count
from nightdesk import display
from nightdesk.cli.exits import DONE, FAILED
from nightdesk.cli.reading import known_domain
from store import memory
from store.report import CandidateReport
from store.schema import open_database
from store.workspace import Workspace

# A file has no address for its relative links to start from.
_NOWHERE = "https://feed.invalid/"


class Checked(Record):
    source: str
    items: tuple[CandidateReport, ...] = ()
    error: str | None = None


async def check(feeds: list[str], json: bool) -> int:
    as_configured = _configured(Workspace())
    async with Web() as web, Pool() as pool:

        async def read(name: str) -> Checked:
            try:
                if "://" in name:
                    source, private = as_configured.get(name) or (Source(url=web_address(name)), _is_local(name))
                    response = await web.get(name, allow_private=private, max_bytes=MAX_FEED_BYTES)
                else:
                    source, response = Source(url=_NOWHERE), await asyncio.to_thread(_from_file, Path(name))
                items = await pool.run(parse_feed, response, source)
            except (StepError, ValueError, OSError) as error:
                return Checked(source=name, error=getattr(error, "strerror", None) or str(error))
            return Checked.model_validate({"source": name, "items": items}, from_attributes=True)

        results = await asyncio.gather(*map(read, feeds))
    for each in results:
        if each.error:
            display.error(f"{each.source}: {each.error}")
        elif not json:
            display.say(f"{each.source}: {count(len(each.items), 'item')}")
            for item in each.items:
                display.say(f"  {display.moment(item.published, 'no date'):<20}  {item.title}\n  {'':<20}  {item.url}")
    if json:
        display.as_json(results)
    return FAILED if any(each.error for each in results) else DONE


async def list_sources(domain: str | None, json: bool) -> int:
    workspace = Workspace()
    domains = workspace.domain_folders() if domain is None else [known_domain(workspace, domain)]
    database = None if workspace.is_unused else open_database(workspace)
    found = []
    for name in domains:
        known = await database.read(memory.source_records, name) if database else {}
        urls = [source.url for source in workspace.read_policy(name).sources]
        found += [known.get(url) or memory.SourceRecord(domain=name, url=url) for url in urls]
    if json:
        display.as_json(found)
        return DONE
    for each in found:
        display.say(f"{each.domain}  {each.health:<6}  {each.url}")
        if each.last_seen:
            newest = display.moment(each.newest_item, "of no known date")
            display.say(f"  last read {display.moment(each.last_ok, 'never')}, newest item {newest}")
        if each.last_error:
            streak = f" ({count(each.failures_in_a_row, 'failure')} in a row)" if each.failures_in_a_row else ""
            display.say(f"  last error{streak}: {each.last_error}")
    if not found:
        display.note(f"There is no policy in {workspace.home / 'domains'}.")
    return DONE


def _configured(workspace: Workspace) -> dict[str, tuple[Source, bool]]:
    """A feed that a policy lists is read as its runs would read it."""
    sources: dict[str, tuple[Source, bool]] = {}
    for domain in workspace.domain_folders():
        with suppress(BadInput):
            policy = workspace.read_policy(domain)
            sources |= {source.url: (source, policy.allow_private_hosts) for source in policy.sources}
    return sources


def _is_local(url: str) -> bool:
    """Whoever types a loopback address means it. Nobody means a public name that leads to one."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _from_file(path: Path) -> Response:
    with path.open("rb") as file:
        body = file.read(MAX_FEED_BYTES + 1)
    if len(body) > MAX_FEED_BYTES:
        raise ValueError(f"it is larger than {MAX_FEED_BYTES // 2**20} MiB")
    return Response(_NOWHERE, "", body, datetime.now(UTC))
