"""The four loops: an edge back to an earlier node, when a run stops taking it, and what each lap carries back."""

from enum import StrEnum
from typing import Any, Literal, Self

from briefing.phrases import Wording
from briefing.policy.runs import Budget, Loops
from briefing.record import Record, Ref, Time

LoopName = Literal["evidence", "diversity", "backlog", "repair"]


class Loop(Record):
    name: LoopName
    """Which of the policy's budgets it has, in each revision."""
    to: str
    carries: str
    """The slot that says what the next lap should do differently. It is kept only if that lap is taken."""

    def budget_in(self, loops: Loops) -> Budget:
        match self.name:
            case "evidence":
                return loops.evidence
            case "diversity":
                return loops.diversity
            case "backlog":
                return loops.backlog
            case "repair":
                return loops.repair


class Exit(StrEnum):
    GOAL = "goal"
    NOTHING_LEFT = "nothing_left"
    NO_GAIN = "no_gain"
    ATTEMPTS = "attempts"
    TIME = "time"
    COST = "cost"


class Shortfall(Record):
    """Why the node at the end of a loop is not content. It has still left a result that the run can go on with."""

    detail: Wording
    can_try: bool = True
    gain: float | None = None
    """From 0 to 1, what the last lap achieved. None before the first, or when the next would try another way."""


class LoopState(Record):
    attempts: int = 0
    seconds: float = 0
    calls: int = 0
    usd: float = 0
    gain: float | None = None
    exit: Exit | None = None
    """None while a lap is under way."""
    detail: str = ""
    lap_began: int = 0
    """How many traces the run had when it last took the edge."""

    def after_spending(self, seconds: float, calls: int, usd: float) -> Self:
        spent = {"seconds": round(self.seconds + seconds, 3), "calls": self.calls + calls, "usd": self.usd + usd}
        return self.model_copy(update=spent)

    def decided(self, shortfall: Shortfall | None, budget: Budget) -> Self:
        if shortfall is None:
            return self.model_copy(update={"exit": Exit.GOAL, "detail": "", "gain": None})
        exits = {
            Exit.NOTHING_LEFT: not shortfall.can_try,
            Exit.NO_GAIN: shortfall.gain is not None and shortfall.gain < budget.min_gain,
            Exit.ATTEMPTS: self.attempts >= budget.attempts,
            Exit.TIME: self.seconds >= budget.seconds,
            Exit.COST: self.calls >= budget.calls or self.usd >= budget.usd,
        }
        why = next((each for each, applies in exits.items() if applies), None)
        attempts = self.attempts if why else self.attempts + 1
        return self.model_copy(
            update={"detail": shortfall.detail, "gain": shortfall.gain, "exit": why, "attempts": attempts}
        )


class Lead(Record):
    """One try at finding more reports of an event."""

    headline: str
    opening: str
    urls: tuple[str, ...]
    published: Time | None = None
    full_reports: int
    lap: int
    search_page: int
    """0 is a look through what the policy's own sources have listed."""


class Wanted(Record):
    leads: tuple[Lead, ...] = ()
    first_evidence: Ref | None = None
    """What had been read before the first lap. What is found later can only add to the events of that."""


class Demotions(Record):
    reasons: dict[str, Wording] = {}
    """By the event's id."""
    overlap: float | None = None
    """How alike the last line-up's topics were."""


class FailedTry(Record):
    """A model's last try at a topic, and what was wrong with it."""

    faults: tuple[Wording, ...]
    answer: dict[str, Any] | None = None
    tries: int = 1


class Repairs(Record):
    """By the event's id."""

    unfit: dict[str, Wording] = {}
    """Why no topic can be made of it, so that a runner-up takes its place."""
    setbacks: dict[str, FailedTry] = {}
    failing: tuple[str, ...] = ()
    """Those that failed in the last lap."""
