"""The policy's terms for a run: its evidence, its loops' budgets, its review, its tools and its pages' retention."""

from difflib import get_close_matches
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from briefing.failure import RetryBudget
from briefing.phrases import Phrase
from briefing.policy.fields import Number, Section, Text, WebAddress, Whole

_MOST_DAYS = 36_500


class EvidenceTerms(Section):
    articles: Whole = Field(1, ge=0, le=20)
    searxng_url: WebAddress | None = None


class Budget(Section):
    attempts: Whole = Field(3, ge=0, le=20)
    seconds: Number = Field(300, ge=0, le=24 * 3600)
    calls: Whole = Field(50, ge=0, le=100_000)
    usd: Number = Field(1, ge=0, le=1e9)
    min_gain: Number = Field(0.01, ge=0, le=1)


class RepairBudget(Budget):
    # With the three first drafts, an edition of three topics is then written in at most eight calls.
    calls: Whole = Field(5, ge=0, le=100_000)


class BacklogBudget(Budget):
    # A lap is taken only when a page has changed or gone, and a site that has closed can cost several in a row.
    attempts: Whole = Field(10, ge=0, le=20)
    calls: Whole = Field(200, ge=0, le=100_000)


class Loops(Section):
    evidence: Budget = Budget()
    diversity: Budget = Budget()
    repair: RepairBudget = RepairBudget()
    backlog: BacklogBudget = BacklogBudget()


class Retry(Section):
    """For reading sources and pages. Calls to a model and deliveries have budgets of their own."""

    # Temporal gives such a node ten attempts in all, and a worker that dies uses one of them.
    max_attempts: Whole = Field(3, ge=1, le=8)
    initial_interval_sec: Number = Field(1, ge=0.1, le=600)
    backoff_factor: Number = Field(2, ge=1, le=10)
    max_interval_sec: Number = Field(30, ge=0.1, le=600)
    jitter: bool = True

    @pydantic.model_validator(mode="after")
    def _grows(self) -> Self:
        if self.initial_interval_sec > self.max_interval_sec:
            raise ValueError(
                Phrase("initial_interval_sec is above max_interval_sec, which is {most:g}", self.max_interval_sec)
            )
        return self

    @property
    def budget(self) -> RetryBudget:
        return RetryBudget(
            attempts=self.max_attempts,
            first_seconds=self.initial_interval_sec,
            factor=self.backoff_factor,
            longest_seconds=self.max_interval_sec,
            jitter=self.jitter,
        )


_GapKind = Literal[
    "skipped_candidates",
    "summary_only",
    "source_rolled_over",
    "source_one_link",  # No run makes it, but stored policies name it.
    "source_cut_short",
    "source_failed",
    "source_incomplete",
    "search_failed",
    "example_failed",
    "too_few_topics",
    "unfit_topics",
    "not_translated",
    "local_model",
    "model_failed",
    "model_capped",
    "model_text_refused",
]


class LowRisk(Section):
    """What an edition has to meet, beside the rules that no policy can lift, to go out unreviewed."""

    # An unreadable page or a busy feed is every day's news. Other gaps may change what an editor would choose.
    allowed_gaps: tuple[_GapKind, ...] = (
        "skipped_candidates",
        "summary_only",
        "source_rolled_over",
        "source_one_link",
        "source_cut_short",
    )
    min_reports: Whole = Field(1, ge=1, le=50)
    allow_model_text: bool = True
    sensitive: tuple[Text, ...] = Field((), max_length=500)


class ReviewPolicy(Section):
    mode: Literal["required", "optional"] = "required"
    expires_hours: Number = Field(72, gt=0, le=24 * 365)
    low_risk: LowRisk = LowRisk()


class Tool(StrEnum):
    WEB_SEARCH = "web_search"
    WEB_FETCH = "web_fetch"
    SOURCE_PARSER = "source_parser"
    LOCAL_STORE = "local_store"
    DRAFT_WRITER = "draft_writer"


EVERY_TOOL = tuple(Tool)
ESSENTIAL_TOOLS = tuple(tool for tool in Tool if tool is not Tool.WEB_SEARCH)
"""Without any one of these, no edition can be made."""


def _named(given: Any) -> Tool:
    name = str(given).strip().lower().replace("-", "_").replace(" ", "_")
    if name in EVERY_TOOL:
        return Tool(name)
    if close := get_close_matches(name[:100], EVERY_TOOL, n=1):
        hint = Phrase("did you mean {name}?", close[0])
    else:
        hint = Phrase("the tools are {listed}", ", ".join(EVERY_TOOL))
    raise ValueError(Phrase("{given!r} is not a tool: {hint}", str(given)[:60], hint))


def _in_one_order(tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
    """So that reordering the list makes no new version of the policy."""
    return tuple(tool for tool in EVERY_TOOL if tool in tools)


Tools = Annotated[tuple[Annotated[Tool, pydantic.BeforeValidator(_named)], ...], pydantic.AfterValidator(_in_one_order)]


class Retention(Section):
    page_days: Annotated[Whole, Field(ge=1, le=_MOST_DAYS)] | Literal["forever"] = 90
    """From the end of an edition's last run."""

    @pydantic.field_validator("page_days", mode="wrap")
    @classmethod
    def _one_message(cls, given: Any, read: pydantic.ValidatorFunctionWrapHandler) -> Any:
        try:
            return read(given.strip().lower() if isinstance(given, str) else given)
        except pydantic.ValidationError:
            raise ValueError(Phrase("should be a number of days from 1 to {most}, or forever", _MOST_DAYS)) from None
