"""From what an editor gave to a policy's sources, and a first look at what those list.

An entry that is made here has an address and a query, and no key that reads a variable or trusts a host.
"""

import asyncio
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from activities.edition.journal import as_step_error
from activities.sources.discovery import SECONDS_FOR_A_FETCH, Found, NoFeed, discover_each
from activities.sources.listings import getter
from activities.sources.paging import reach
from activities.sources.reader import SourceReader
from activities.web.client import Web
from activities.web.guard import looks_private
from activities.web.pool import Pool
from briefing.failure import BadInput
from briefing.phrases import Phrase, Wording
from briefing.plain_text import only_plain
from briefing.policy import Policy
from briefing.policy.changes import HAS_A_PASSWORD, PolicyChange, Search, checked, search_servers
from briefing.policy.fields import web_address
from briefing.policy.passwords import Public, lacks_its_password, without_passwords
from briefing.policy.runs import Tool
from briefing.policy.sources import Source
from briefing.record import Record
from briefing.sources.identity import host_of
from store import stops
from store.database import Database
from store.memory import sources as source_memory

MOST_READ_AT_ONCE = 20
_SECONDS_FOR_A_LOOK = 20
_BARE_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?].*)?")


class UnusableSource(Record):
    given: Public
    why: Wording


async def entries_for(
    change: PolicyChange, policy: Policy | None, *, allow_private: bool
) -> tuple[list[dict[str, Any]], list[UnusableSource]]:
    """With what was given and cannot be a source."""
    left_out: list[UnusableSource] = []

    def usable(given: str, url: str) -> str | None:
        try:
            return _address(url, allow_private)
        except BadInput as error:
            left_out.append(UnusableSource(given=only_plain(given), why=str(error)))
            return None

    entries = [_search(each, policy, allow_private) for each in change.add_searches]
    sites = {url: given for given in change.add_sites if (url := usable(given, given))}
    outcomes = await discover_each(list(sites), lambda _: allow_private) if sites else []
    feeds = []
    for given, found in zip(sites.values(), outcomes, strict=True):
        if isinstance(found, Found):
            feeds.append(usable(given, found.url))
        else:
            why = Phrase("no feed was found there") if isinstance(found, NoFeed) else found.failure.detail
            left_out.append(UnusableSource(given=given, why=why))
    feeds += [usable(given, given) for given in change.add_feeds]
    return [*({"url": url} for url in dict.fromkeys(feeds) if url), *entries], left_out


def _address(typed: str, allow_private: bool) -> str:
    """A public name that leads to a private address is stopped later, at each fetch."""
    url = f"https://{typed.strip()}" if _BARE_HOST.fullmatch(typed.strip()) else typed.strip()
    try:
        host_of(web_address(url))
    except ValueError:
        raise BadInput(Phrase("it is not a web address")) from None
    if without_passwords(url) != url or lacks_its_password(url):
        raise BadInput(HAS_A_PASSWORD)
    if not allow_private and looks_private(urlsplit(url).hostname or ""):
        raise BadInput(Phrase("it is on a private network, which only whoever runs Nightdesk can allow"))
    return url


def _search(search: Search, policy: Policy | None, allow_private: bool) -> dict[str, Any]:
    known = search_servers(policy)
    if not (query := " ".join(search.query.split())):
        raise BadInput(Phrase("say what to search for"))
    if policy and Tool.WEB_SEARCH not in policy.allowed_tools:
        raise BadInput(Phrase("the policy forbids searches"))
    if (server := search.server.strip() or next(iter(known))) in known:
        entry = known[server] | {"search": query}
    else:
        try:
            entry = {"url": _address(server, allow_private), "search": query, "public_only": True}
        except BadInput as error:
            raise BadInput(Phrase("the search server cannot be used: {error}", error)) from None
    checked(Source, entry, Phrase("the search"))
    return entry


def can_look_at(source: Source, policy: Policy) -> bool:
    """One that needs a variable is left to the worker, as the console may not have it."""
    tool = Tool.WEB_SEARCH if source.search else Tool.WEB_FETCH
    return tool in policy.allowed_tools and not (source.muted or source.headers_env)


async def look_at(database: Database, domain: str, policy: Policy, names: Sequence[str]) -> None:
    """Reads the first few of these sources once, as a poll would, and remembers what they listed or why they failed."""
    wanted = set(names)
    sources = [each for each in reversed(policy.sources) if each.name in wanted and can_look_at(each, policy)]
    pause = await database.read(stops.pause_of, domain)
    if pause or not sources:
        return
    async with Web(seconds=SECONDS_FOR_A_FETCH) as web, Pool() as pool:
        get = getter(web.get, allow_private=policy.allow_private_hosts, written=policy.written)

        async def look(source: Source) -> None:
            reader = await database.read(SourceReader.recalled, domain, source)
            try:
                async with asyncio.timeout(_SECONDS_FOR_A_LOOK):
                    visit = await reader.read(get, pool, reach(policy, reader.now.astimezone(policy.zone).date(), None))
            except TimeoutError:
                return  # A run has more patience, so this says nothing of the source.
            except Exception as raised:
                error = as_step_error(raised)
                visit = reader.given_up(error.failure, error.retry_after)
            await database.write(source_memory.note_visits, [await asyncio.to_thread(source_memory.prepare, visit)])

        await asyncio.gather(*map(look, sources[:MOST_READ_AT_ONCE]))
