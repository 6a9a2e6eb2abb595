"""Tries what an edition will need, from where it will be needed. Nothing is stored or published."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib import import_module
from importlib.metadata import version

from temporalio import activity

from activities.delivery import sends
from activities.late_imports import import_late
from activities.services import implements
from activities.sources import searxng
from activities.sources.listings import Get, getter, read_listing
from activities.targets import open_target
from activities.web.articles import read_article
from activities.web.client import Web
from activities.web.links import follow_link
from activities.web.pool import Pool
from briefing.checkup import CHECK_UP, Checkup, Finding, Setup, fault, ok, warning
from briefing.failure import BadInput, StepError
from briefing.news import Item
from briefing.phrases import count
from briefing.policy import Policy
from briefing.policy.sources import Source
from briefing.policy.targets import TargetSettings
from briefing.sources import SourceRecord
from briefing.sources.resolution import none_readable
from settle import fingerprint
from store.database import Database, StoreUnavailable
from store.memory.sources import source_records
from store.upkeep.checkup import likeness
from store.workspace import Workspace

ARTICLES_TRIED = 3

_SAME_WORKSPACE = "Give the worker this workspace's `domains` folder: see NIGHTDESK_HOME, or its volumes."
_SAME_DATABASE = "Give every worker, console and command the same NIGHTDESK_DATABASE_URL."
# A policy may have thousands, and the findings travel in one payload.
_MOST_NAMED = 50


async def setup_of(workspace: Workspace, database: Database) -> Setup:
    policies = await asyncio.to_thread(_policies, workspace)
    return Setup(version=version("nightdesk"), database=await database.read(likeness), policies=policies)


class Checkups:
    def __init__(self, workspace: Workspace, database: Database | None, web: Web, pool: Pool) -> None:
        self._workspace, self._database, self._web, self._pool = workspace, database, web, pool

    @implements(CHECK_UP)
    async def check_up(self, checkup: Checkup) -> list[Finding]:
        by = activity.client().identity
        return [finding.model_copy(update={"checked_by": by}) for finding in await self.findings(checkup)]

    async def findings(self, checkup: Checkup) -> list[Finding]:
        if checkup.asker:
            return await self._compared_with(checkup.asker, checkup.subject)
        domain = checkup.subject
        try:
            policy = await asyncio.to_thread(self._workspace.read_policy, domain)
        except BadInput as error:
            return [fault(checkup.part, domain, str(error), _SAME_WORKSPACE)]
        if checkup.part == "targets":
            return await asyncio.gather(*(_check_target(self._workspace, domain, each) for each in policy.targets))
        if checkup.part == "models":
            await import_late(import_module, "activities.models.checkup")
            from activities.models.checkup import check_models

            return await check_models(self._workspace.home, domain, policy)
        known = {}
        if self._database:
            with suppress(StoreUnavailable):  # That has a finding of its own.
                known = await self._database.read(source_records, domain)
        return await _check_sources(self._web, self._pool, domain, policy, known)

    async def _compared_with(self, asker: Setup, duty: str) -> list[Finding]:
        assert self._database
        try:
            ours = await setup_of(self._workspace, self._database)
        except StoreUnavailable as error:
            return [fault("workers", duty, str(error), _SAME_DATABASE)]
        found = []
        if ours.database != asker.database:
            detail = f"it has another database ({ours.database}) than this command ({asker.database})"
            found.append(fault("workers", duty, detail, _SAME_DATABASE))
        if differing := sorted({domain for domain, _ in ours.policies.items() ^ asker.policies.items()}):
            detail = f"it does not read the same policy for {', '.join(differing[:20])} in {self._workspace.home}"
            found.append(fault("workers", duty, detail, _SAME_WORKSPACE))
        if ours.version != asker.version:
            detail = f"it runs Nightdesk {ours.version}, and this command {asker.version}"
            found.append(warning("workers", duty, detail, "Upgrade the older, and restart the worker."))
        return found or [ok("workers", duty, "it answers, and has the same database and policies")]


def _policies(workspace: Workspace) -> dict[str, str]:
    policies = {}
    for domain in workspace.domain_folders():
        with suppress(BadInput):
            policies[domain] = fingerprint(workspace.read_policy(domain).model_dump_json())
    return policies


async def _check_sources(
    web: Web, pool: Pool, domain: str, policy: Policy, known: Mapping[str, SourceRecord]
) -> list[Finding]:
    get = getter(web.get, allow_private=policy.allow_private_hosts, written=policy.written)

    async def trouble_with(source: Source) -> Finding | None:
        subject, record = f"{domain} {source.name}", known.get(source.name)
        if record and record.not_before and record.not_before > datetime.now(UTC):
            detail = f"its server has asked not to be read before {record.not_before:%Y-%m-%d %H:%M} UTC"
            return warning("sources", subject, detail, "Wait. If it goes on asking, raise its `poll_minutes`.")
        try:
            listing = await read_listing(get, pool, source)
        except StepError as error:
            again = "Try again later. If it lasts, correct" if error.failure.may_pass else "Correct"
            return warning("sources", subject, str(error), f"{again} the source in the policy, or take it out.")
        if not listing.items:
            fix = "Try a wider query." if source.search else "See whether the publisher has moved it."
            return warning("sources", subject, "it lists nothing", fix)
        if why := await _why_unreadable(web, pool, policy, source, listing.items[:ARTICLES_TRIED]):
            return warning("sources", subject, why, "List a source whose articles Nightdesk can read in its place.")
        gaps.extend(warning("sources", subject, gap, "Try again later.") for gap in listing.gaps)
        return None

    gaps: list[Finding] = []
    sources = policy.every_source
    troubles = list(filter(None, await asyncio.gather(*map(trouble_with, sources))))
    working = len(sources) - len(troubles)
    detail = f"{working} of {count(len(sources), 'source')} gave articles"
    fix = "An edition needs at least one. Check the network and any proxy settings, and each source below."
    found = [ok("sources", domain, detail) if working else fault("sources", domain, detail, fix)]
    if server := policy.evidence.searxng_url:
        found.append(await _check_search(get, pool, f"{domain} SearXNG", server))
    return found + [*troubles, *sorted(gaps, key=lambda gap: gap.subject)][:_MOST_NAMED]


async def _why_unreadable(web: Web, pool: Pool, policy: Policy, source: Source, items: Sequence[Item]) -> str | None:
    """It stops at the first item that would give an edition evidence."""
    obstacles = []
    for item in items:
        if item.stands_alone or (item.text and not item.secondhand):
            return None
        try:
            landing = await follow_link(
                web.get, pool, item.url, allow_private=policy.allow_private_hosts, headline=item.title, source=source
            )
            article = await pool.run(read_article, landing.page, item)
        except StepError as error:
            obstacles.append(error.failure.detail)
            continue
        if article.basis != "summary":
            return None
        obstacles.append(article.obstacle or "")
    return none_readable(obstacles)


async def _check_search(get: Get, pool: Pool, subject: str, server: str) -> Finding:
    try:
        await read_listing(get, pool, searxng.for_headline(server, "news"))
    except StepError as error:
        fix = "Check `evidence.searxng_url`, and that the server's `search.formats` has json."
        return warning("sources", subject, str(error), fix)
    return ok("sources", subject, "it answers a search")


async def _check_target(workspace: Workspace, domain: str, settings: TargetSettings) -> Finding:
    subject, stored = f"{domain} {settings.id}", settings.model_dump(mode="json")
    try:
        # A check may be a read and then a trial of writing, each with the target's own timeout.
        async with asyncio.timeout(3 * settings.timeout_seconds):
            target = await asyncio.to_thread(open_target, stored, workspace, domain)
            return ok("targets", subject, await target.check())
    except BadInput as error:
        detail = str(error)
    except TimeoutError:
        detail = "it did not answer in time"
    except Exception as error:
        detail = f"the check broke off with {sends.log_error(error)}"
    fix = f"Put that right at the target, or under its id in domains/{domain}/policy.yaml."
    if variables := [str(name) for key, name in stored.items() if key.endswith("_env") and name]:
        fix += f" The publishing worker reads {' and '.join(variables)}: restart it after a change."
    return fault("targets", subject, detail, fix)
