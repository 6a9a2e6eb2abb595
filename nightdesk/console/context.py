"""What every route has to hand: the workspace, and the user who asks."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Annotated, Literal

from fastapi import Form, HTTPException, Query, Request

from briefing.failure import BadInput
from briefing.ids import edition_named
from briefing.phrases import Phrase
from briefing.run.status import RunStatus
from nightdesk.acts import accounts, repairs
from nightdesk.acts.door import ActRequest, Acts
from nightdesk.console import views
from nightdesk.console.views import ShownEffect, ShownLetter, ShownRun, ShownStop
from nightdesk.errors import Moved
from nightdesk.temporal.waker import Wake, Waker
from settle.effects import Effect
from store import rechecks, stops
from store.access import credentials, subjects
from store.access.credentials import Credential
from store.access.users import User
from store.database import Database, Transaction
from store.delivery import dead_letters
from store.delivery.dead_letters import DeadLetter
from store.rechecks import StoredFinding
from store.reports import overview
from store.reports.metrics import Metrics, measure
from store.runs import Run, find_run
from store.runs.lifecycle import is_at_rest
from store.workspace import Workspace

MAX_BODY_BYTES = 2**20
MAX_FORM_FIELDS = 5_000
REQUESTS_A_MINUTE = 600
SIGN_INS_A_MINUTE = 20
SECONDS_TO_REST = 8

FormText = Annotated[str, Form()]
Skip = Annotated[int, Query(ge=0, le=10**9)]
WideStop = Literal["all", "publish"]


class RateLimit:
    def __init__(self, most_a_minute: int) -> None:
        self._most, self._counts = most_a_minute, Counter[str]()
        self._minute: datetime | None = None

    def count(self, caller: str, now: datetime) -> None:
        if (minute := now.replace(second=0, microsecond=0)) != self._minute:
            self._minute, self._counts = minute, Counter()
        self._counts[caller] += 1
        if self._counts[caller] > self._most:
            raise HTTPException(
                429, Phrase("more than {most} requests in a minute", self._most), {"Retry-After": str(60 - now.second)}
            )


@dataclass(frozen=True)
class Console:
    workspace: Workspace
    database: Database
    waker: Waker
    requests: RateLimit = field(default_factory=lambda: RateLimit(REQUESTS_A_MINUTE))
    sign_ins: RateLimit = field(default_factory=lambda: RateLimit(SIGN_INS_A_MINUTE))


def console_of(request: Request) -> Console:
    console: Console = request.app.state.console
    return console


@dataclass(frozen=True)
class Visit:
    """A request that has passed its route's guard."""

    request: Request
    user: User
    credential: Credential
    acts: Acts
    seed: str = field(repr=False)
    """A secret of this session and this form, which is stored nowhere."""

    @property
    def console(self) -> Console:
        return console_of(self.request)

    @property
    def database(self) -> Database:
        return self.acts.database

    async def domains(self) -> list[str]:
        """Those that the user may see, and that have a policy or a run."""
        ran = await self.database.read(overview.domains_with_runs)
        return [each for each in sorted({*self.acts.workspace.domain_folders(), *ran}) if self.user.may("viewer", each)]

    async def domain(self, name: str) -> str:
        if name not in await self.domains():
            raise HTTPException(404, Phrase("no such domain: {name}", name))
        return name

    async def run(self, name: str) -> Run:
        try:
            return await self.database.read(find_run, name)
        except BadInput:
            raise HTTPException(404, Phrase("no such run: {name}", name)) from None

    async def effect(self, domain: str, key: str) -> Effect:
        """The guard has checked `domain`, so an effect of any other is not there."""
        with suppress(BadInput):
            if edition_named((effect := await self.database.read(repairs.effect_named, key)).scope).domain == domain:
                return effect
        raise HTTPException(404, Phrase("{domain} has no such delivery", domain))

    async def letter(self, domain: str, number: int) -> DeadLetter:
        with suppress(BadInput):
            if (letter := await self.database.read(dead_letters.find, number)).domain == domain:
                return letter
        raise HTTPException(404, Phrase("{domain} has no dead letter {number}", domain, number))

    async def finding(self, run: str, finding_id: str) -> StoredFinding:
        """The guard has checked the domain of `run`, so a finding of any other edition is not there."""
        edition = (await self.run(run)).edition.id
        with suppress(BadInput):
            if (finding := await self.database.read(rechecks.find, finding_id)).edition == edition:
                return finding
        raise HTTPException(404, Phrase("{edition} has no such finding", edition))

    async def stops(self) -> list[ShownStop]:
        in_force = await self.database.read(stops.in_force)
        return [views.shown_stop(each) for each in in_force if not each.domain or self.user.may("viewer", each.domain)]

    async def effects(self) -> list[ShownEffect]:
        unfinished = await asyncio.to_thread(overview.unfinished_deliveries, self.database, self.user.domains)
        return [views.shown_effect(each) for each in unfinished]

    async def letters(self) -> list[ShownLetter]:
        def read(tx: Transaction) -> list[ShownLetter]:
            unfinished = dead_letters.listed(tx, None)
            return [views.shown_letter(tx, each) for each in unfinished if self.user.may("viewer", each.domain)]

        return await self.database.read(read)

    async def history(self, domain: str | None, status: RunStatus | None, limit: int, skip: int) -> list[ShownRun]:
        domains = [await self.domain(domain)] if domain else self.user.domains
        return await self.database.read(
            lambda tx: [
                views.shown_run(tx, each, self.user) for each in overview.history(tx, domains, status, limit, skip)
            ]
        )

    async def make_secret(
        self, kind: credentials.Kind, act: ActRequest, issue: Callable[[Transaction, str], object]
    ) -> str:
        """`issue` makes a credential from the seed that it is given. A repeat gets the same one, while that works."""
        act = replace(act, names=f"{self.seed} {act.names}", at_stake=lambda _: "a repeat would make another")
        await self.acts.once(act, lambda tx: issue(tx, self.seed))
        secret = credentials.secret_from(kind, self.seed)
        if not await self.database.read(credentials.presented, kind, secret):
            raise Moved(Phrase("what this form made has since been used or revoked, so nothing was done"))
        return secret

    async def revoke(self, credential_id: str, *, of: str | None) -> None:
        """One of the user `of`, or anybody's."""

        def work(tx: Transaction) -> None:
            if not (found := next((each for each in credentials.listed(tx, of) if each.id == credential_id), None)):
                raise HTTPException(404, Phrase("there is no such session or token any more"))
            accounts.revoke(tx, self.acts.actor, found)

        await self.acts.once(ActRequest("revoke", subjects.of_credential(credential_id), names=credential_id), work)

    async def metrics(self, domain: str | None, days: int) -> Metrics:
        domains, now = [await self.domain(domain)] if domain else self.user.domains, self.database.clock()
        return await self.database.read(measure, domains, now - timedelta(days=days), now)

    async def wait_for(self, wake: Wake) -> None:
        """Gives the runs a few seconds to come to rest, so that the next page can show the result."""
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_TO_REST):
                for run in wake.runs if wake.heard else ():
                    while not await is_at_rest(self.database, run, with_delivery=True):  # noqa: ASYNC110 - SQL has no event.
                        await asyncio.sleep(0.2)
