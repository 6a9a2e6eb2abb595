"""What each of the three loops carries back to the node where its next lap begins."""

from typing import Any

from briefing.record import Record, Ref, Time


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
    reasons: dict[str, str] = {}
    """By the event's id."""
    overlap: float | None = None
    """How alike the last line-up's topics were."""


class Setback(Record):
    """A model's last try at a topic, and what was wrong with it."""

    faults: tuple[str, ...]
    answer: dict[str, Any] | None = None
    tries: int = 1


class Repairs(Record):
    """By the event's id."""

    unfit: dict[str, str] = {}
    """Why no topic can be made of it, so that a runner-up takes its place."""
    setbacks: dict[str, Setback] = {}
    failing: tuple[str, ...] = ()
    """Those that failed in the last lap."""
