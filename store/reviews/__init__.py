"""Review requests: each is bound to one digest of one revision, and is closed once."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import computed_field
from sqlalchemy import ColumnElement, func, insert, select, update

from briefing.ids import Edition
from briefing.messages import OpenReview, unverified
from briefing.phrases import Wording
from briefing.record import Record, Ref, Time
from settle.effects import Version
from settle.sql import may_be_public, versions_in
from store import tokens
from store.database import Transaction
from store.runs import LockedEdition, run_ids_of
from store.tables import considered, events, reviews, topics

Outcome = Literal["approved", "waived", "unchanged", "rejected", "edited", "more_evidence", "expired", "voided"]
Via = Literal["signal", "command", "console", "api", "policy"]

NO_VERSION_YET = 0
"""What the rows that a waiting approval has reserved have for a version."""
IS_WAITING = reviews.c.publish_at.is_not(None) & reviews.c.version.is_(None)


class Request(Record):
    token: str
    run_id: str
    thread_id: str
    checkpoint_id: str
    revision: int
    digest: Ref
    reasons: tuple[Wording, ...]
    reason_codes: tuple[str, ...]
    opened_at: Time
    expires_at: Time
    outcome: Outcome | None = None
    closed_at: Time | None = None
    reviewer: str | None = None
    """Verified only if it came through the console or the API."""
    via: Via | None = None
    reason: str | None = None
    version: int | None = None
    """The version that it authorised, or with the outcome `unchanged` the one that it turned out to repeat."""
    inputs: Ref | None = None
    """What that version was drafted from, and so what a correction starts from."""
    publish_at: Time | None = None
    """The time that it was approved for. It gets its version then, and loses this if it lapses first."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def answered_by(self) -> str | None:
        return self.reviewer and name_on_record(self.reviewer, self.via)

    def is_due(self, now: datetime) -> bool:
        return self.publish_at is None or self.publish_at <= now

    def as_open(self) -> OpenReview:
        return OpenReview.model_validate(self, from_attributes=True)


def name_on_record(reviewer: str, via: Via | None) -> str:
    return unverified(reviewer) if via == "signal" else reviewer


def open_request(
    locked: LockedEdition, checkpoint_id: str, digest: Ref, reasons: Mapping[str, str], lifetime: timedelta
) -> Request:
    """`reasons` has the code of each."""
    now = locked.tx.now
    request = Request(
        token=tokens.new(),
        run_id=locked.run.id,
        thread_id=locked.run.thread_id,
        checkpoint_id=checkpoint_id,
        revision=locked.scope.revision,
        digest=digest,
        reasons=tuple(reasons),
        reason_codes=tuple(dict.fromkeys(reasons.values())),
        opened_at=now,
        expires_at=now + lifetime,
    )
    _add(locked, request)
    return request


def ask_again(locked: LockedEdition, closed: Request, reason: str, code: str, lifetime: timedelta) -> None:
    """Opens a new request for the same draft, with one more reason."""
    now = locked.tx.now
    request = Request(
        **{name: getattr(closed, name) for name in ("run_id", "thread_id", "checkpoint_id", "revision", "digest")},
        token=tokens.new(),
        reasons=tuple(dict.fromkeys((*closed.reasons, reason))),
        reason_codes=tuple(dict.fromkeys((*closed.reason_codes, code))),
        opened_at=now,
        expires_at=now + lifetime,
    )
    _add(locked, request)


def _add(locked: LockedEdition, request: Request) -> None:
    row = request.model_dump(exclude_computed_fields=True)
    locked.tx.db.execute(insert(reviews).values(**row, domain=locked.run.edition.domain))


def close(locked: LockedEdition, outcome: Outcome, **fields: Any) -> None:
    """Closes the run's open request, if it has one. What voids a request also voids an approval that is waiting."""
    if outcome == "voided":
        end_wait(locked, None)
    still_open = (reviews.c.run_id == locked.run.id) & reviews.c.outcome.is_(None)
    locked.tx.db.execute(update(reviews).where(still_open).values(outcome=outcome, closed_at=locked.tx.now, **fields))


