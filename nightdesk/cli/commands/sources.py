"""`sources check`, `list` and `suggest`, and `init` and `tune`, which write a domain's policy."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import ValidationError
from typer import Argument, Option

from activities.sources.discovery import NoFeed, discover_each, with_feeds
from activities.sources.listings import getter, parse_listing
from activities.sources.paging import reach
from activities.sources.reader import SourceReader
from activities.sources.sitemaps import SitemapIndex
from activities.web.client import Web
from activities.web.pool import Pool
from activities.web.response import MAX_FEED_BYTES, Response
from briefing.failure import BadInput, StepError
from briefing.ids import parse_domain
from briefing.phrases import Phrase, count
from briefing.policy import Policy
from briefing.policy.changes import PolicyChange, sources_in_words
from briefing.policy.fields import is_loopback, web_address
from briefing.policy.passwords import Public, without_passwords
from briefing.policy.sources import Source
from briefing.record import Record, Time
from briefing.run.review import explain
from briefing.sources import Listing, SourceRecord, rollover_warning
from nightdesk.cli import display, terminal
from nightdesk.cli.arguments import AnyDomain, Domain, Json, group, subgroup
from nightdesk.cli.exits import BAD_INPUT, DONE, FAILED
from nightdesk.cli.lookup import known_domain
from nightdesk.errors import NotWritten
from nightdesk.setup import scaffold
from nightdesk.setup.opml import feeds_in_opml
from store import policy_files
from store.access import act_log
from store.database import Transaction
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

Sites = Annotated[list[str] | None, Option(metavar="URL", help="A site, a feed or a news sitemap.")]
Opml = Annotated[Path | None, Option(metavar="FILE", help="A feed reader's export.")]
AsGiven = Annotated[bool, Option("--as-given", help="Look for no site's feed.")]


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
    policy = Policy(sources=(source,), allow_private_hosts=_is_local(typed.url))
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
    source: Sites = None,
    opml: Opml = None,
    as_given: AsGiven = False,
    json: Json = False,
) -> int:
    """Write a commented policy for a new domain."""
    workspace = Workspace()
    path = workspace.policy_file(parse_domain(domain))
    taken = BadInput(f"{path} already exists: edit it, or choose another domain id")
    if path.exists():
        raise taken
    typed = list(dict.fromkeys(map(_typed_source, (source or []) + (more or []))))
    imported = _imported(opml)
    feeds = list(dict.fromkeys([*(typed if as_given else await _feeds_of(typed)), *imported]))
    data, shown = scaffold.policy_of_feeds(workspace, domain, feeds), list(map(without_passwords, feeds))
    summary = Phrase("added {sources}", sources_in_words(shown))

    def create(tx: Transaction) -> None:
        """The file comes last, so that a write which fails leaves no record."""
        act_log.record(tx, terminal.actor(), "create-domain", domain, summary)
        policy_files.create(path, data)

    try:
        await open_database(workspace).write(create)
    except FileExistsError:
        raise taken from None
    local = next(map(without_passwords, filter(_is_local, feeds)), None)
    if local and not workspace.new_domains_allow_private_hosts:
        display.warn(f"{local} is on this machine: set allow_private_hosts: true in the policy to read from it")
    if json:
        display.as_json({"domain": domain, "policy": path, "sources": shown})
    else:
        display.say(f"Wrote {path} with {count(len(feeds), 'source')}. Set its subject and time zone, then:")
        display.say(f"  nightdesk run {domain}")
        display.say("The first run fetches a model of 480 MB, to match by meaning. The policy says how to do without.")
    return DONE


def _each(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, default_factory=list, show_default=False)


@commands.command()
async def tune(
    domain: Domain,
    *,
    name: Annotated[str | None, Option(metavar="TEXT")] = None,
    about: Annotated[str | None, Option(metavar="TEXT", help="The subject. An empty value removes a key.")] = None,
    timezone: Annotated[str | None, Option(metavar="ZONE")] = None,
    draft_at: Annotated[str | None, Option(metavar="HH:MM", help="The time of the schedule.")] = None,
    publish_at: Annotated[str | None, Option(metavar="HH:MM")] = None,
    source: Sites = None,
    opml: Opml = None,
    as_given: AsGiven = False,
    search: Annotated[list[str], _each("QUERY", "Add a standing search.")],
    server: Annotated[str, Option(metavar="URL", help="For --search. By default the policy's, or arXiv.")] = "",
    mute: Annotated[list[str], _each("SOURCE", "Stop reading a source, and keep it listed.")],
    weight: Annotated[list[str], _each("SOURCE=N", "Weigh a source.")],
    example: Annotated[list[str], _each("TEXT_OR_URL", "Add an example.")],
    include: Annotated[list[str], _each("RULE", "Follow a story.")],
    exclude: Annotated[list[str], _each("RULE", "Mute a host or a subject.")],
    remove: Annotated[bool, Option("--remove", help="Undo --source, --mute, --example, --include, --exclude.")] = False,
    preview: Annotated[bool, Option("--preview", help="Show what would pass, and save nothing.")] = False,
    json: Json = False,
) -> int:
    """Change a policy's subject, sources or times, on record."""
    from nightdesk.acts import policies
    from nightdesk.cli.follower import acts_in
    from nightdesk.setup.preview import previewed

    if remove and (opml or search or weight):
        raise BadInput("--remove does not go with --opml, --search or --weight")
    if not all("=" in each for each in weight):
        raise BadInput("--weight takes a source and a number, as in https://example.org/feed=2")
    verb, sites = "remove" if remove else "add", source or []
    fields: dict[str, object] = {"name": name, "about": about, "timezone": timezone, "draft_at": draft_at}
    fields |= {"publish_at": publish_at, "unmute" if remove else "mute": mute}
    fields |= {f"{verb}_examples": example, f"{verb}_include": include, f"{verb}_exclude": exclude}
    fields |= {"add_searches": [{"query": each, "server": server} for each in search]}
    fields |= {"weights": dict(each.rsplit("=", 1) for each in weight)}
    fields |= {"add_feeds": [*(sites if as_given and not remove else ()), *_imported(opml)]}
    fields |= {"remove_sources": sites} if remove else {"add_sites": [] if as_given else sites}
    try:
        change = PolicyChange.model_validate(fields)
    except ValidationError as error:
        raise BadInput(explain(error)) from None
    workspace = Workspace()
    workspace.read_policy(known_domain(workspace, domain))  # Here its faults may be told in full.
    acts = acts_in(workspace, open_database(workspace))
    if preview:
        found = await previewed(workspace, acts.database, domain, change)
        lines = [f"{len(found.passing)} of {count(found.events, 'recent event')} would pass."]
        lines += [f"  {'+' if each.is_new else ' '} {each.title}" for each in found.passing]
        lines += [*(f"  - {each.title}" for each in found.newly_out), *found.remarks]
        display.result(found, "\n".join(lines), json)
        return DONE
    try:
        saved = await policies.tune(acts, domain, change)
    except NotWritten as error:
        display.section(f"Set or add in {error.file}", error.to_add.splitlines())
        display.section(f"Remove from {error.file}", error.to_remove.splitlines())
        raise
    for each in saved.left_out:
        display.error(f"{each.given} was not added: {each.why}")
    if saved.schedule_is_behind:
        display.warn("Temporal was not reached, so its schedule is as it was. `nightdesk up` syncs it as it starts.")
    display.result(saved, f"{domain}: {saved.summary or 'nothing was changed'}", json)
    return BAD_INPUT if saved.left_out else DONE


