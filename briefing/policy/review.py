"""When an editor has to look, and for how long a review stays open."""

from typing import Literal

from pydantic import Field

from briefing.policy.fields import Number, Section, Text, Whole

_GapKind = Literal[
    "skipped_candidates",
    "summary_only",
    "source_rolled_over",
    "source_one_link",
    "source_failed",
    "search_failed",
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
    allowed_gaps: tuple[_GapKind, ...] = ("skipped_candidates", "summary_only", "source_rolled_over", "source_one_link")
    min_reports: Whole = Field(1, ge=1, le=50)
    allow_model_text: bool = True
    sensitive: tuple[Text, ...] = Field((), max_length=500)


class Review(Section):
    mode: Literal["required", "optional"] = "required"
    expires_hours: Number = Field(72, gt=0, le=24 * 365)
    low_risk: LowRisk = LowRisk()
