"""The activity of a recheck. It reads the web and writes findings, and has no way to any target."""

import asyncio
from collections.abc import Sequence

from activities import wake
from activities.rechecks.comparison import compare
from activities.rechecks.reader import ArticleReader
from activities.services import Services, implements
from briefing.failure import BadInput, StepError
from briefing.ids import Edition
from briefing.messages import RECHECK_PAGES, Recheck, RecheckReport
from briefing.news import Page
from briefing.phrases import Phrase
from briefing.policy import Policy
from briefing.policy.runs import Tool
from briefing.run.rechecks import Baseline, Comparison, Quotation
from store import stops
from store.database import Transaction
from store.rechecks import baselines, consequences, visits
from store.rechecks.quotations import texts_of, watched_editions
from store.runs import find_run

_TOOLS = (Tool.WEB_FETCH, Tool.SOURCE_PARSER, Tool.LOCAL_STORE)
# For an edition whose text keeps changing while it is compared. The next recheck has the rest.
_MOST_TRIES = 3


def why_not(tx: Transaction, domain: str, policy: Policy) -> str | None:
    """What keeps a domain's pages from being read again."""
    if lacking := [tool for tool in _TOOLS if tool not in policy.allowed_tools]:
        return Phrase("a recheck needs {tool}, which is not in the policy's allowed_tools", lacking[0])
    return str(stop) if (stop := stops.pause_of(tx, domain)) else None


class RecheckActivities:
    def __init__(self, services: Services) -> None:
        self._services = services

    @implements(RECHECK_PAGES)
    async def recheck_pages(self, request: Recheck) -> RecheckReport:
        """Each page and each edition is committed by itself, and another attempt records nothing twice."""
        try:
            policy = await asyncio.to_thread(self._services.workspace.read_policy, request.domain)
        except BadInput as error:
            return RecheckReport(refused=str(error))
        if refused := await self._services.database.read(why_not, request.domain, policy):
            return RecheckReport(refused=refused)
        return await _Recheck(self._services, request, policy).run()


class _Recheck:
    def __init__(self, services: Services, request: Recheck, policy: Policy) -> None:
        self._services, self._database = services, services.database
        self._request, self._policy = request, policy
        self._reader = ArticleReader(services, request.domain, policy)
        self._urls: set[str] = set()
        self._missing: set[str] = set()
        self._unread: dict[str, str] = {}

    async def run(self) -> RecheckReport:
        request = self._request
        if request.day:
            editions = [Edition(domain=request.domain, day=request.day)]
        else:
            today = self._database.clock().astimezone(self._policy.zone).date()
            editions = await self._database.read(watched_editions, request.domain, today)
        try:
            outcomes = await asyncio.gather(*map(self._check_edition, editions), return_exceptions=True)
        finally:
            self._reader.close()
        if not (request.day or request.missing):
            await self._database.write(visits.note_recheck, request.domain, self._urls)
        for outcome in outcomes:
            if outcome is not None:
                raise outcome
        unread = self._reader.unread | self._unread
        if request.day and unread and not request.missing:
            await self._database.write(consequences.note_unread, editions[0], unread)
        return RecheckReport(pages=len(self._urls), unread=unread, missing=tuple(sorted(self._missing)))

    async def _check_edition(self, edition: Edition) -> None:
        """Its findings are recorded as soon as its own pages are in, however slow another edition's are."""
        comparisons: dict[Quotation, Comparison] = {}
        for _ in range(_MOST_TRIES):
            texts = await self._database.read(texts_of, edition)
            wanted = [each for each in texts.quotations if each not in comparisons and self._concerns(each)]
            if not wanted:
                return
            self._urls.update(each.url for each in wanted)
            read = await self._database.read(baselines.load, wanted)
            compared = await asyncio.gather(*map(self._compare, read))
            comparisons |= zip((each.quotation for each in read), compared, strict=True)
            await self._database.write(consequences.record, edition, comparisons)
            await self._tell(edition, list(comparisons.values()))

    def _concerns(self, quotation: Quotation) -> bool:
        return not self._request.missing or quotation.url in self._request.missing

    async def _compare(self, then: Baseline) -> Comparison:
        listed = None if self._request.missing else await self._reader.listed(then)
        page = await self._reader.page(then)
        if isinstance(page, Page) and page.fetched_at < then.article.fetched_at:
            page = None  # A run has read it since, and its own words would look like a change.
        try:
            comparison: Comparison = await self._services.pool.run(compare, then, listed, page)
        except StepError as error:
            self._unread[then.quotation.url] = error.failure.detail
            return Comparison()
        if not self._request.missing and comparison.is_gone:
            self._missing.add(then.quotation.url)
            return comparison.without("page")
        if page and then.article.basis == "page" and "page" not in comparison.witnesses:
            self._unread[then.quotation.url] = Phrase("the page does not show the article")
        return comparison

    async def _tell(self, edition: Edition, comparisons: Sequence[Comparison]) -> None:
        """Even of what was recorded before, since the worker that recorded it may have died just then."""
        if not any(each.found for each in comparisons):
            return
        run = await self._database.read(find_run, edition.id)
        if not run.status.at_rest:
            await wake.wake_run(self._services.client, self._database, run)
        if self._policy.notify.variables:
            await wake.wake_notifier(self._services.client, edition.domain)
