"""`users`, `tokens` and `console`."""

import asyncio
import signal
from collections.abc import Sequence

from briefing.failure import BadInput
from nightdesk import logs
from nightdesk.acts import accounts
from nightdesk.cli import display, terminal
from nightdesk.cli.exits import DONE
from nightdesk.cli.lookup import known_domain, workspace_database
from store.access import credentials, users
from store.access.credentials import Credential
from store.access.users import EVERY_DOMAIN, Role, User
from store.database import Transaction
from store.schema import open_database
from store.workspace import Workspace


async def serve_console(host: str, port: int) -> int:
    from nightdesk.console import serving_console

    workspace = Workspace()
    logs.to_standard_error()
    stop = asyncio.Event()
    for each in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(each, stop.set)
    async with serving_console(workspace, open_database(workspace), None, host, port) as console:
        display.say(f"Console: {console.url}")
        if console.first_link:
            display.say(f"Sign in for the first time: {console.first_link}")
        await stop.wait()
    return DONE


async def add(name: str, role: str, domains: Sequence[str], json: bool) -> int:
    if role == "none":
        raise BadInput("a new user needs a role: viewer, reviewer or admin")
    workspace = Workspace()
    database, where = workspace_database(workspace), [known_domain(workspace, each) for each in domains]
    await database.write(accounts.add, terminal.actor(), name, Role(role), where)
    return await link(name, json)


async def grant(name: str, role: str, domains: Sequence[str], json: bool) -> int:
    workspace = Workspace()
    database, given = workspace_database(workspace), None if role == "none" else Role(role)
    # A role can be taken away in a domain that has gone.
    where = [known_domain(workspace, each) if given else each for each in domains]
    user = await database.write(accounts.grant, terminal.actor(), name, given, where)
    return _print(user, _about_user(user), json)


async def link(name: str, json: bool) -> int:
    workspace = Workspace()
    database = workspace_database(workspace)
    path = await database.write(accounts.make_link, terminal.actor(), name)
    user, address = await database.read(users.named, name), workspace.console_link(path)
    told = f"{_about_user(user)}\nThis link signs them in once, within a day:\n{address}"
    return _print(dict(user) | {"link": address}, told, json)


async def remove(name: str, json: bool) -> int:
    user = await workspace_database(Workspace()).write(accounts.remove, terminal.actor(), name)
    return _print(user, f"Removed {user.name}.", json)


async def list_users(json: bool) -> int:
    everyone = await workspace_database(Workspace()).read(users.listed)
    return _print(everyone, "\n".join(map(_about_user, everyone)) or "There are no users.", json)


async def make_token(name: str, label: str, days: int | None, json: bool) -> int:
    token, secret = await workspace_database(Workspace()).write(
        accounts.make_token, terminal.actor(), name, label, days
    )
    display.note(f"Token {token.id} for {token.user}. It cannot be shown again.")
    return _print(dict(token) | {"secret": secret}, secret, json)


async def list_credentials(name: str | None, json: bool) -> int:
    held = await workspace_database(Workspace()).read(
        lambda tx: credentials.listed(tx, None if name is None else users.named(tx, name).name)
    )
    return _print(held, "\n".join(map(_about_credential, held)) or "There are no tokens or sessions.", json)


async def revoke(credential_id: str, json: bool) -> int:
    def work(tx: Transaction) -> Credential:
        accounts.revoke(tx, terminal.actor(), credential := credentials.named(tx, credential_id))
        return credential

    revoked = await workspace_database(Workspace()).write(work)
    return _print(revoked, f"Revoked {revoked.kind} {revoked.id} of {revoked.user}.", json)


def _about_user(user: User) -> str:
    roles = (f"{role} in {'every domain' if where == EVERY_DOMAIN else where}" for where, role in user.roles.items())
    return f"{user.name}: {', '.join(roles) or 'no role'}"


def _about_credential(each: Credential) -> str:
    until = f"until {each.expires_at:%Y-%m-%d}" if each.expires_at else "no expiry"
    return f"{each.id}  {each.kind:<7}  {each.user}  {each.created_at:%Y-%m-%d}, {until}  {each.label}".rstrip()


def _print(value: object, for_people: str, json: bool) -> int:
    if json:
        display.as_json(value)
    else:
        display.say(for_people)
    return DONE
