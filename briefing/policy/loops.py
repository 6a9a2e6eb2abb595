"""How much evidence is enough, and what each of the three loops may spend."""

from pydantic import Field

from briefing.policy.fields import Number, Section, WebAddress, Whole


class Evidence(Section):
    articles: Whole = Field(1, ge=0, le=20)
    searxng_url: WebAddress | None = None


class Budget(Section):
    attempts: Whole = Field(3, ge=0, le=20)
    seconds: Number = Field(300, ge=0, le=24 * 3600)
    calls: Whole = Field(50, ge=0, le=100_000)
    usd: Number = Field(1, ge=0, le=1e9)
    min_gain: Number = Field(0.01, ge=0, le=1)


class RepairBudget(Budget):
    # With the three first drafts, an edition of three topics then makes at most eight calls.
    calls: Whole = Field(5, ge=0, le=100_000)


class Loops(Section):
    evidence: Budget = Budget()
    diversity: Budget = Budget()
    repair: RepairBudget = RepairBudget()
