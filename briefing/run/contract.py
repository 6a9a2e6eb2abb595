"""What a node of the graph declares. `activities/edition/node.py` holds the node's code to it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from briefing.failure import RetryBudget
from briefing.phrases import Phrase
from briefing.record import Record
from briefing.run.loops import Loop

FIRST_NODE = "run_init"
GATE_NODE = "review_gate"
LAST_NODE = "finalize_run"


class Permission(StrEnum):
    READ_WEB = "READ_WEB"
    READ_STORE = "READ_STORE"
    WRITE_DRAFT = "WRITE_DRAFT"
    WRITE_STORE = "WRITE_STORE"
    PUBLISH = "PUBLISH"
    DELETE = "DELETE"
    ADMIN_POLICY = "ADMIN_POLICY"


@dataclass(frozen=True)
class TableRule:
    """What a node needs for a table, beyond the permission by which it runs SQL at all. Deleting also needs DELETE."""

    read: Permission | None = None
    insert: Permission | None = None
    update: Permission | None = None
    of_release: bool = False
    """It holds reviews, versions or deliveries, which only the review's node and those after it may change."""

    @property
    def info(self) -> dict[Any, Any]:
        """As a table declares it: `Table(..., info=rule.info)`."""
        return {TableRule: self}


ORDINARY = TableRule().info
OF_RELEASE = TableRule(of_release=True).info
NOT_FOR_NODES: dict[Any, Any] = {TableRule: None}
"""Says on purpose what a table with no rule gets anyway."""


class NodeOutcome(StrEnum):
    DONE = "done"
    NOTHING = "nothing"
    """There is nothing for the later nodes to work on."""
    FAILED = "failed"


class Breach(Exception):
    """A node reached for something that its contract or its domain's policy withholds.

    It is no StepError, which costs only the item in hand and is remembered against that item's source.
    """

    @classmethod
    def of(cls, contract: "NodeContract", act: str) -> "Breach":
        return cls(Phrase("the contract of {contract} does not let it {act}", contract.name, act))


class NodeContract(Record):
    """As it goes into Temporal's history with each call of the node. `graph.py` makes one for each."""

    name: str
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    permissions: tuple[Permission, ...] = ()
    side_effect: bool = False
    """It puts something in the outbox, under an idempotency key."""
    needs_approval: bool = False
    """The gate: it runs only when this revision's digest has been approved."""
    retry: RetryBudget = RetryBudget(attempts=1)
    timeout_seconds: float = 300
    loop: Loop | None = None
    then: str | None = None

    @property
    def pure(self) -> bool:
        """Its result depends on its reads alone, so another revision may reuse it."""
        return set(self.permissions) <= {Permission.WRITE_DRAFT}

    def route(self, outcome: NodeOutcome, *, another_lap: bool) -> str | None:
        if self.loop and another_lap:
            return self.loop.to
        if outcome in (NodeOutcome.NOTHING, NodeOutcome.FAILED) and self.then:
            return LAST_NODE
        return self.then
