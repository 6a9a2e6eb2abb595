"""What people have changed in an edition, and what of that can be undone or brought back."""

from briefing.edition import Briefing
from briefing.ids import Edition
from briefing.phrases import Wording
from briefing.record import Record, Time
from store import reviews, values
from store.database import Transaction
from store.runs import checkpoints, find_run, history, revisions

MOST_CHANGES = 100


class ChangeReport(Record):
    revision: int
    run_id: str
    by: Wording
    change: Wording
    at: Time
    can_undo: bool


class DiscardedRun(Record):
    run_id: str
    ending: Wording | None
    can_restore: bool
    draft: Briefing | None
    """Its last."""
    began_from: Briefing | None
    """The text that it corrected, or else its first draft."""


class HistoryReport(Record):
    changes: tuple[ChangeReport, ...]
    """Newest first, without those of the discarded runs."""
    discarded: tuple[DiscardedRun, ...]


def history_of(tx: Transaction, edition: Edition) -> HistoryReport:
    run = history.basis_of(tx, find_run(tx, edition.id))
    now = revisions.as_shown(tx, run.inputs, checkpoints.newest_state(tx, run.id))
    discarded = history.discarded_runs(tx, edition)
    changes = [
        ChangeReport(
            revision=each.revision,
            run_id=each.run_id,
            by=each.by,
            change=each.summary,
            at=each.at,
            can_undo=history.is_in_force(tx, each, now),
        )
        for each in reversed(history.changes_of(tx, edition)[-MOST_CHANGES:])
        if each.run_id not in [other.id for other in discarded]
    ]
    drafts = []
    for each in discarded:
        own = reviews.requests_of(tx, each.id)
        first = reviews.requests_of(tx, each.corrects)[-1:] if each.corrects else own[:1]
        draft, began_from = (values.load(tx, some[-1].digest, Briefing) if some else None for some in (own, first))
        texts = {"draft": draft, "began_from": began_from}
        can_restore = each.id == run.id or history.can_restore(tx, each, now)
        drafts.append(DiscardedRun(run_id=each.id, ending=each.ending, can_restore=can_restore, **texts))
    return HistoryReport(changes=tuple(changes), discarded=tuple(drafts))