def _imported(opml: Path | None) -> list[str]:
    if opml is None:
        return []
    with opml.open("rb") as file:
        feeds, complaints = feeds_in_opml(file, str(opml))
    for complaint in complaints:
        display.warn(complaint)
    return feeds


def _is_local(url: str) -> bool:
    """Whoever types a loopback address at a terminal means it. Nobody means a public name that leads to one."""
    return is_loopback(urlsplit(url).hostname or "")


def _typed_source(url: str) -> str:
    try:
        return web_address(url.strip())
    except ValueError as error:
        raise BadInput(f"--source: {error}") from None


async def _feeds_of(addresses: list[str]) -> list[str]:
    feeds, feedless = [], []
    for url, found in zip(addresses, await discover_each(addresses, _is_local), strict=True):
        shown = without_passwords(url)
        if isinstance(found, NoFeed):
            feedless.append(f"{shown}: no feed was found there ({found})")
        elif isinstance(found, StepError):
            display.warn(f"{shown} is listed as given, since it could not be read: {found}")
            feeds.append(url)
        else:
            if found.url != url:
                display.note(f"{shown}: its feed is {without_passwords(found.url)}")
            for other in found.others[:_OTHERS_SHOWN]:
                display.note(f"  it also names {without_passwords(other)}")
            feeds.append(found.url)
    if feedless:
        advice = (
            "Give the feed's own address. For a page that lists articles, use --as-given and then set its `select`."
        )
        raise BadInput("\n".join([*feedless, advice]))
    return feeds
