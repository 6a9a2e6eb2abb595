"""`sources check`, `list` and `suggest`, and `init`, which finds the sources of a new domain."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

from pydantic import ValidationError
from typer import Argument, Option

from activities.sources.discovery import SECONDS_FOR_A_FETCH, NoFeed, discover, with_feeds
from activities.sources.listings import getter, parse_listing
from activities.sources.paging import reach
from activities.sources.reader import SourceReader
from activities.sources.sitemaps import SitemapIndex
from activities.web.client import Web
from activities.web.pool import Pool
from activities.web.response import MAX_FEED_BYTES, Response
from briefing.failure import BadInput, StepError
from briefing.ids import parse_domain
from briefing.phrases import count
from briefing.policy import Policy
from briefing.policy.fields import web_address
from briefing.policy.passwords import Public, without_passwords
from briefing.policy.sources import Source
from briefing.record import Record, Time
from briefing.sources import Listing, SourceRecord, rollover_warning
from nightdesk.cli import display, scaffold
from nightdesk.cli.arguments import AnyDomain, Domain, Json, group, subgroup
from nightdesk.cli.exits import DONE, FAILED
from nightdesk.cli.lookup import known_domain
from nightdesk.cli.scaffold import feeds_in_opml, is_local
from store.memory.hosts import EDITIONS_FOR_A_SUGGESTION, suggestions
from store.memory.sources import source_records
from store.schema import open_database
from store.workspace import Workspace

commands = group()
source_commands = subgroup(commands, "sources", "Sources and their health.")

# A file has no address for its relative links to start from.
_NOWHERE = "https://feed.invalid/"
_ROLLOVER_SHOWN_FOR = timedelta(days=7)
_OTHERS_SHOWN = 10


class CheckedItem(Record):
    url: str
    title: str
    published: Time | None
    full_text: bool


class Checked(Record):
    source: Public
    kind: str | None = None
    items: tuple[CheckedItem, ...] = ()
    warnings: tuple[str, ...] = ()
    error: str | None = None


@source_commands.command()
async def check(
    feeds: Annotated[list[str], Argument(metavar="FILE_OR_URL...")],
    search: Annotated[str | None, Option(metavar="QUERY", help="Ask a search server for this.")] = None,
    kind: Annotated[str | None, Option(metavar="NAME", help="The kind of source, if it is not implied.")] = None,
    json: Json = False,
) -> int:
    """Show what would be read from sources. No article is fetched, and nothing is stored."""
    as_configured = _configured(Workspace())
    async with Web() as web, Pool() as pool:

        async def listing_of(name: str) -> Listing:
            if "://" not in name:
                saved = await asyncio.to_thread(_from_file, Path(name))
                listing = await pool.run(parse_listing, saved, _source(_NOWHERE, search, kind))
                if isinstance(listing, SitemapIndex):
                    raise ValueError("this is an index of sitemaps, whose parts are read only if its address is given")
                return listing
            typed = _source(name, search, kind)
            source, policy = (not kind and as_configured.get(typed.name)) or _as_typed(typed)
            get, now = (
                getter(web.get, allow_private=policy.allow_private_hosts, written=policy.written),
                datetime.now(UTC),
            )
            reader = SourceReader(source, SourceRecord(domain="", url=source.name), None, now)
            made = await reader.read(get, pool, reach(policy, now.astimezone(policy.zone).date(), None))
            assert made.stored
            return made.stored.listing

        async def read(name: str) -> Checked:
            try:
                listing = await listing_of(name)
            except (StepError, ValueError, OSError) as error:
                return Checked(source=name, error=getattr(error, "strerror", None) or str(error))
            items = (CheckedItem(**dict(item), full_text=bool(item.text)) for item in listing.items)
            return Checked(source=name, kind=listing.kind, items=tuple(items), warnings=listing.remarks)

        results = await asyncio.gather(*map(read, feeds))
    for each in results:
        if each.error:
            display.error(f"{each.source}: {each.error}")
        elif not json:
            full = sum(item.full_text for item in each.items)
            display.say(f"{each.source}: {count(len(each.items), 'item')}" + (f", {full} in full" if full else ""))
            for item in each.items:
                display.say(f"  {display.moment(item.published, 'no date'):<20}  {item.title}\n  {'':<20}  {item.url}")
        for warning in each.warnings:
            display.warn(f"{each.source}: {warning}")
    if json:
        display.as_json(results)
    return FAILED if any(each.error for each in results) else DONE


@source_commands.command("list")
async def list_sources(domain: AnyDomain = None, json: Json = False) -> int:
    """Show each source's health, last new item and last error."""
    workspace = Workspace()
    domains = workspace.domain_folders() if domain is None else [known_domain(workspace, domain)]
    database = None if workspace.is_unused else open_database(workspace)
    found = []
    backed_up: dict[tuple[str, str], str] = {}
    for name in domains:
        known = await database.read(source_records, name) if database else {}
        sources = workspace.read_policy(name).every_source
        found += [known.get(source.name) or SourceRecord(domain=name, url=source.name) for source in sources]
        backed_up |= {(name, source.fallback.name): source.name for source in sources if source.fallback}
    if json:
        display.as_json(found)
        return DONE
    for each in found:
        _describe(each, backed_up.get((each.domain, each.url)))
    for name in domains:
        if database and (often := await database.read(suggestions, name, workspace.read_policy(name))):
            hosts = ", ".join(each.host for each in often)
            display.note(f"{name} keeps quoting {hosts}. For their feeds: nightdesk sources suggest {name}")
    if not found:
        display.note(f"There is no policy in {workspace.home / 'domains'}.")
    return DONE


