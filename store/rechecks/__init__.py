"""What rechecks have found. A finding's id is made from what was found, so finding it again adds nothing.

Whether one is open is worked out from the text that stands, and not stored. So a correction or a withdrawal closes it,
and a rollback to the old text opens it again, without any of them having to know of it.
"""

from collections.abc import Collection
from datetime import date, datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, select, update

from briefing.failure import BadInput
from briefing.ids import Edition, edition_named
from briefing.phrases import Phrase, with_codes
from briefing.record import Time
from briefing.run.rechecks import Discrepancy, Quotation
from store.database import Transaction
from store.rechecks.quotations import texts_of
from store.tables import recheck_findings as rows

_NEARBY = timedelta(days=90)

FindingOutcome = Literal["dismissed", "undone", "replaced", "redrafted", "no_longer_quoted"]
"""`undone`: the page is as it was. `replaced`: it has changed again. `redrafted`: it sent a draft back."""


class StoredFinding(Discrepancy):
    id: str
    domain: str
    day: date
    edition: str
    found_at: Time
    outcome: FindingOutcome | None
    """None while it is open."""
    closed_by: str | None
    closed_at: Time | None


def open_findings(tx: Transaction, domains: Collection[str] | None) -> list[StoredFinding]:
    """Of published editions, oldest first. `domains` is None for all."""
    among = [] if domains is None else [rows.c.domain.in_(domains)]
    return [each for each in _fetch(tx, rows.c.outcome.is_(None), *among) if each.outcome is None]


def findings_of(tx: Transaction, edition: Edition) -> list[StoredFinding]:
    """Open and closed, of its drafts too."""
    return _fetch(tx, rows.c.domain == edition.domain, rows.c.day == edition.day)


def redrafted_since(tx: Transaction, domain: str, time: datetime) -> list[StoredFinding]:
    return _fetch(tx, rows.c.domain == domain, rows.c.outcome == "redrafted", rows.c.found_at >= time)


def retracted_urls(tx: Transaction, edition: Edition) -> set[str]:
    """Those that a recheck of a nearby date has found retracted, unless the page or a person has said otherwise."""
    nearby = rows.c.day.between(edition.day - _NEARBY, edition.day + _NEARBY)
    stands = rows.c.outcome.is_(None) | (rows.c.outcome == "redrafted")
    details = tx.db.scalars(select(rows.c.detail).where(rows.c.domain == edition.domain, nearby, stands))
    return {each.url for each in map(Discrepancy.model_validate, details) if each.finding.kind == "retracted"}


def find(tx: Transaction, finding_id: str) -> StoredFinding:
    found = _fetch(tx, rows.c.id == finding_id) if finding_id.isascii() and finding_id.isalnum() else []
    if not found:
        raise BadInput(Phrase("no such finding: {finding!r}", finding_id))
    return found[0]


def add(tx: Transaction, finding_id: str, edition: Edition, found: Discrepancy) -> bool:
    """True if it is new. One that had closed by itself opens again, and one that a person dismissed does not."""
    detail = found.model_dump(mode="json", context=with_codes)
    if tx.add_if_new(rows, id=finding_id, domain=edition.domain, day=edition.day, detail=detail, found_at=tx.now):
        return True
    may_reopen = rows.c.outcome.is_(None) | rows.c.outcome.in_(("undone", "replaced"))
    tx.db.execute(
        update(rows).where(rows.c.id == finding_id, may_reopen).values(detail=detail, outcome=None, closed_at=None)
    )
    return False


def close(tx: Transaction, finding_id: str, outcome: FindingOutcome, by: str | None = None) -> None:
    still_open = (rows.c.id == finding_id) & rows.c.outcome.is_(None)
    tx.db.execute(update(rows).where(still_open).values(outcome=outcome, closed_by=by, closed_at=tx.now))


def _fetch(tx: Transaction, *conditions: ColumnElement[bool]) -> list[StoredFinding]:
    found = []
    published: dict[str, dict[str, Quotation]] = {}
    for row in tx.db.execute(select(rows).where(*conditions).order_by(rows.c.found_at, rows.c.id)).all():
        edition = Edition(domain=row.domain, day=row.day).id
        finding = StoredFinding.model_validate(row._asdict() | row.detail | {"edition": edition})
        if finding.outcome is None:
            if edition not in published:
                published[edition] = texts_of(tx, edition_named(edition)).published
            if not finding.bears_on(published[edition].get(finding.url)):
                finding = finding.model_copy(update={"outcome": "no_longer_quoted"})
        found.append(finding)
    return found
