"""Everybody's roles and credentials, and the record of acts, for an admin of every domain."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from briefing.failure import BadInput
from briefing.phrases import Phrase
from kernel.messages import domain_of_script
from nightdesk.acts import accounts
from nightdesk.acts.door import ActRequest
from nightdesk.console.context import FormText, Visit
from nightdesk.console.guards import Admin
from nightdesk.console.renderer import go_back, page
from nightdesk.errors import Moved
from store.access import act_log, credentials, subjects, users
from store.access.users import EVERY_DOMAIN, Role
from store.database import Transaction
from store.reports import scripts

router = APIRouter(prefix="/users")


_ACTS_SHOWN = 100


@router.get("")
async def show(visit: Admin, changed: str = "") -> Response:
    return await _users(visit, changed=changed)


@router.post("")
async def add(visit: Admin, role: Annotated[Role, Form()], where: FormText, name: FormText = "") -> Response:
    def work(tx: Transaction, seed: str) -> None:
        accounts.make_link(tx, visit.acts.actor, accounts.add(tx, visit.acts.actor, name, role, [where]).name, seed)

    try:
        secret = await visit.make_secret("link", _request("add-user", name, role, where), work)
    except (BadInput, Moved) as error:
        status = 409 if isinstance(error, Moved) else 422
        return await _users(visit, status, problem=str(error), adding={"name": name, "role": role, "where": where})
    return await _with_link(visit, name, secret)


@router.post("/roles")
async def grant(
    visit: Admin, name: FormText, role: Annotated[Role | Literal["none"], Form()], where: FormText
) -> Response:
    if where == EVERY_DOMAIN:
        _not_oneself(visit, name)
    given = None if role == "none" else role
    request = _request("grant", name, role, where)
    await visit.acts.once(request, lambda tx: accounts.grant(tx, visit.acts.actor, name, given, [where]))
    return go_back(visit, "/users", "granted", "users", changed=users.folded(name))


@router.post("/links")
async def make_link(visit: Admin, name: FormText) -> Response:
    secret = await visit.make_secret(
        "link", _request("make-link", name), lambda tx, seed: accounts.make_link(tx, visit.acts.actor, name, seed)
    )
    return await _with_link(visit, name, secret)


@router.post("/removals")
async def remove(visit: Admin, name: FormText) -> Response:
    _not_oneself(visit, name)
    await visit.acts.once(_request("remove-user", name), lambda tx: accounts.remove(tx, visit.acts.actor, name))
    return go_back(visit, "/users", "removed", "users")


@router.post("/credentials/{credential}/revoke")
async def revoke(visit: Admin, credential: str) -> Response:
    await visit.revoke(credential, of=None)
    return go_back(visit, "/users", "revoked", "credentials")


def _request(act: str, name: str, *choices: str) -> ActRequest:
    return ActRequest(act, subjects.of_users(), users.parse_name(name), ascii(choices))


async def _with_link(visit: Visit, name: str, secret: str) -> Response:
    console = visit.acts.workspace.console_url or str(visit.request.base_url)
    link = console.rstrip("/") + accounts.link_path(secret)
    return await _users(visit, link=(users.folded(name), link), changed=users.folded(name))


def _not_oneself(visit: Visit, name: str) -> None:
    if users.folded(name) == visit.user.name:
        raise BadInput(Phrase("you would lock yourself out: another admin can do that"))


async def _users(visit: Visit, status: int = 200, **variables: object) -> Response:
    def read(tx: Transaction) -> dict[str, object]:
        return {
            "users": users.listed(tx),
            "state": subjects.of_users().state(tx),
            "credentials": credentials.listed(tx),
            "current": visit.credential.id,
            "acts": act_log.newest(tx, None, _ACTS_SHOWN),
        }

    defaults = {"link": None, "changed": "", "adding": {"name": "", "role": Role.REVIEWER, "where": None}}
    of_scripts = map(domain_of_script, await visit.database.read(scripts.keys, None))
    known = await visit.database.read(read) | {"path": "/users", "domains": [*await visit.domains(), *of_scripts]}
    return page(visit.request, "users", status, **defaults | known | variables)