@source_commands.command()
async def suggest(domain: Domain, json: Json = False) -> int:
    """Show often quoted sites that are not sources, with their feeds."""
    workspace = Workspace()
    policy = workspace.read_policy(known_domain(workspace, domain))
    often = [] if workspace.is_unused else await open_database(workspace).read(suggestions, domain, policy)
    found = await with_feeds(often, allow_private=policy.allow_private_hosts)
    if json:
        display.as_json(found)
        return DONE
    for each in found:
        display.say(f"{each.host}, quoted in {count(each.editions, 'edition')}: {each.feed or 'no feed was found'}")
    if not found:
        display.note(f"No site beyond its sources has been quoted in {EDITIONS_FOR_A_SUGGESTION} editions of {domain}.")
    return DONE


def _describe(source: SourceRecord, fallback_of: str | None) -> None:
    display.say(f"{source.domain}  {source.health:<6}  {source.url}")
    if fallback_of:
        display.say(f"  the fallback of {fallback_of}")
    if source.last_seen:
        last_new = display.moment(source.last_new_item, "never")
        display.say(f"  last read {display.moment(source.last_ok, 'never')}, last new item {last_new}")
    if source.last_error:
        streak = f" ({count(source.failures_in_a_row, 'failure')} in a row)" if source.failures_in_a_row else ""
        display.say(f"  last error{streak}: {source.last_error}")
    if source.access_note:
        display.say(f"  access: {source.access_note}")
    now = datetime.now(UTC)
    if source.not_before and source.not_before > now:
        display.say(f"  the server has asked not to be read before {display.moment(source.not_before, '')}")
    missed = source.rolled_over
    recent = [rollover_warning(missed)] if missed and now - missed.until < _ROLLOVER_SHOWN_FOR else []
    for warning in (*source.warnings, *recent):
        display.say(f"  warning: {warning}")


def _source(url: str, search: str | None, kind: str | None) -> Source:
    try:
        return Source(url=web_address(url), search=search, kind=kind)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"--{(*fault['loc'], 'search')[0]}: {fault['msg'].removeprefix('Value error, ')}") from None


