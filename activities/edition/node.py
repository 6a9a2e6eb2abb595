"""All that a node's code can reach. Each way in checks the node's contract first."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from activities.edition.journal import Journal
from activities.edition.permissions import confined
from activities.models.caller import Caller
from activities.web.client import Web
from activities.web.pool import Pool
from activities.web.response import Response
from activities.web.terms import PLAIN, Terms
from briefing.failure import BadInput, ErrorClass, Failure, Handling, StepError
from briefing.ids import checkpoint_id
from briefing.messages import NodeCall
from briefing.news import Article
from briefing.phrases import Phrase
from briefing.policy import Policy
from briefing.policy.models import Writer
from briefing.policy.passwords import Written
from briefing.policy.runs import EVERY_TOOL, Tool, Tools
from briefing.record import Record, Ref
from briefing.run.contract import LAST_NODE, Breach, NodeContract, NodeOutcome, Permission
from briefing.run.graph import GRAPH
from briefing.run.inputs import Reading
from briefing.run.loops import Shortfall
from briefing.run.state import EVIDENCE, FINDINGS, POLICY, Findings, Gap, NodeResult, RunState, StateSlot
from settle import fingerprint
from store import values
from store.database import Database, Transaction
from store.runs import LockedEdition, checkpoints
from store.runs.model_calls import Account
from store.runs.recordings import ReadOnlyDatabase
from store.vectors import VectorStore
from store.workspace import Workspace

P = ParamSpec("P")
T = TypeVar("T")


class NodeServices(Protocol):
    """What a node works with. Temporal is not among it."""

    @property
    def workspace(self) -> Workspace: ...
    @property
    def database(self) -> Database: ...
    @property
    def web(self) -> Web: ...
    @property
    def pool(self) -> Pool: ...


@dataclass(frozen=True)
class NodeReport:
    """What a node returns: one line for people, and an outcome for the graph to route on."""

    summary: str
    outcome: NodeOutcome = NodeOutcome.DONE
    failure: Failure | None = None
    shortfall: Shortfall | None = None
    """For a node at the end of a loop. Whether there is another lap is for the loop's budget to say."""

    @classmethod
    def failed(cls, failure: Failure) -> "NodeReport":
        return cls(failure.detail, NodeOutcome.FAILED, failure)


@dataclass
class Produced:
    """What a node has left for its commit. None of it takes effect unless that commit is valid."""

    writes: dict[str, Ref] = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    exhausted: dict[str, Failure] = field(default_factory=dict)
    records: list[Callable[[LockedEdition], None]] = field(default_factory=list)
    reusable: bool = True
    tool_calls: int = 0
    usd: float = 0
    models: set[str] = field(default_factory=set)

    def result(self, report: NodeReport) -> NodeResult:
        return NodeResult(
            outcome=report.outcome,
            summary=report.summary,
            writes=self.writes,
            findings=Findings(gaps=tuple(self.gaps), flags=tuple(self.flags), notes=tuple(self.notes)),
            failure=report.failure,
            shortfall=report.shortfall,
            exhausted=self.exhausted,
        )


class _Allowlist(Record):
    """As much of a stored policy as binds a node, whether or not the node may read the policy."""

    allowed_tools: Tools = EVERY_TOOL


