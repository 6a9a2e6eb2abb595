"""What a recheck has found, as the console and the API show it."""

from collections.abc import Collection
from typing import Literal

from pydantic import Field

from briefing.ids import Edition
from briefing.phrases import Wording
from briefing.record import Record, Time
from briefing.sources.rechecks import FindingKind
from store import rechecks
from store.access import subjects
from store.database import Transaction
from store.rechecks import FindingOutcome, StoredFinding
from store.runs import checkpoints, find_run

CorrectionStage = Literal["not_begun", "under_way", "nothing_left"]


class ChangedPassage(Record):
    old: str = Field(description="What the edition quotes. It is empty beside a publisher's notice.")
    new: str = Field(description="What the source now has. It is empty if nothing has taken the quote's place.")


class ShownFinding(Record):
    id: str
    domain: str
    edition: str
    url: str
    title: str
    publisher: str
    topics: tuple[str, ...] = Field(description="The titles of those that cite the article.")
    kind: FindingKind
    finding: Wording
    passages: tuple[ChangedPassage, ...]
    found_at: Time
    outcome: FindingOutcome | None = Field(description="Null while it is open.")
    closed_by: str | None
    closed_at: Time | None
    correction: CorrectionStage | None = Field(
        description="Null once it is closed. With `nothing_left`, no topic would remain, so the edition is to be "
        "withdrawn or the finding dismissed."
    )
    state: str = Field(description="Send it as `seen` with an act on this.")


def open_findings(tx: Transaction, domains: Collection[str] | None) -> list[ShownFinding]:
    return [shown_finding(tx, each) for each in rechecks.open_findings(tx, domains)]


def findings_of(tx: Transaction, edition: Edition) -> list[ShownFinding]:
    return [shown_finding(tx, each) for each in rechecks.findings_of(tx, edition)]


def shown_finding(tx: Transaction, stored: StoredFinding) -> ShownFinding:
    fields = {
        "kind": stored.finding.kind,
        "finding": stored.finding.summary,
        "passages": [ChangedPassage(old=old, new=new) for old, new in stored.finding.passages if old or new],
        "correction": None if stored.outcome else _stage(tx, stored),
        "state": subjects.trouble_state(tx, stored),
    }
    return ShownFinding.model_validate(vars(stored) | fields)


def _stage(tx: Transaction, stored: StoredFinding) -> CorrectionStage:
    run = find_run(tx, stored.edition)
    change = run.inputs.reading.change_to(stored.keys)
    if not change or (change.article, change.finding) != (stored.article, stored.finding.fingerprint):
        return "not_begun"
    if not run.status.ended:
        return "under_way"
    gaps = checkpoints.findings_of(tx, checkpoints.newest_state(tx, run.id)).gaps
    return "nothing_left" if any(gap.kind == "nothing_left" for gap in gaps) else "not_begun"