def _as_typed(typed: Source) -> tuple[Source, Policy]:
    source = typed.model_copy(update={"url": without_passwords(typed.url)})
    policy = Policy(sources=(source,), allow_private_hosts=is_local(typed.url))
    return source, policy.with_written({source.url: typed.url} if source != typed else {})


def _configured(workspace: Workspace) -> dict[str, tuple[Source, Policy]]:
    """A source that a policy lists is read as its runs would read it, whether it is named with its password or not."""
    sources: dict[str, tuple[Source, Policy]] = {}
    for domain in workspace.domain_folders():
        with suppress(BadInput):
            policy = workspace.read_policy(domain)
            for source in policy.every_source:
                as_written = source.model_copy(update={"url": policy.written.get(source.url, source.url)})
                sources[source.name] = sources[as_written.name] = source, policy
    return sources


def _from_file(path: Path) -> Response:
    with path.open("rb") as file:
        body = file.read(MAX_FEED_BYTES + 1)
    if len(body) > MAX_FEED_BYTES:
        raise ValueError(f"it is larger than {MAX_FEED_BYTES // 2**20} MiB")
    return Response(_NOWHERE, "", body, datetime.now(UTC))


@commands.command()
async def init(
    domain: Domain,
    more: Annotated[list[str] | None, Argument(metavar="[URL]...", help="More sources.")] = None,
    source: Annotated[list[str] | None, Option(metavar="URL", help="A site, a feed or a news sitemap.")] = None,
    opml: Annotated[Path | None, Option(metavar="FILE", help="A feed reader's export.")] = None,
    as_given: Annotated[bool, Option("--as-given", help="Fetch nothing, and so look for no site's feed.")] = False,
    json: Json = False,
) -> int:
    """Write a commented policy for a new domain."""
    workspace = Workspace()
    if (path := workspace.policy_file(parse_domain(domain))).exists():
        raise scaffold.already_exists(path)
    typed = list(dict.fromkeys(map(scaffold.typed_source, (source or []) + (more or []))))
    imported, complaints = feeds_in_opml(opml) if opml else ([], [])
    for complaint in complaints:
        display.warn(complaint)
    feeds = list(dict.fromkeys([*(typed if as_given else await _feeds_of(typed)), *imported]))
    scaffold.write_policy(workspace, domain, feeds)
    if local := next(map(without_passwords, filter(scaffold.is_local, feeds)), None):
        display.warn(f"{local} is on this machine: set allow_private_hosts: true in the policy to read from it")
    if json:
        display.as_json({"domain": domain, "policy": path, "sources": list(map(without_passwords, feeds))})
    else:
        display.say(f"Wrote {path} with {count(len(feeds), 'source')}. Set its subject and time zone, then:")
        display.say(f"  nightdesk run {domain}")
        display.say("The first run fetches a model of 480 MB, to match by meaning. The policy says how to do without.")
    return DONE


async def _feeds_of(addresses: list[str]) -> list[str]:
    feedless = []
    async with Web(seconds=SECONDS_FOR_A_FETCH) as web, Pool() as pool:

        async def feed_of(url: str) -> str:
            shown = without_passwords(url)
            try:
                found = await discover(web, pool, url, allow_private=scaffold.is_local(url))
            except StepError as error:
                display.warn(f"{shown} is listed as given, since it could not be read: {error}")
                return url
            except NoFeed as why:
                feedless.append(f"{shown}: no feed was found there ({why})")
                return url
            if found.url != url:
                display.note(f"{shown}: its feed is {without_passwords(found.url)}")
            for other in found.others[:_OTHERS_SHOWN]:
                display.note(f"  it also names {without_passwords(other)}")
            return found.url

        feeds = await asyncio.gather(*map(feed_of, addresses))
    if feedless:
        advice = (
            "Give the feed's own address. For a page that lists articles, use --as-given and then set its `select`."
        )
        raise BadInput("\n".join([*feedless, advice]))
    return feeds
