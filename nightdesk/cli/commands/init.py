"""`init`: starts a domain."""

import asyncio
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from activities.sources.discovery import NoFeed, discover
from activities.web.client import Web
from activities.web.pool import Pool
from briefing.failure import BadInput, StepError
from briefing.ids import parse_domain
from briefing.phrases import count
from briefing.policy.passwords import without_passwords
from nightdesk.cli import display, scaffold
from nightdesk.cli.arguments import Domain, Json, group
from nightdesk.cli.exits import DONE
from nightdesk.cli.scaffold import feeds_in_opml
from store.workspace import Workspace

commands = group()

_SECONDS_FOR_A_FETCH = 10
_OTHERS_SHOWN = 10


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
    async with Web(seconds=_SECONDS_FOR_A_FETCH) as web, Pool() as pool:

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
