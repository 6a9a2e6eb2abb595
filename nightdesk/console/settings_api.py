"""The API's operations on a domain's settings."""

import asyncio

from fastapi import Depends, Query
from pydantic import Field

from briefing.policy.changes import DomainSettings, Entries, PolicyChange, Rules, Search, settings_of
from briefing.policy.sources import MAX_SOURCES
from nightdesk.acts import policies
from nightdesk.acts.policies import Saved
from nightdesk.console import api
from nightdesk.console.api import Admin, Reviewer, Viewer
from nightdesk.setup.policy_file import PolicyFile
from nightdesk.setup.preview import Preview, previewed
from store import policy_files
from store.access.act_log import Act

router = api.make_router()


def _seen(seen: str | None = Query(None, description="The `state` of the settings, which is required.")) -> None:
    """For the description. The guard hands it to `Acts`."""


class ShownSettings(DomainSettings):
    writable: bool
    history: list[Act]
    state: str = Field(description="Send it as `seen` with a change.")


class NewDomain(api.Body):
    name: str
    about: str | None = None
    timezone: str | None = None
    draft_at: str | None = None
    publish_at: str | None = None
    add_sites: Entries = ()
    add_feeds: tuple[str, ...] = Field((), max_length=MAX_SOURCES)
    add_searches: tuple[Search, ...] = ()


@router.post("/domains", status_code=201)
async def create_domain(visit: Admin, body: NewDomain) -> Saved:
    """Its id is made from its name."""
    return await policies.create(visit.acts, PolicyChange(**dict(body)))


@router.get("/domains/{domain}/settings")
async def show_settings(visit: Viewer, domain: str) -> ShownSettings:
    workspace = visit.acts.workspace
    file = await asyncio.to_thread(PolicyFile.read, workspace, await visit.domain(domain))
    return ShownSettings(
        **dict(settings_of(file.policy)),
        writable=policy_files.is_writable(workspace.policy_file(domain)),
        history=await visit.database.read(policies.history, domain),
        state=await visit.database.read(file.state),
    )


@router.post("/domains/{domain}/settings", dependencies=[Depends(_seen)])
async def change_settings(visit: Admin, domain: str, body: PolicyChange) -> Saved:
    """If the file is read-only, the 409 also has `file`, and the lines `to_add` and `to_remove`."""
    return await policies.tune(visit.acts, await visit.domain(domain), body)


@router.post("/domains/{domain}/rules", dependencies=[Depends(_seen)])
async def change_rules(visit: Reviewer, domain: str, body: Rules) -> Saved:
    """Follows a story with `include`, or mutes a host or a subject with `exclude`."""
    return await policies.tune(visit.acts, await visit.domain(domain), PolicyChange(**dict(body)))


@router.post("/domains/{domain}/settings/preview")
async def preview_settings(visit: Admin, domain: str, body: PolicyChange) -> Preview:
    """What would pass among the recent articles. Nothing is saved."""
    return await previewed(visit.acts.workspace, visit.database, await visit.domain(domain), body)
