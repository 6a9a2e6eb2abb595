"""Everybody's roles and credentials, and the record of acts, for an admin of every domain."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from briefing.failure import BadInput
from nightdesk import people
from nightdesk.console.context import Visit
from nightdesk.console.guards import Admin
from nightdesk.console.rendering import go_to, page
from store.access import acts, credentials, users
from store.access.users import EVERY_DOMAIN, Role

router = APIRouter(prefix="/users")

Field = Annotated[str, Form()]

_ACTS_SHOWN = 100


@router.get("")
async def show(visit: Admin) -> Response:
    return await _users(visit)


@router.post("")
async def add(visit: Admin, role: Annotated[Role, Form()], where: Field, name: Field = "") -> Response:
    try:
        user = await visit.database.write(people.add, visit.office.actor, name, role, [where])
    except BadInput as error:
        return await _users(visit, 422, problem=str(error), name=name)
    return await make_link(visit, user.name)


@router.post("/roles")
async def grant(visit: Admin, name: Field, role: Annotated[Role | Literal["none"], Form()], where: Field) -> Response:
    if where == EVERY_DOMAIN:
        _not_oneself(visit, name)
    await visit.database.write(people.grant, visit.office.actor, name, None if role == "none" else role, [where])
    return go_to("/users", "saved")


@router.post("/links")
async def make_link(visit: Admin, name: Field) -> Response:
    path = await visit.database.write(people.make_link, visit.office.actor, name)
    console = visit.office.workspace.console_url or str(visit.request.base_url)
    return await _users(visit, link=(name, console.rstrip("/") + path))


@router.post("/removals")
async def remove(visit: Admin, name: Field) -> Response:
    _not_oneself(visit, name)
    await visit.database.write(people.remove, visit.office.actor, name)
    return go_to("/users", "saved")


@router.post("/credentials/{credential}/revoke")
async def revoke(visit: Admin, credential: str) -> Response:
    await visit.database.write(lambda tx: people.revoke(tx, visit.office.actor, credentials.named(tx, credential)))
    return go_to("/users", "revoked")


def _not_oneself(visit: Visit, name: str) -> None:
    if users.folded(name) == visit.user.name:
        raise BadInput("you would lock yourself out: another admin, or `nightdesk users`, can do that")


async def _users(visit: Visit, status: int = 200, **variables: object) -> Response:
    everyone, held, record = await visit.database.read(
        lambda tx: (users.listed(tx), credentials.listed(tx), acts.newest(tx, None, _ACTS_SHOWN))
    )
    known = {"users": everyone, "credentials": held, "acts": record, "domains": await visit.domains()}
    return page(visit.request, "users", status, **known | {"link": None, "name": ""} | variables)
