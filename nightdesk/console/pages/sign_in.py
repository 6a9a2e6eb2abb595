"""Opening and closing a session."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from briefing.phrases import Phrase
from nightdesk.acts import accounts
from nightdesk.console.context import console_of
from nightdesk.console.guards import SESSION_COOKIE, SIGN_IN_COOKIE, SignedIn, form_token, set_cookie, signing_in
from nightdesk.console.renderer import OWN_PAGE, go_to, page

router = APIRouter()

Field = Annotated[str, Form(max_length=1_000)]

_WRONG = Phrase("That name and password do not match, or there have been too many tries.")
_USED = Phrase("This link has been used, or has expired. An admin can make another.")


@router.get("/sign-in")
async def ask(request: Request, next: str = "/") -> Response:
    return _form(request, next=next)


@router.post("/sign-in", dependencies=[Depends(signing_in)])
async def by_password(request: Request, name: Field = "", password: Field = "", next: Field = "/") -> Response:
    session = await accounts.sign_in_by_password(console_of(request).database, name, password, _device(request))
    if not session:
        return _form(request, status=401, problem=_WRONG, name=name, next=next)
    return _enter(request, session, next if OWN_PAGE.fullmatch(next) else "/")


@router.get("/sign-in/link")
async def offer(request: Request, key: str = "") -> Response:
    """Only shows a button, because mail scanners and chat previews open links."""
    name = await console_of(request).database.read(accounts.user_of_link, key, _browser(request))
    return _form(request, key=key, name=name) if name else _form(request, status=401, problem=_USED)


@router.post("/sign-in/link", dependencies=[Depends(signing_in)])
async def by_link(request: Request, key: Field = "") -> Response:
    session = await console_of(request).database.write(
        accounts.sign_in_by_link, key, _browser(request), _device(request)
    )
    return _enter(request, session, "/") if session else _form(request, status=401, problem=_USED)


@router.post("/sign-out")
async def sign_out(visit: SignedIn) -> Response:
    await visit.database.write(accounts.revoke, visit.acts.actor, visit.credential)
    response = go_to("/sign-in", "signed-out")
    set_cookie(visit.request, response, SESSION_COOKIE, "")
    return response


def _form(request: Request, status: int = 200, **variables: object) -> Response:
    cookie = request.cookies.get(SIGN_IN_COOKIE) or secrets.token_urlsafe(32)
    defaults = {"name": "", "next": "/", "key": None, "csrf": form_token(cookie)}
    response = page(request, "sign-in", status, **defaults | variables)
    if cookie != request.cookies.get(SIGN_IN_COOKIE):
        set_cookie(request, response, SIGN_IN_COOKIE, cookie)
    return response


def _enter(request: Request, session: str, path: str) -> Response:
    response = go_to(path)
    set_cookie(request, response, SESSION_COOKIE, session)
    return response


def _browser(request: Request) -> str:
    return request.cookies.get(SIGN_IN_COOKIE, "")


def _device(request: Request) -> str:
    return request.headers.get("user-agent", "")
