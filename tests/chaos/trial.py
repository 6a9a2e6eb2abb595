"""One pipeline on one database, with a Temporal server, workers and sites of its own."""

import asyncio
import json
import time
from collections import Counter, defaultdict
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from zoneinfo import ZoneInfo

from briefing.phrases import count
from store.schema import open_database
from store.workspace import Workspace
from tests.chaos import outages
from tests.chaos.baseline.desk import Baseline
from tests.chaos.case import Case
from tests.chaos.faults import strikes
from tests.chaos.patience import Patience, Stuck
from tests.chaos.plans import BASELINE
from tests.chaos.product import Product
from tests.chaos.product.desk import TIMEOUT_SECONDS
from tests.chaos.product.editor import Editor
from tests.chaos.temporal_server import TemporalServer
from tests.chaos.wire import Wire
from tests.chaos.workers import Fleet
from tests.support.postgres import empty_database

_QUESTIONS_EVERY = 0.5
_QUIET_SECONDS = 2


class Trial:
    def __init__(self, name, options, folder, say):
        """`name` is a database's, or BASELINE."""
        self.name, self.options, self.folder = name, options, folder / name
        self.patience, self._say = Patience(name, options.patience), say
        self.cases, self.firings = {}, Counter()
        self.outage, self.one_outage = None, asyncio.Lock()
        self._room = asyncio.Semaphore(options.in_flight)
        # Where it is about noon, so that a repeated trigger does not find that the date has changed.
        self._timezone = f"Etc/GMT{datetime.now(UTC).hour - 12:+}"
        self._day = datetime.now(ZoneInfo(self._timezone)).date()

    @property
    def dossiers(self):
        return [case.dossier for case in self.cases.values()]

    @asynccontextmanager
    async def running(self, temporal_program, postgres_url):
        self.folder.mkdir()
        async with AsyncExitStack() as stack:
            self._timeline = stack.enter_context((self.folder / "timeline.log").open("w", buffering=1))
            self.temporal = await stack.enter_async_context(TemporalServer(temporal_program, self.folder).running())
            wire = await stack.enter_async_context(Wire(self.cases, self.note).serving())
            if self.name == BASELINE:
                self.desk = Baseline(self.temporal.client, wire)
                settings = {"SITE_TIMEOUT_SECONDS": str(TIMEOUT_SECONDS)}
            else:
                settings = self._set_up_product(stack, wire, postgres_url)
            settings["TEMPORAL_ADDRESS"] = self.temporal.address
            self.fleet = Fleet(
                self.desk.worker_module, settings, wire, self.cases, self.folder, self.note, self.patience
            )
            await stack.enter_async_context(self.fleet.running(self.options.workers))
            async with asyncio.TaskGroup() as tasks:
                operator = tasks.create_task(self._watch_questions())
                yield self
                operator.cancel()
                self.tell("stopping its workers and its Temporal server")

    async def ready(self):
        async with self.patience.waiting_for("its workers to start"):
            await self.fleet.all_started(self.options.workers)

    async def play(self, plan):
        async with self._room, asyncio.TaskGroup() as tasks:
            case = self.cases[plan.domain] = Case(plan, self._day, self.folder)
            self.note(case.domain, f"starts, with {json.dumps(plan.faults)} and look-ups at {sorted(plan.look_ups)}")
            faults = {tasks.create_task(strike.run()): strike.fault for strike in strikes(self, case)}
            await Editor(self, case).work()
            case.settle()
            self.note(case.domain, case.dossier.stalled or "has settled")
            for task, fault in faults.items():
                with self._or_stalled(lambda: [case.domain]):
                    async with self.patience.waiting_for(f"the {fault} of {case.domain} to end"):
                        await task

    async def come_to_rest(self):
        """With every fault over. A late receipt may have closed a question, and so let the next version go."""
        self.tell("waiting for its workers to fall idle")
        busy = []
        with self._or_stalled(lambda: busy):
            async with self.patience.waiting_for("its workers to fall idle"):
                await self._quiet(busy)
        async with self.patience.waiting_for("a last look at each edition"):
            going = [case for case in self.cases.values() if not case.dossier.stalled]
            restless = [case for case in going if not await self.desk.is_at_rest(case)]
        if restless:
            self.tell(f"waiting for {count(len(restless), 'edition')} to come to rest")
            await asyncio.gather(*map(self._see_out, restless))
        async with self.patience.waiting_for("the list of questions"):
            await self._read_questions()
        self.tell(f"reading the folders of {count(len(self.cases), 'edition')}")
        for case in self.cases.values():
            case.read_folder()

    async def keep_evidence(self, domain):
        case = self.cases[domain]
        dossier = asdict(replace(case.dossier, asked=list(case.dossier.asked.items())))
        async with self.patience.waiting_for(f"the pipeline's account of {domain}"):
            evidence = {"plan": asdict(case.plan), "dossier": dossier, "pipeline": await self.desk.account(case)}
        text = json.dumps(evidence, indent=1, ensure_ascii=False, default=lambda items: sorted(map(str, items)))
        (self.folder / f"{domain}.json").write_text(text)

    def fired(self, fault, domains, detail=""):
        self.firings[fault] += bool(domains)
        for domain in domains:
            self.cases[domain].dossier.struck_by.add(fault)
            self.note(domain, f"is struck by {fault} {detail}")

    def tell(self, what):
        self.note(None, what)
        self._say(f"{self.name}: {what}")

    def note(self, domain, what):
        print(f"{datetime.now(UTC):%H:%M:%S.%f}"[:-3], domain or "-", what, file=self._timeline)

    def _set_up_product(self, stack, wire, postgres_url):
        url = stack.enter_context(empty_database(postgres_url)) if self.name == "postgresql" else ""
        workspace = Workspace(home=self.folder, database_url=url or None)
        database = stack.enter_context(closing(open_database(workspace)))
        self.desk = Product(self.temporal.client, wire, self._timezone, workspace, database)
        cut, held = (
            partial(outages.connections_cut, postgres_url, url),
            partial(outages.lock_held, workspace.sqlite_file),
        )
        self.outage = cut if url else held
        return {"NIGHTDESK_HOME": str(self.folder), "NIGHTDESK_DATABASE_URL": url}

    @contextmanager
    def _or_stalled(self, domains):
        """Running out of patience is a violation of the editions that `domains` then names, and the trial goes on."""
        try:
            yield
        except Stuck as stuck:
            if not (blamed := domains()):
                raise
            for domain in blamed:
                dossier = self.cases[domain].dossier
                dossier.stalled = dossier.stalled or f"the driver {stuck}"
                self.tell(f"{domain} has stalled: the driver {stuck}")

    async def _see_out(self, case):
        with self._or_stalled(lambda: [case.domain]):
            async with self.patience.waiting_for(f"{case.domain} to come to rest"):
                await Editor(self, case).outcome()

    async def _watch_questions(self):
        while True:
            await self._read_questions()
            await asyncio.sleep(_QUESTIONS_EVERY)

    async def _read_questions(self):
        waiting = defaultdict(set)
        for domain, question, is_open in await self.desk.questions():
            if question not in (asked := self.cases[domain].dossier.asked):
                asked[question] = time.monotonic()
                self.note(domain, f"asks a person about version {question.version} at {question.site}")
            if is_open:
                waiting[domain].add(question)
        for dossier in self.dossiers:
            dossier.waiting = waiting[dossier.domain]

    async def _quiet(self, busy):
        """Keeps in `busy` the editions that were last seen to have an activity running."""
        last_busy = time.monotonic()
        while time.monotonic() - last_busy < _QUIET_SECONDS:
            await asyncio.sleep(0.05)
            if domains := self.fleet.busy_with():
                last_busy, busy[:] = time.monotonic(), sorted(domains)
