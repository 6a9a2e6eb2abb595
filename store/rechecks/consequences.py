"""What follows from a finding, decided under the edition's lock.

An approval and a claim take that lock too, so a finding comes wholly before or after each. Before the claim it is a
change of input, which voids the review and any approval. After it, it is a question for a person.
"""

from collections.abc import Mapping, Sequence

from briefing.ids import Edition
from briefing.phrases import Phrase, joined
from briefing.run.changes import Amendment, Changed
from briefing.run.inputs import ChangedArticle, Inputs
from briefing.run.rechecks import Comparison, Discrepancy, Quotation
from settle import fingerprint
from store import rechecks, reviews
from store.database import Transaction
from store.rechecks import StoredFinding
from store.rechecks.quotations import texts_of
from store.runs import LockedEdition, lifecycle, lock_edition, revisions

_ID_LENGTH = 16


def record(tx: Transaction, edition: Edition, comparisons: Mapping[Quotation, Comparison]) -> None:
    """Safe to repeat, and to do late: a comparison counts only for a text that still has its quotation."""
    locked = lock_edition(tx, edition)
    texts, earlier = texts_of(tx, edition), rechecks.findings_of(tx, edition)
    for quotation in filter(comparisons.__contains__, texts.draft.values()):
        comparison = comparisons[quotation]
        dismissed = [each for each in _still_holding(earlier, quotation, comparison) if each.outcome]
        for found in _news(comparison, dismissed):
            _redraft(locked, found)
    told: dict[str, Discrepancy] = {}
    for quotation in filter(comparisons.__contains__, texts.published.values()):
        comparison = comparisons[quotation]
        holding = _still_holding(earlier, quotation, comparison)
        for each in earlier:
            if each.url == quotation.url and each.outcome is None and each not in holding:
                rechecks.close(tx, each.id, "replaced" if comparison.found else "undone")
        for found in _news(comparison, holding):
            if rechecks.add(tx, finding_id := _id_of(edition.id, found.url, found.finding.fingerprint), edition, found):
                told[finding_id] = found
    if told:
        _void_if_unsent(locked, told)


def note_unread(tx: Transaction, edition: Edition, unread: Mapping[str, str]) -> None:
    """For the editor who has asked for more evidence, and would otherwise take silence for a clean result."""
    locked = lock_edition(tx, edition)
    if locked.run.status.ended or not (asked_in := lifecycle.position(locked).recheck_for):
        return
    inputs = revisions.current_inputs(locked)
    doubts = tuple(Phrase("{url} could not be rechecked: {why}", url, why) for url, why in sorted(unread.items()))
    after = inputs.model_copy(update={"reading": inputs.reading.model_copy(update={"unchecked": doubts})})
    revisions.change_input(locked, f"unchecked:{asked_in}", Changed(after, joined("; ", doubts)), revisions.NIGHTDESK)


def open_correction(locked: LockedEdition, found: Discrepancy, by: str) -> LockedEdition:
    """Or adds to the one that is being made. Whatever comes of it waits for review."""

    def change(inputs: Inputs, revision: int) -> Changed:
        return Changed(inputs, "") if _is_read_again(inputs, found) else _change(locked, found, inputs, revision)

    return revisions.revise(locked, change, by) or locked


def _still_holding(
    earlier: Sequence[StoredFinding], quotation: Quotation, comparison: Comparison
) -> list[StoredFinding]:
    """The open and the dismissed findings that were found again, or whose witness could not be read."""
    found = {each.finding.fingerprint for each in comparison.found}
    return [
        each
        for each in earlier
        if each.outcome in (None, "dismissed")
        and each.bears_on(quotation)
        and (each.finding.fingerprint in found or each.witness not in comparison.witnesses)
    ]


def _news(comparison: Comparison, known: Sequence[Discrepancy]) -> list[Discrepancy]:
    """A page and its feed that tell of one change, together or a day apart, make one finding."""
    news: list[Discrepancy] = []
    for found in comparison.found:
        if not any(each.covers(found) for each in (*known, *news)):
            news.append(found)
    return news


def _redraft(locked: LockedEdition, found: Discrepancy) -> None:
    if _is_read_again(locked.run.inputs, found):
        return
    finding_id = _id_of(locked.run.id, found.article, found.finding.fingerprint)
    rechecks.add(locked.tx, finding_id, locked.run.edition, found)
    rechecks.close(locked.tx, finding_id, "redrafted")
    changed = _change(locked, found, revisions.current_inputs(locked), locked.scope.revision + 1)
    revisions.change_input(locked, f"recheck:{finding_id}", changed, revisions.NIGHTDESK)


def _id_of(*facts: str) -> str:
    return fingerprint(list(facts))[:_ID_LENGTH]


def _is_read_again(inputs: Inputs, found: Discrepancy) -> bool:
    """Whether the run has been told of this already, and so no longer rests on that evidence."""
    known = (found.article, found.finding.fingerprint)
    return any((each.article, each.finding) == known for each in inputs.reading.changed)


def _void_if_unsent(locked: LockedEdition, findings: Mapping[str, Discrepancy]) -> None:
    """A run may have ended while its sends wait for a target. Its approval lapses, whatever comes of the new draft."""
    *before, standing = locked.ledger.public_versions()
    is_the_draft = not locked.run.status.ended and reviews.version_made(locked) == standing.number
    if is_the_draft or standing.restores or locked.has_arrived(standing.number):
        return
    for finding_id, found in findings.items():
        locked = open_correction(locked, found, revisions.NIGHTDESK)
        if not before:
            rechecks.close(locked.tx, finding_id, "redrafted")
    locked.ledger.revoke(standing.number)


def _change(locked: LockedEdition, found: Discrepancy, inputs: Inputs, revision: int) -> Changed:
    if found.takes_it_back:
        why = Phrase("“{title}” ({url}) is left out. {summary}", found.title, found.url, found.finding.summary)
    else:
        why = Phrase("“{title}” ({url}) was read again. {summary}", found.title, found.url, found.finding.summary)
    listed = found.listed
    if listed and found.witness == "page":  # A feed can lag behind its page, and still have the old words.
        listed = listed.model_copy(update={"summary": "", "text": ""})
    article = ChangedArticle(
        url=found.url,
        keys=found.keys,
        article=found.article,
        finding=found.finding.fingerprint,
        why=why,
        listed=listed,
    )
    amendment = Amendment(
        drop=(found.url,) if found.takes_it_back else (),
        # Even one that is dropped, so that an editor who adds it again gets the page as it now is.
        reread={found.url: found.keys},
        changed=(article,),
        # A correction that comes out as the published text would otherwise end with nobody having looked.
        reopen=any(locked.has_arrived(each.number) for each in locked.ledger.versions()),
    )
    return Changed(amendment.applied_to(inputs, revision).inputs, why)
