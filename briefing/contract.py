"""What a node of the graph declares. The runner holds it to every line."""

from enum import StrEnum

from briefing.failure import RetryBudget
from briefing.record import Record

FIRST_NODE = "run_init"
LAST_NODE = "finalize_run"


class Permission(StrEnum):
    READ_WEB = "READ_WEB"
    READ_STORE = "READ_STORE"
    WRITE_DRAFT = "WRITE_DRAFT"
    WRITE_STORE = "WRITE_STORE"
    PUBLISH = "PUBLISH"
    DELETE = "DELETE"
    ADMIN_POLICY = "ADMIN_POLICY"


class Outcome(StrEnum):
    DONE = "done"
    NOTHING = "nothing"
    """There is nothing for the later nodes to work on."""
    REPAIR = "repair"
    FAILED = "failed"


class Loop(Record):
    """An edge back to an earlier node, which may be taken `budget` times in one revision."""

    to: str
    budget: int


class NodeContract(Record):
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

    def route(self, outcome: Outcome, loops_taken: int) -> str | None:
        if outcome is Outcome.REPAIR and self.loop and loops_taken < self.loop.budget:
            return self.loop.to
        if outcome in (Outcome.NOTHING, Outcome.FAILED) and self.then:
            return LAST_NODE
        return self.then
