"""What a person can do about a finding of a recheck. Each is one transaction."""

from briefing.ids import edition_named
from briefing.phrases import Phrase, term
from store import rechecks
from store.database import Transaction
from store.rechecks import StoredFinding, consequences
from store.reviews.approval import ActRefusal
from store.runs import Run, lock_edition


def correct(tx: Transaction, seen: StoredFinding, by: str) -> tuple[Run, ActRefusal | None]:
    locked = lock_edition(tx, edition_named(seen.edition))
    finding = rechecks.find(tx, seen.id)
    if refusal := _if_closed(finding):
        return locked.run, refusal
    return consequences.open_correction(locked, finding, by).run, None


def dismiss(tx: Transaction, seen: StoredFinding, by: str) -> tuple[Run, ActRefusal | None]:
    locked = lock_edition(tx, edition_named(seen.edition))
    if not (refusal := _if_closed(rechecks.find(tx, seen.id))):
        rechecks.close(tx, seen.id, "dismissed", by)
    return locked.run, refusal


def _if_closed(finding: StoredFinding) -> ActRefusal | None:
    if finding.outcome is None:
        return None
    return ActRefusal("closed", Phrase("the finding is closed: {outcome}", term(finding.outcome)))
