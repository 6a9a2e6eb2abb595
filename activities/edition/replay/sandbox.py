"""What a replayed node is given in place of the journal, the value store, the web and the model."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Concatenate, NoReturn, ParamSpec, TypeVar

from activities.edition.journal import Input, Journal, Output, Step, Tried, as_step_error
from activities.edition.node import Node
from activities.models.caller import Caller
from activities.web.client import Web
from activities.web.pool import Pool
from activities.web.response import Response
from activities.web.terms import Terms
from briefing.failure import ErrorClass, Failure, StepError
from briefing.messages import NodeCall
from briefing.policy.models import Model, Writer
from briefing.policy.passwords import without_passwords
from briefing.prompts import Prompt, Reply
from briefing.record import Ref
from briefing.run.contract import Breach, Permission
from briefing.run.state import RunState
from settle import Authority, Work
from settle.sql import committed
from store import values
from store.database import StoreUnavailable, Transaction
from store.runs.model_calls import Account
from store.runs.recordings import PastDatabase
from store.values import DamagedValue, Packed
from store.workspace import Workspace

P = ParamSpec("P")
T = TypeVar("T")

_MEMORY_STEPS = ("find_horizon", "find_held", "find_lessons", "find_backlog")
"""Of the steps of a node that may read the web, those that do not. They are never done afresh."""

_UNANSWERED: ContextVar[list[str]] = ContextVar("unanswered")


@dataclass
class Sandbox:
    """Whatever a replay makes is kept here, in memory, over a database that it can only read."""

    workspace: Workspace
    database: PastDatabase
    web: Web
    pool: Pool
    reread: bool
    fetched: dict[str, datetime] = field(default_factory=dict)
    not_stored: set[str] = field(default_factory=set)
    """Addresses that a node wanted, and that the run never read."""
    unanswered: list[str] = field(default_factory=list)
    """The purpose of each prompt that has no recorded reply."""
    results: dict[Work, Ref] = field(default_factory=dict)
    _values: dict[Ref, Packed] = field(default_factory=dict)

    async def keep(self, value: object) -> Ref:
        packed = await asyncio.to_thread(values.pack, value)
        return self._values.setdefault(packed.ref, packed).ref

    async def load(self, refs: dict[str, Ref], kind: type[T]) -> dict[str, T]:
        elsewhere = {key: ref for key, ref in refs.items() if ref not in self._values}
        stored = await self.database.read(values.load_by_key, elsewhere, kind) if elsewhere else {}
        return {
            key: stored[key] if key in stored else values.unpack(ref, self._values[ref].body, kind)
            for key, ref in refs.items()
        }

    async def load_one(self, ref: Ref, kind: Any) -> Any:
        return (await self.load({ref: ref}, kind))[ref]


class ReplayNode(Node):
    """What it records for its commit is never run, as it has no commit."""

    def __init__(self, sandbox: Sandbox, call: NodeCall, state: RunState) -> None:
        super().__init__(sandbox, call, state, _ReplayJournal(sandbox, call), prefetched={})
        self._sandbox = sandbox

    async def load(self, refs: dict[str, Ref], kind: type[T]) -> dict[str, T]:
        return await self._sandbox.load(refs, kind)

    async def _get(self, url: str, *, allow_private: bool, max_bytes: int, terms: Terms) -> Response:
        if not self._sandbox.reread:
            self._sandbox.not_stored.add(without_passwords(url))
            raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, "the run has no stored copy of it")
        self._sandbox.fetched[without_passwords(url)] = self._sandbox.database.clock()
        return await super()._get(url, allow_private=allow_private, max_bytes=max_bytes, terms=terms)

    async def _run_query(self, query: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """The past is looked up by the query itself, in a database that takes no writes."""
        return await self._sandbox.database.read(query, *args, **kwargs)

    def _new_caller(self, account: Account, writer: Writer) -> Caller:
        return _RecordedCaller(self._sandbox.database, account, writer, self.produced, self.written)


class _RecordedCaller(Caller):
    async def _call(self, model: Model, request: str, prompt: Prompt, read: Callable[[Reply], T]) -> NoReturn:
        _UNANSWERED.get().append(prompt.purpose)
        detail = f"{model.name} has no recorded reply to this prompt, and a replay calls no model"
        raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, detail)


class _ReplayJournal(Journal):
    """The steps of a pure node are done again. Those of any other are what the run saw of the world, and are kept."""

    def __init__(self, sandbox: Sandbox, call: NodeCall) -> None:
        super().__init__(sandbox.database, Authority(call.edition.id, call.revision, call.epoch), call.contract.retry)
        self._sandbox, self._contract = sandbox, call.contract

    async def keep(self, value: object) -> Ref:
        return await self._sandbox.keep(value)

    def pause_after(self, error: StepError) -> None:
        """Each item gets one attempt."""

    async def try_each(
        self,
        step: Step[Output],
        items: Sequence[Input],
        perform: Callable[[Input], Awaitable[Output]],
        *,
        at_once: int = 1,
    ) -> list[Output | Failure]:
        works = await asyncio.to_thread(lambda: [step.work(item) for item in items])
        recorded, results, slots = await self._recorded(step, works), self._sandbox.results, asyncio.Semaphore(at_once)
        if not self._is_redone(step):
            results |= recorded

        async def do(work: Work, item: Input) -> None:
            async with slots:
                results[work] = await self._redo(step, perform, item, recorded.get(work))

        missing = {work: item for work, item in zip(works, items, strict=True) if work not in results}
        await asyncio.gather(*(do(work, item) for work, item in missing.items()))
        found = await self._load(step, {work: results[work] for work in works})
        return [found[work] for work in works]

    def do_ahead(self, step: Step[Output], item: Input, perform: Callable[[Input], Awaitable[Output]]) -> None:
        """Each step is left to its own node."""

    async def values_so_far(self, step: Step[Output], items: Sequence[Input]) -> dict[Input, Output]:
        works = {step.work(item): item for item in items}
        found = await self._load(step, {} if self._is_redone(step) else await self._recorded(step, list(works)))
        return {works[work]: value for work, value in found.items() if not isinstance(value, Failure)}

    def _is_redone(self, step: Step[Any]) -> bool:
        reads_the_web = Permission.READ_WEB in self._contract.permissions and step.name not in _MEMORY_STEPS
        return self._contract.pure or (reads_the_web and self._sandbox.reread)

    async def _redo(
        self, step: Step[Output], perform: Callable[[Input], Awaitable[Output]], item: Input, recorded: Ref | None
    ) -> Ref:
        unanswered: list[str] = []
        _UNANSWERED.set(unanswered)
        tried: Tried[Any]
        try:
            tried = Tried(value=await perform(item))
        except (StoreUnavailable, DamagedValue, Breach):
            raise
        except Exception as error:
            tried = Tried(failure=as_step_error(error).failure)
        ref = await self.keep(tried)
        if unanswered and ref != recorded:
            if recorded and (await self._sandbox.load_one(recorded, step.stored_type)).failure:
                return recorded  # The run got no reply either, and this is why.
            self._sandbox.unanswered.append(unanswered[0])
        return ref

    async def _recorded(self, step: Step[Any], works: Sequence[Work]) -> dict[Work, Ref]:
        """Under any version of the step, since a copy is still the run's after an upgrade."""
        wanted = {replace(work, version=n): work for work in works for n in range(1, step.version + 1)}
        found = await self._database.read(lambda tx: committed(tx.db, self._authority.scope, list(wanted)))
        return {work: found[versioned] for versioned, work in wanted.items() if versioned in found}

    async def _load(self, step: Step[Output], refs: dict[Work, Ref]) -> dict[Work, Output | Failure]:
        loaded = await self._sandbox.load({ref: ref for ref in refs.values()}, step.stored_type)
        return {work: loaded[ref].failure or loaded[ref].value for work, ref in refs.items()}