def waiting_approval(tx: Transaction, run_id: str) -> Request | None:
    return next(iter(_fetch(tx, reviews.c.run_id == run_id, IS_WAITING)), None)


def set_time(tx: Transaction, waiting: Request, time: datetime) -> None:
    tx.db.execute(update(reviews).where(reviews.c.token == waiting.token).values(publish_at=time))


def end_wait(locked: LockedEdition, version: int | None) -> None:
    """Gives a waiting approval, and what it has reserved, their version. With None, both lapse."""
    db, waiting = locked.tx.db, update(reviews).where(reviews.c.run_id == locked.run.id, IS_WAITING)
    if not db.execute(waiting.values(version=version) if version else waiting.values(publish_at=None)).rowcount:
        return
    edition = locked.run.edition
    # A replay may need what has lapsed, so that is kept, under a number that no version or other lapse has.
    lapsed = select(-func.count()).where(reviews.c.run_id.in_(run_ids_of(edition)))
    number = version or db.scalar(lapsed)
    for table in (events, topics, considered):
        reserved = update(table).filter_by(domain=edition.domain, edition=edition.id, version=NO_VERSION_YET)
        db.execute(reserved.values(version=number))


def requests_of(tx: Transaction, run_id: str) -> list[Request]:
    return _fetch(tx, reviews.c.run_id == run_id)


def open_request_of(tx: Transaction, run_id: str) -> Request | None:
    return next(iter(_fetch(tx, reviews.c.run_id == run_id, reviews.c.outcome.is_(None))), None)


def open_tokens(tx: Transaction) -> dict[str, str]:
    """With the domain of each."""
    rows = tx.db.execute(select(reviews.c.token, reviews.c.domain).where(reviews.c.outcome.is_(None)))
    return {row.token: row.domain for row in rows}


def named(tx: Transaction, token: str) -> Request | None:
    return next(iter(_fetch(tx, reviews.c.token == token)), None)


def approved_version(tx: Transaction, run_id: str, revision: int, digest: Ref) -> int | None:
    """The version that authorises exactly this text, if there is one."""
    for request in requests_of(tx, run_id):
        if request.version and (request.revision, request.digest) == (revision, digest):
            return request.version
    return None


def version_made(locked: LockedEdition) -> int | None:
    """The version that the run's current revision has added, if it has been approved and waits no longer."""
    current = _fetch(locked.tx, reviews.c.run_id == locked.run.id, reviews.c.revision == locked.scope.revision)
    return next((request.version for request in current if request.version and request.outcome != "unchanged"), None)


def published_request(tx: Transaction, edition: Edition) -> Request | None:
    """The request behind the newest text that readers may have or are about to, which a rollback may have restored."""
    public = _fetch(tx, reviews.c.run_id.in_(run_ids_of(edition)), may_be_public(edition.id, reviews.c.version))
    newest = max((request.version or 0 for request in public), default=0)
    restored = [each.restores for each in versions_in(tx.db, edition.id) if each.restores and each.number > newest]
    behind_a_rollback = [each for each in public if each.version in restored[-1:]]
    return next(reversed(behind_a_rollback or public), None)


def request_behind(tx: Transaction, edition: Edition, version: Version) -> Request | None:
    """The last that had this version's text. A correction that changed no word may have read its evidence again."""
    its_own = reviews.c.version.in_((version.number, version.restores or version.number))
    return next(reversed(_fetch(tx, reviews.c.run_id.in_(run_ids_of(edition)), its_own)), None)


def _fetch(tx: Transaction, *conditions: ColumnElement[bool]) -> list[Request]:
    # A revision has several if an approval was taken back.
    order = reviews.c.revision, reviews.c.closed_at.nulls_last()
    return tx.records(Request, select(reviews).where(*conditions).order_by(*order))
