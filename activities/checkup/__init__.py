"""Tries what an edition will need, from where it will be needed. Nothing is stored or published."""

import asyncio
from contextlib import suppress
from importlib.metadata import version

from temporalio import activity

from activities.checkup.sources import check_sources
from activities.checkup.targets import check_targets
from activities.late_imports import imported
from activities.web.client import Web
from activities.web.pool import Pool
from briefing.checkup import Checkup, Finding, Setup, fault, ok, warning
from briefing.failure import BadInput
from settle import fingerprint
from store.database import Database, StoreUnavailable
from store.memory.sources import source_records
from store.upkeep.checkup import likeness
from store.workspace import Workspace

_SAME_WORKSPACE = "Give the worker this workspace's `domains` folder: see NIGHTDESK_HOME, or its volumes."
_SAME_DATABASE = "Give every worker, console and command the same NIGHTDESK_DATABASE_URL."


async def setup_of(workspace: Workspace, database: Database) -> Setup:
    policies = await asyncio.to_thread(_policies, workspace)
    return Setup(version=version("nightdesk"), database=await database.read(likeness), policies=policies)


class Checkups:
    def __init__(self, workspace: Workspace, database: Database | None, web: Web, pool: Pool) -> None:
        self._workspace, self._database, self._web, self._pool = workspace, database, web, pool

    @activity.defn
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
            return await check_targets(self._workspace, domain, policy)
        if checkup.part == "models":
            models = await imported("activities.checkup.models")
            return list(await models.check_models(self._workspace.home, domain, policy))
        known = {}
        if self._database:
            with suppress(StoreUnavailable):  # That has a finding of its own.
                known = await self._database.read(source_records, domain)
        return await check_sources(self._web, self._pool, domain, policy, known)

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
