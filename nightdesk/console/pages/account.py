"""A user's own password, language, sessions and API tokens."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from activities.phrasebook import phrasebook_for
from briefing.failure import BadInput
from briefing.phrases import Phrase
from nightdesk.acts import accounts
from nightdesk.acts.door import ActRequest
from nightdesk.console.context import FormText, Visit
from nightdesk.console.guards import SignedIn, set_cookie
from nightdesk.console.renderer import LANGUAGE_COOKIE, go_back, go_to, page
from store.access import credentials, subjects

router = APIRouter(prefix="/account")


@router.get("")
async def show(visit: SignedIn) -> Response:
    return await _account(visit)


@router.post("/password")
async def set_password(visit: SignedIn, current: FormText = "", password: FormText = "") -> Response:
    try:
        await accounts.set_password(visit.database, visit.acts.actor, visit.credential, current, password)
    except BadInput as error:
        return await _account(visit, 422, problem=str(error))
    return go_back(visit, "/account", "password", "password")


@router.post("/language")
async def choose_language(visit: SignedIn, language: FormText = "") -> Response:
    response = go_to("/account")
    set_cookie(visit.request, response, LANGUAGE_COOKIE, phrasebook_for([language]).language)
    return response


@router.post("/tokens")
async def make_token(
    visit: SignedIn, label: FormText = "", days: Annotated[int | None, Form(ge=1, le=3650)] = None
) -> Response:
    actor, name = visit.acts.actor, visit.user.name
    request = ActRequest("make-token", subjects.of_tokens(name), Phrase("for {name}", name), ascii((label, days)))
    secret = await visit.make_secret(
        "token", request, lambda tx, seed: accounts.make_token(tx, actor, name, label, days, seed)
    )
    return await _account(visit, secret=secret)


@router.post("/credentials/{credential}/revoke")
async def revoke(visit: SignedIn, credential: str) -> Response:
    await visit.revoke(credential, of=visit.user.name)
    return go_back(visit, "/account", "revoked", "credentials")


@router.get("/openapi.json")
async def describe_api(visit: SignedIn) -> dict[str, object]:
    return visit.request.app.openapi()  # type: ignore[no-any-return]


async def _account(visit: Visit, status: int = 200, problem: str | None = None, secret: str | None = None) -> Response:
    name = visit.user.name
    own, state = await visit.database.read(
        lambda tx: (credentials.listed(tx, name), subjects.of_tokens(name).state(tx))
    )
    asks_current = accounts.must_know_password(visit.user, visit.credential, visit.database.clock())
    variables = {"credentials": own, "current": visit.credential.id, "asks_current": asks_current, "secret": secret}
    return page(visit.request, "account", status, path="/account", problem=problem, state=state, **variables)
