"""All that the judge may know about a case. Only the questions and the times of sends come from the pipeline.

Times are by the machine's monotonic clock, which every process shares.
"""

import json
import math
from dataclasses import dataclass, field

NOTHING = "[]"
"""The text of a withdrawal, or of an undo."""


def text_of(topics):
    return json.dumps(topics, sort_keys=True, ensure_ascii=False)


def as_mailed(text):
    """A mail has only the titles and the sentences."""
    lines = (line for each in json.loads(text) for line in (each["title"], *(s["text"] for s in each["sentences"])))
    return without_spaces(lines)


def without_spaces(lines):
    return "".join("".join(lines).split()) or NOTHING


@dataclass
class Approval:
    """The editor's note of a text that it was shown and said yes to."""

    text: str
    at: float
    due: float = 0
    """When the pipeline's clock reaches the time that it names."""
    confirmed_at: float = math.inf
    """When the pipeline said that it had it. It never does for a signal."""
    changed_at: float = math.inf
    """By when the pipeline knew that the text's input had changed."""
    forgotten: bool = False
    """A backup that may not have it was restored."""
    not_for: str | None = None
    """The site that was not its target's address at the time."""


@dataclass
class Arrival:
    """A site's note of something that it showed to its readers."""

    text: str
    version: int
    at: float


@dataclass
class Send:
    """The moment from which a send could not be recalled."""

    target: str
    version: int
    at: float


@dataclass
class Stop:
    """A time in which sending was certainly stopped."""

    since: float
    until: float = math.inf
    of_withdrawals: bool = False


@dataclass(frozen=True)
class Question:
    """What an operator is asked to decide."""

    target: str
    version: int


@dataclass
class Dossier:
    domain: str
    arrivals: dict[str, list[Arrival]]
    approvals: list[Approval] = field(default_factory=list)
    is_script: bool = False
    sends: list[Send] = field(default_factory=list)
    stops: list[Stop] = field(default_factory=list)
    restores: list[float] = field(default_factory=list)
    clock_stepped: bool = False
    asked: dict[Question, float] = field(default_factory=dict)
    """Every question, with when it was first seen."""
    waiting: set[Question] = field(default_factory=set)
    """The questions that are open now."""
    half_written: dict[str, str] = field(default_factory=dict)
    """For a site whose pages disagree with its own record, how."""
    stalled: str | None = None
    """What the editor gave up waiting for."""
    struck_by: set[str] = field(default_factory=set)
