"""The nodes of an edition, in the order in which a run takes them. Nodes work, and this table routes.

It is pure, so that the workflow and the activities can both read it. `activities/edition/nodes/__init__.py` gives
each member of `Graph` its code, and mypy reports a member that has none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import zip_longest
from typing import Any

from briefing.failure import RetryBudget
from briefing.run.contract import NodeContract, Permission
from briefing.run.loops import Loop, LoopName
from briefing.run.state import (
    BRIEFING,
    CANDIDATES,
    DEMOTIONS,
    DISCOVERED,
    EDITS,
    EVENTS,
    EVIDENCE,
    FINDINGS,
    HELD,
    HORIZON,
    KNOWN,
    NEW_EVENTS,
    ON_SUBJECT,
    POLICY,
    RANKED_EVENTS,
    READING,
    REPAIRS,
    SOURCES,
    TOPICS,
    WANTED,
    StateSlot,
)

GRAPH_VERSION = "edition-1"

_HOUR = 3600


@dataclass(frozen=True)
class BackEdge:
    loop: LoopName
    carries: StateSlot[Any]
    to: "Declaration | None" = None
    """An earlier node, or None for the node itself."""


@dataclass(frozen=True, eq=False)  # Or `Graph` would take two nodes that declare the same for one.
class Declaration:
    """A node as it is written here. `NodeContract` is the same with names for objects, as histories hold it."""

    version: int = 1
    """Raise it when the same reads would now give a different result."""
    reads: Sequence[StateSlot[Any]] = ()
    writes: Sequence[StateSlot[Any]] = ()
    permissions: Sequence[Permission] = ()
    side_effect: bool = False
    needs_approval: bool = False
    attempts: int = 1
    timeout_seconds: float = 300
    back_edge: BackEdge | None = None


class Graph(Enum):
    """A member's name is stored in checkpoints and histories, so it cannot change."""

    run_init = Declaration(
        writes=[READING, EDITS],
        permissions=[Permission.READ_STORE, Permission.WRITE_STORE],
    )
    load_domain_policy = Declaration(
        reads=[READING],
        writes=[POLICY],
        permissions=[Permission.READ_STORE, Permission.WRITE_STORE],
    )
    discover_candidates = Declaration(
        reads=[READING, POLICY, WANTED],
        writes=[SOURCES, HORIZON, HELD, DISCOVERED],
        permissions=[Permission.READ_WEB, Permission.READ_STORE, Permission.WRITE_STORE],
        attempts=3,
        timeout_seconds=_HOUR,
    )
    resolve_sources = Declaration(
        version=2,
        reads=[READING, POLICY, HORIZON, DISCOVERED],
        writes=[CANDIDATES],
        permissions=[Permission.READ_WEB, Permission.READ_STORE, Permission.WRITE_STORE],
        attempts=3,
        timeout_seconds=_HOUR,
    )
    extract_evidence = Declaration(
        version=3,
        reads=[CANDIDATES],
        writes=[EVIDENCE],
        timeout_seconds=_HOUR,
    )
    normalize_events = Declaration(
        version=2,
        reads=[POLICY, EVIDENCE],
        writes=[EVENTS],
        timeout_seconds=_HOUR,
    )
    dedupe_and_link = Declaration(
        version=3,
        reads=[EVIDENCE, EVENTS],
        writes=[KNOWN, NEW_EVENTS],
        permissions=[Permission.READ_STORE],
        timeout_seconds=900,
    )
    domain_gate = Declaration(
        version=2,
        reads=[POLICY, EVIDENCE, NEW_EVENTS, WANTED],
        writes=[ON_SUBJECT, WANTED],
        timeout_seconds=_HOUR,
        back_edge=BackEdge("evidence", carries=WANTED, to=discover_candidates),
    )
    rank_candidates = Declaration(
        version=2,
        reads=[POLICY, EVIDENCE, ON_SUBJECT, EDITS, HELD, DEMOTIONS, REPAIRS],
        writes=[RANKED_EVENTS, DEMOTIONS],
        back_edge=BackEdge("diversity", carries=DEMOTIONS),
    )
    compose_topics = Declaration(
        version=4,
        reads=[READING, POLICY, EVIDENCE, KNOWN, RANKED_EVENTS, REPAIRS],
        writes=[TOPICS, REPAIRS],
        permissions=[Permission.WRITE_DRAFT],
        attempts=3,
        timeout_seconds=_HOUR,
        # By way of the ranking, so that an event of which no topic can be made gives way to a runner-up.
        back_edge=BackEdge("repair", carries=REPAIRS, to=rank_candidates),
    )
    package_output = Declaration(
        version=4,
        reads=[READING, POLICY, EVIDENCE, WANTED, RANKED_EVENTS, TOPICS, EDITS],
        writes=[BRIEFING],
        permissions=[Permission.WRITE_DRAFT],
        attempts=3,
        timeout_seconds=_HOUR,
    )
    review_gate = Declaration(
        version=3,
        reads=[POLICY, READING, EDITS, EVIDENCE, BRIEFING, FINDINGS],
        permissions=[Permission.READ_STORE, Permission.WRITE_STORE],
        timeout_seconds=_HOUR,
    )
    publish = Declaration(
        permissions=[Permission.PUBLISH],
        side_effect=True,
        needs_approval=True,
    )
    finalize_run = Declaration(
        version=2,
        reads=[FINDINGS],
        permissions=[Permission.READ_STORE, Permission.WRITE_STORE],
    )


def _contract(node: Graph, then: Graph | None) -> NodeContract:
    declared, loop = node.value, None
    if edge := declared.back_edge:
        loop = Loop(name=edge.loop, to=Graph(edge.to or declared).name, carries=edge.carries.name)
    return NodeContract(
        name=node.name,
        reads=tuple(slot.name for slot in declared.reads),
        writes=tuple(slot.name for slot in declared.writes),
        permissions=tuple(declared.permissions),
        side_effect=declared.side_effect,
        needs_approval=declared.needs_approval,
        retry=RetryBudget(attempts=declared.attempts),
        timeout_seconds=declared.timeout_seconds,
        loop=loop,
        then=then.name if then else None,
    )


GRAPH = {node.name: _contract(node, then) for node, then in zip_longest(Graph, list(Graph)[1:])}
"""Each node's contract by its name, which is how SQL says where a run is."""
