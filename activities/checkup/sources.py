"""Reads each source once, as a run would, and follows none of its links."""

import asyncio
from collections.abc import Mapping
from datetime import UTC, datetime

from activities import searxng
from activities.web.client import Web
from activities.web.listings import getter, parse_listing, read_parts, terms_for
from activities.web.pool import Pool
from activities.web.sitemaps import SitemapIndex
from briefing.checkup import Finding, fault, ok, warning
from briefing.failure import StepError
from briefing.policy import Policy
from briefing.policy.sources import Source
from briefing.sources import SourceRecord
from briefing.wording import count

# A policy may have thousands, and the findings travel in one payload.
_MOST_NAMED = 50


async def check_sources(
    web: Web, pool: Pool, domain: str, policy: Policy, known: Mapping[str, SourceRecord]
) -> list[Finding]:
    get = getter(web.get, allow_private=policy.allow_private_hosts, written=policy.written)

    async def trouble_with(source: Source) -> Finding | None:
        subject, record = f"{domain} {source.url}", known.get(source.url)
        if record and record.not_before and record.not_before > datetime.now(UTC):
            detail = f"its server has asked not to be read before {record.not_before:%Y-%m-%d %H:%M} UTC"
            return warning("sources", subject, detail, "Wait. If it goes on asking, raise its `poll_minutes`.")
        try:
            listing = await pool.run(parse_listing, await get(source.url, terms_for(source)), source)
            if isinstance(listing, SitemapIndex):
                listing = await read_parts(get, pool, listing, source)
        except StepError as error:
            again = "Try again later. If it lasts, correct" if error.failure.may_pass else "Correct"
            return warning("sources", subject, str(error), f"{again} the source in the policy, or take it out.")
        if not listing.items:
            return warning("sources", subject, "it lists nothing", "See whether the publisher has moved it.")
        return None

    troubles = list(filter(None, await asyncio.gather(*map(trouble_with, policy.sources))))
    working = len(policy.sources) - len(troubles)
    detail = f"{working} of {count(len(policy.sources), 'source')} gave items"
    fix = "An edition needs at least one. Check the network and any proxy settings, and each source below."
    found = [ok("sources", domain, detail) if working else fault("sources", domain, detail, fix)]
    if server := policy.evidence.searxng_url:
        found.append(await _check_search(web, f"{domain} SearXNG", policy.written.get(server, server)))
    return found + troubles[:_MOST_NAMED]


async def _check_search(web: Web, subject: str, server: str) -> Finding:
    try:
        response = await web.get(searxng.address(server, "news", 1), allow_private=True, max_bytes=searxng.MAX_BYTES)
        searxng.results(response.body)
    except StepError as error:
        fix = "Check `evidence.searxng_url`, and that the server's `search.formats` has json."
        return warning("sources", subject, str(error), fix)
    return ok("sources", subject, "it answers a search")
