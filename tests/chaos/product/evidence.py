"""All that the judge may know about an edition. Only the questions come from the pipeline under test."""

import json
from dataclasses import dataclass, field

NOTHING = "[]"
"""The text of a withdrawal."""


def text_of(topics):
    return json.dumps(topics, sort_keys=True, ensure_ascii=False)


@dataclass
class Approval:
    """The editor's note of a text that it was shown and said yes to."""

    text: str
    at: float


@dataclass
class Arrival:
    """A site's note of something that it showed to its readers."""

    text: str
    version: int
    at: float


@dataclass(frozen=True)
class Question:
    """What an operator is asked to decide."""

    site: str
    version: int


@dataclass
class Dossier:
    domain: str
    arrivals: dict[str, list[Arrival]]
    approvals: list[Approval] = field(default_factory=list)
    asked: dict[Question, float] = field(default_factory=dict)
    """Every question, with when it was first seen."""
    waiting: set[Question] = field(default_factory=set)
    """The questions that are open now."""
    half_written: dict[str, str] = field(default_factory=dict)
    """For a site whose pages disagree with its own record, how."""
    stalled: str | None = None
    """What the editor gave up waiting for."""
    struck_by: set[str] = field(default_factory=set)
