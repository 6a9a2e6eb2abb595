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
from tests.chaos.plans import BASELINE, Fault
from tests.chaos.product import script
from tests.chaos.product.clock import Clock
from tests.chaos.product.desk import timeout_seconds
from tests.chaos.product.editions import Editions
from tests.chaos.product.editor import editor_of
from tests.chaos.product.evidence import Stop
from tests.chaos.product.restore import play_through_a_restore
from tests.chaos.product.scripts import Scripts
from tests.chaos.temporal_server import TemporalServer
from tests.chaos.wire import Wire
from tests.chaos.workers import Fleet
from tests.support.postgres import empty_database

_QUIET_SECONDS = 2


class Trial:
    def __init__(self, name, options, folder, say):
        """`name` is a database's, or BASELINE."""
        self.name, self.options, self.folder = name, options, folder / name
        self.patience, self._say = Patience(name, options.patience), say
        self.cases, self.firings = {}, Counter()
        self.turns, self._clock, self._ahead, self._stops = defaultdict(asyncio.Lock), Clock(self.folder), 0, []
        self._room = asyncio.Semaphore(options.in_flight)
        # Where it is about noon, so that a repeated trigger does not find that the date has changed.
        self._timezone = f"Etc/GMT{datetime.now(UTC).hour - 12:+}"
        self._day = datetime.now(ZoneInfo(self._timezone)).date()

    @property
    def dossiers(self):
        return [case.dossier for case in self.cases.values()]

    @asynccontextmanager
    async def running(self, temporal_program, fork, postgres_url=None):
        self.folder.mkdir()
        async with AsyncExitStack() as stack:
            self._timeline = stack.enter_context((self.folder / "timeline.log").open("w", buffering=1))
            self.temporal = await stack.enter_async_context(TemporalServer(temporal_program, self.folder).running())
            wire = await stack.enter_async_context(Wire(self.cases, self.note).serving())
            if self.name == BASELINE:
                module, self.editions = "tests.chaos.baseline.worker", Baseline(self.temporal.client, wire)
                settings = {"SITE_TIMEOUT_SECONDS": str(timeout_seconds("plain"))}
            else:
                module, settings = "tests.chaos.product.worker", self._set_up_product(stack, wire, postgres_url)
            settings["TEMPORAL_ADDRESS"] = self.temporal.address
            self.fleet = Fleet(partial(fork, module, settings), self.cases, self.folder, self.note)
            await stack.enter_async_context(self.fleet.running(self.options.workers))
            yield self
            self.tell("stopping its workers and its Temporal server")

    async def ready(self):
        async with self.patience.waiting_for("its workers to start"):
            await self.fleet.all_started(self.options.workers)

    async def play_all(self, hands):
        """A restore takes every case back, and asks about each domain. So restores go first, one at a time."""

        async def in_its_turn(plan):
            async with self._room:
                await self.play(self.open_case(plan))

        for plans in (hand for hand in hands if Fault.RESTORE in hand[0].faults):
            await play_through_a_restore(self, plans)
        async with asyncio.TaskGroup() as tasks:
            for (plan,) in (hand for hand in hands if Fault.RESTORE not in hand[0].faults):
                tasks.create_task(in_its_turn(plan))

    def open_case(self, plan):
        case = Case(plan, self._scripts if plan.is_script else self.editions, self._day, self.folder)
        case.dossier.stops += self._stops
        self.cases[plan.domain] = case
        return case

    async def play(self, case):
        plan, kind = case.plan, "a script" if case.plan.is_script else "an edition"
        self.note(case.domain, f"starts as {kind} for {' '.join(plan.targets)}, with {json.dumps(plan.faults)}")
        async with asyncio.TaskGroup() as tasks:
            faults = {tasks.create_task(strike.run()): strike.fault for strike in strikes(self, case)}
            await editor_of(self, case).work()
            case.settle()
            self.note(case.domain, case.dossier.stalled or "has settled")
            for task, fault in faults.items():
                with self._or_stalled(lambda: [case.domain]):
                    async with self.patience.waiting_for(f"the {fault} of {case.domain} to end"):
                        await task
        if isinstance(case.desk, Editions) and not case.dossier.stalled:
            case.desk.retire(case)

    @contextmanager
    def stopped(self, case=None, *, of_withdrawals=False):
        """Notes that the sends of a case, or of all, are stopped for as long as the block lasts."""
        stop = Stop(time.monotonic(), of_withdrawals=of_withdrawals)
        for each in [case] if case else self.cases.values():
            each.dossier.stops.append(stop)
        self._stops += [] if case else [stop]
        yield stop
        stop.until = min(stop.until, time.monotonic())

    def set_clock_ahead(self, seconds):
        """Of the machine's. An approval that is still to come is then due that much sooner, or later."""
        before = time.monotonic()
        self._clock.set_ahead(seconds)
        step, self._ahead, after = seconds - self._ahead, seconds, time.monotonic()
        for case in (case for case in self.cases.values() if not case.settled.is_set()):
            case.dossier.clock_stepped = True
            for approval in (each for each in case.dossier.approvals if each.due > after):
                approval.due = max(before, approval.due - step)
        self.note(None, f"the clock is now {seconds:+.0f} s out")

    async def come_to_rest(self):
        """With every fault over. A late receipt may have closed a question, and so let the next version go."""
        self.tell("waiting for its workers to fall idle")
        busy = []
        with self._or_stalled(lambda: busy):
            async with self.patience.waiting_for("its workers to fall idle"):
                await self._quiet(busy)
        restless = []
        async with self.patience.waiting_for("a last look at each case"):
            for case in self.cases.values():
                await editor_of(self, case).read_questions()
                if not (case.dossier.stalled or await case.desk.is_at_rest(case)):
                    restless.append(case)
        if restless:
            self.tell(f"waiting for {count(len(restless), 'case')} to come to rest")
            await asyncio.gather(*map(self._see_out, restless))
        for case in self.cases.values():
            case.inspect_folders()

    async def keep_evidence(self, domain):
        case = self.cases[domain]
        dossier = asdict(replace(case.dossier, asked=list(case.dossier.asked.items())))
        async with self.patience.waiting_for(f"the pipeline's account of {domain}"):
            evidence = {"plan": asdict(case.plan), "dossier": dossier, "pipeline": await case.desk.account(case)}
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
        self._clock.set_ahead(0)
        database = stack.enter_context(closing(open_database(workspace, self._clock)))
        self.editions = Editions(self.temporal.client, wire, self._timezone, workspace, database)
        self._scripts = Scripts(self.temporal.client, wire, database)
        cut, held = (
            partial(outages.connections_cut, postgres_url, url),
            partial(outages.lock_held, workspace.sqlite_file),
        )
        self.outage = cut if url else held
        return {
            "NIGHTDESK_HOME": str(self.folder),
            "NIGHTDESK_DATABASE_URL": url,
            "NIGHTDESK_WORKFLOWS": script.__name__,
        }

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
                await editor_of(self, case).outcome()

    async def _quiet(self, busy):
        """Keeps in `busy` the editions that were last seen to have an activity running."""
        last_busy = time.monotonic()
        while time.monotonic() - last_busy < _QUIET_SECONDS:
            await asyncio.sleep(0.05)
            if domains := self.fleet.busy_with():
                last_busy, busy[:] = time.monotonic(), sorted(domains)