class Node:
    def __init__(
        self, services: NodeServices, call: NodeCall, state: RunState, journal: Journal, prefetched: Mapping[Ref, bytes]
    ) -> None:
        """`prefetched` has stored values that were fetched ahead, so that reading one costs no transaction."""
        self._services, self._call, self._contract = services, call, call.contract
        self._prefetched = prefetched
        self.journal, self.edition = journal, call.edition
        self.produced = Produced()
        self._state = state
        self._tools = EVERY_TOOL
        self._written: Written | None = None
        self.breach: Breach | None = None
        """Kept, so that catching it does not save the node."""

    async def load_allowed_tools(self) -> None:
        """Those of the run's own policy. The node that closes a run has to work under any."""
        if (policy := self._state.values.get(POLICY.name)) and self._contract.name != LAST_NODE:
            self._tools = (await self.load_one(policy, _Allowlist)).allowed_tools

    def may_use(self, tool: Tool) -> bool:
        return tool in self._tools

    @property
    def pool(self) -> Pool:
        """The processes that parse feeds and pages."""
        self._require_tool(Tool.SOURCE_PARSER)
        return self._services.pool

    @property
    def run_id(self) -> str:
        self._require(not self._contract.pure, Phrase("depend on which run it is in"))
        return self._call.run_id

    @property
    def checkpoint_id(self) -> str:
        """Of the checkpoint that this node's commit will make."""
        return checkpoint_id(self.run_id, self._call.after_checkpoint + 1)

    @property
    def runtime(self) -> dict[str, str]:
        backend = self._services.database.backend
        return {"graph_version": self._call.graph_version, "checkpoint_backend": backend, "store_backend": backend}

    @property
    def failure(self) -> Failure | None:
        """What an earlier node failed of."""
        self._require_read(FINDINGS)
        return self._state.failure

    def ref(self, slot: StateSlot[T]) -> Ref:
        self._require_read(slot)
        if slot.name not in self._state.values:
            raise LookupError(f"no earlier node of this run has written {slot.name}: read it with a default")
        return self._state.values[slot.name]

    async def read(self, slot: StateSlot[T], default: T | None = None) -> T:
        self._require_read(slot)
        if default is not None and slot.name not in self._state.values:
            return default
        value: T = await self.load_one(self.ref(slot), slot.type)
        return value

    async def findings(self) -> Findings:
        self._require_read(FINDINGS)
        return await self._services.database.read(checkpoints.findings_of, self._state)

    async def articles(self) -> dict[str, Article]:
        return await self.load(await self.read(EVIDENCE), Article)

    async def load(self, refs: dict[str, Ref], kind: type[T]) -> dict[str, T]:
        """Follows references. It needs no permission, as a node has only those that its reads gave it."""
        return await self._services.database.read(values.load_by_key, refs, kind)

    async def load_one(self, ref: Ref, kind: type[T]) -> T:
        if ref in self._prefetched:
            return await asyncio.to_thread(values.unpack, ref, self._prefetched[ref], kind)
        return (await self.load({ref: ref}, kind))[ref]

    async def write(self, slot: StateSlot[T], value: T) -> Ref:
        self._require_write(slot)
        ref = self.produced.writes[slot.name] = await self.journal.keep(value)
        return ref

    def pass_on(self, slot: StateSlot[Any]) -> None:
        """Writes it as it was read, which for a large value is far quicker than `write`."""
        self._require_write(slot)
        self.produced.writes[slot.name] = self.ref(slot)

    def gap(self, kind: str, detail: str, error_class: ErrorClass | None = None) -> None:
        self.produced.gaps.append(Gap(kind=kind, detail=detail, error_class=error_class))

    def give_up(self, subject: str, failure: Failure) -> None:
        """Leaves a dead letter, which stays open until this node gets by without giving up on `subject`."""
        self.produced.exhausted[subject] = failure

    def note_failure(self, kind: str, failure: Failure) -> None:
        """Carries on past a failure. A doubt becomes a flag for the editor, and anything else a gap."""
        if failure.handling is Handling.ESCALATE:
            self.flag(failure.detail)
        else:
            self.gap(kind, failure.detail, failure.error_class)

    def do_without(self, kind: str, detail: str, error_class: ErrorClass) -> None:
        """A gap that is no fault of the node's reads, so the next revision works it out afresh."""
        self.gap(kind, detail, error_class)
        self.produced.reusable = False

    async def gap_once(self, kind: str, detail: str, error_class: ErrorClass) -> None:
        """For what several nodes may lack. The run gets one gap, from the first of them."""
        earlier = set(takewhile(lambda name: name != self._contract.name, GRAPH))
        results = await self.load(
            {name: ref for name, ref in self._state.findings.items() if name in earlier}, NodeResult
        )
        known = [gap for result in results.values() for gap in result.findings.gaps] + self.produced.gaps
        if Gap(kind=kind, detail=detail, error_class=error_class) not in known:
            self.gap(kind, detail, error_class)

    def flag(self, doubt: str) -> None:
        self.produced.flags.append(doubt)

    def note(self, note: str) -> None:
        self.produced.notes.append(note)

    def caller(self, policy: Policy, reading: Reading) -> Caller | None:
        """The way to the policy's model, if it has one. Call it inside a step, which keeps the node's result stable."""
        self._require_use(Permission.WRITE_DRAFT, Tool.DRAFT_WRITER)
        if not (writer := policy.model):
            return None
        account = Account(
            domain=self.edition.domain,
            run_id=self._call.run_id,
            node=self._contract.name,
            zone=policy.zone,
            per_run=writer.per_run,
            per_day=writer.per_day,
            occasion=fingerprint([reading.id, list(reading.rounds), writer.model_dump(mode="json")]),
            asked_again=bool(reading.rounds),
        )
        return self._new_caller(account, writer)

    def _new_caller(self, account: Account, writer: Writer) -> Caller:
        return Caller(self._services.database, account, writer, self.produced, self.written)

    async def fetch(self, url: str, *, allow_private: bool, max_bytes: int, terms: Terms = PLAIN) -> Response:
        self._require_use(Permission.READ_WEB, Tool.WEB_FETCH)
        return await self._get(url, allow_private=allow_private, max_bytes=max_bytes, terms=terms)

    async def search(self, url: str, *, allow_private: bool, max_bytes: int, terms: Terms = PLAIN) -> Response:
        self._require_use(Permission.READ_WEB, Tool.WEB_SEARCH)
        return await self._get(url, allow_private=allow_private, max_bytes=max_bytes, terms=terms)

    async def _get(self, url: str, *, allow_private: bool, max_bytes: int, terms: Terms) -> Response:
        self.produced.tool_calls += 1
        return await self._services.web.get(url, allow_private=allow_private, max_bytes=max_bytes, terms=terms)

    @property
    def home(self) -> Path:
        """The workspace, in which a policy may name the folder of a local model."""
        return self._services.workspace.home

    @property
    def vectors(self) -> VectorStore:
        """It needs no permission, as it only spares a node work whose result is the same in every run."""
        database = self._services.database
        return VectorStore(database, read_only=isinstance(database, ReadOnlyDatabase))

    async def written(self) -> Written:
        """From the policy file as it is now, since the run's own policy has no passwords."""
        if self._written is None:
            try:
                policy = await asyncio.to_thread(self._services.workspace.read_policy, self.edition.domain)
                self._written = policy.written
            except BadInput:  # A mistake in the file must not stop the run from reading what needs no password.
                self._written = {}
        return self._written

    def read_policy_file(self) -> Policy:
        self._require_use(Permission.READ_STORE)
        return self._services.workspace.read_policy(self.edition.domain, on_record=True)

    async def query(self, query: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        self._require_use(Permission.READ_STORE, Tool.LOCAL_STORE)
        return await self._run_query(query, *args, **kwargs)

    async def _run_query(self, query: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        def only_reading(tx: Transaction) -> T:
            with confined(tx, self._contract, may_write=False):
                return query(tx, *args, **kwargs)

        try:
            return await self._services.database.read(only_reading)
        except Breach as breach:
            self.breach = breach
            raise

    def record(self, write: Callable[[LockedEdition], None]) -> None:
        """Has `write` run in the transaction that commits this node."""
        self._require_use(Permission.WRITE_STORE, Tool.LOCAL_STORE)
        self.produced.records.append(write)

    def record_intent(self, plan: Callable[[LockedEdition], None]) -> None:
        """As `record`, for the outbox."""
        self._require_use(Permission.PUBLISH)
        self._require(self._contract.side_effect, Phrase("have a side effect"))
        self.produced.records.append(plan)

    def _require_read(self, slot: StateSlot[Any]) -> None:
        self._require(slot.name in self._contract.reads, Phrase("read {slot}", slot.name))

    def _require_write(self, slot: StateSlot[Any]) -> None:
        self._require(slot.name in self._contract.writes, Phrase("write {slot}", slot.name))
        if slot.is_draft:
            self._require_use(Permission.WRITE_DRAFT, Tool.DRAFT_WRITER)

    def _require_use(self, permission: Permission, tool: Tool | None = None) -> None:
        self._require(permission in self._contract.permissions, Phrase("use {permission}", permission))
        if tool:
            self._require_tool(tool)

    def _require_tool(self, tool: Tool) -> None:
        if not self.may_use(tool):
            self.breach = Breach(
                Phrase("{contract} needs {tool}, which is not in the policy's allowed_tools", self._contract.name, tool)
            )
            raise self.breach

    def _require(self, allowed: bool, act: str) -> None:
        if not allowed:
            self.breach = Breach.of(self._contract, act)
            raise self.breach


NodeFunction = Callable[[Node], Awaitable[NodeReport]]


@dataclass(frozen=True)
class NodeCode:
    """A node's function, with the version under which the journal keeps its results."""

    run: NodeFunction
    version: int = 1

    async def perform(self, node: Node, contract: NodeContract) -> NodeReport:
        await node.load_allowed_tools()
        report = await self.run(node)
        if node.breach:
            raise node.breach
        if (unwritten := set(contract.writes) - set(node.produced.writes)) and not report.failure:
            missing = ", ".join(sorted(unwritten))
            detail = Phrase("{contract} did not write {missing}", contract.name, missing)
            raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, detail)
        return report
