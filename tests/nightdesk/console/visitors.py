"""People and programs that use a console over HTTP."""

import httpx
import lxml.html

from nightdesk.acts import accounts
from store.access.act_log import Actor
from store.access.users import Role

OPERATOR = Actor(by="operator", via="command")


def tree(response):
    return lxml.html.fromstring(response.text)


def words(response):
    return " ".join(tree(response).body.text_content().split())


class Visitor(httpx.AsyncClient):
    """Sends forms as a browser does: with the fields that the page gave them."""

    async def submit(self, page, action, **fields):
        page = await self.get(page) if isinstance(page, str) else page
        form = next(each for each in tree(page).forms if each.action == action)
        given = dict(form.form_values())
        named = {name.partition("@")[0]: name for name in given}  # A line is named here without its revision.
        return await self.post(action, data=given | {named.get(name, name): text for name, text in fields.items()})

    async def follow_link(self, link):
        return await self.submit(link, "/sign-in/link")

    async def csrf(self):
        return tree(await self.get("/account")).forms[0].fields["csrf"]


class Door:
    def __init__(self, served, database, stack):
        self.url, self.first_link, self._database, self._stack = served.url, served.first_link, database, stack

    async def stranger(self, **headers):
        visitor = Visitor(base_url=self.url, follow_redirects=True, headers=headers, timeout=60, trust_env=False)
        return await self._stack.enter_async_context(visitor)

    async def add(self, name, role="reviewer", *domains):
        await self._database.write(accounts.add, OPERATOR, name, Role(role), domains)
        return name

    async def link(self, name):
        return self.url + await self._database.write(accounts.make_link, OPERATOR, name)

    async def signed_in(self, name, **headers):
        visitor = await self.stranger(**headers)
        assert (await visitor.follow_link(await self.link(name))).url.path == "/"
        return visitor

    async def program(self, name, days=None):
        _, secret = await self._database.write(accounts.make_token, OPERATOR, name, "a test", days)
        program = await self.stranger(Authorization=f"Bearer {secret}")
        program.base_url = f"{self.url}/api/v1"
        return program
