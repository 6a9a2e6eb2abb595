"""All that a node's code can reach. Each way in checks the node's contract first."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Concatenate, ParamSpec, TypeVar

from activities.services import Services
from activities.steps import Journal
from activities.web.client import Response
from briefing.contract import Outcome, Permission
from briefing.failure import ErrorClass, Failure, Handling, StepError
from briefing.ids import checkpoint_id
from briefing.messages import NodeCall
from briefing.news import Article
from briefing.policy import Policy
from briefing.record import Ref
from briefing.state import EVIDENCE, FINDINGS, Findings, Gap, RunState, Slot
from store import checkpoints, values
from store.database import Transaction
from store.runs import Desk

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Report:
    """What a node returns: one line for people, and an outcome for the graph to route on."""

    summary: str
    outcome: Outcome = Outcome.DONE
    failure: Failure | None = None

    @classmethod
    def failed(cls, failure: Failure) -> "Report":
        return cls(failure.detail, Outcome.FAILED, failure)


@dataclass
class Produced:
    """What a node has left for its commit. None of it takes effect unless that commit is valid."""

    writes: dict[str, Ref] = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    exhausted: dict[str, Failure] = field(default_factory=dict)
    records: list[Callable[[Desk], None]] = field(default_factory=list)
    tool_calls: int = 0


class Node:
    def __init__(self, services: Services, call: NodeCall, state: RunState, journal: Journal) -> None:
        self._services, self._call, self._contract = services, call, call.contract
        self.journal, self.edition, self.pool = journal, call.edition, services.pool
        self.produced = Produced()
        self._state = state

    @property
    def run_id(self) -> str:
        self._require(not self._contract.pure, "depend on which run it is in")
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

    def ref(self, slot: Slot[T]) -> Ref:
        self._require_read(slot.name)
        return self._state.values[slot.name]

    async def read(self, slot: Slot[T], default: T | None = None) -> T:
        self._require_read(slot.name)
        if default is not None and slot.name not in self._state.values:
            return default
        return await self._services.database.read(values.load_slot, self._state, slot)

    async def findings(self) -> Findings:
        self._require_read(FINDINGS)
        return await self._services.database.read(checkpoints.findings_of, self._state)

    async def articles(self) -> dict[str, Article]:
        return await self.load(await self.read(EVIDENCE), Article)

    async def load(self, refs: dict[str, Ref], kind: type[T]) -> dict[str, T]:
        """Follows references. It needs no permission, as a node has only those that its reads gave it."""
        return await self._services.database.read(values.load_by_key, refs, kind)

    async def load_one(self, ref: Ref, kind: type[T]) -> T:
        return await self._services.database.read(values.load, ref, kind)

    async def write(self, slot: Slot[T], value: T) -> Ref:
        self._require(slot.name in self._contract.writes, f"write {slot.name}")
        if slot.is_draft:
            self._require_permission(Permission.WRITE_DRAFT)
        ref = self.produced.writes[slot.name] = await self.journal.keep(value)
        return ref

    def gap(self, kind: str, detail: str, error_class: ErrorClass | None = None) -> None:
        self.produced.gaps.append(Gap(kind=kind, detail=detail, error_class=error_class))

    def give_up(self, subject: str, failure: Failure) -> None:
        """Leaves a dead letter, which stays open until this node gets by without giving up on `subject`."""
        self.produced.exhausted[subject] = failure

    def note(self, kind: str, failure: Failure) -> None:
        """Carries on past a failure. A doubt becomes a flag for the editor, and anything else a gap."""
        if failure.handling is Handling.ESCALATE:
            self.produced.flags.append(failure.detail)
        else:
            self.gap(kind, failure.detail, failure.error_class)

    async def fetch(self, url: str, *, allow_private: bool, max_bytes: int) -> Response:
        self._require_permission(Permission.READ_WEB)
        self.produced.tool_calls += 1
        return await self._services.web.get(url, allow_private=allow_private, max_bytes=max_bytes)

    def read_policy_file(self) -> Policy:
        self._require_permission(Permission.READ_STORE)
        return self._services.workspace.read_policy(self.edition.domain)

    async def recall(self, query: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        self._require_permission(Permission.READ_STORE)
        return await self._services.database.read(query, *args, **kwargs)

    def record(self, write: Callable[[Desk], None]) -> None:
        """Has `write` run in the transaction that commits this node."""
        self._require_permission(Permission.WRITE_STORE)
        self.produced.records.append(write)

    def record_intent(self, plan: Callable[[Desk], None]) -> None:
        """As `record`, for the outbox."""
        self._require_permission(Permission.PUBLISH)
        self._require(self._contract.side_effect, "have a side effect")
        self.produced.records.append(plan)

    def _require_read(self, name: str) -> None:
        self._require(name in self._contract.reads, f"read {name}")

    def _require_permission(self, permission: Permission) -> None:
        self._require(permission in self._contract.permissions, f"use {permission}")

    def _require(self, allowed: bool, act: str) -> None:
        if not allowed:
            raise StepError(ErrorClass.POLICY_VIOLATION, f"the contract of {self._contract.name} does not let it {act}")


@dataclass(frozen=True)
class NodeCode:
    """Raise `version` when the same reads would now give a different result."""

    run: Callable[[Node], Awaitable[Report]]
    version: int = 1
