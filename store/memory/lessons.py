"""What people did about each topic at a review, with their reasons. A lesson has the time of its answer."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from sqlalchemy import Row, Select, delete, exists, select, tuple_

from briefing.edition import Topic
from briefing.editorial.subject.lessons import Lesson, Verdict, evidence_of, settled
from briefing.failure import BadInput
from briefing.ids import Edition
from briefing.news import Article, Event
from briefing.phrases import Phrase, with_codes
from briefing.record import Ref
from briefing.run.review import ReviewAnswer
from briefing.run.state import BRIEFING, EVIDENCE, RunState
from settle import fingerprint
from store import values
from store.database import Transaction, in_batches
from store.runs import LockedEdition, lifecycle
from store.tables import feedback, reviews

REJECTED = Phrase("rejected the draft")
KEPT_FOR = timedelta(days=365)
MOST_KEPT = 500
"""Of a domain's approvals, and as many again of its other lessons, which approvals would otherwise crowd out."""

_KEY = tuple_(feedback.c.token, feedback.c.topic_id)
_LATER = reviews.alias()
_APPROVED_SINCE = exists().where(
    _LATER.c.run_id == reviews.c.run_id, _LATER.c.revision >= reviews.c.revision, _LATER.c.version.is_not(None)
)


@dataclass(frozen=True)
class Teacher:
    """Keeps what a person's answer teaches. Use it while the draft that was answered is still the run's."""

    locked: LockedEdition
    answer: ReviewAnswer
    by: str

    def approved(self) -> None:
        self._of_every_topic(Phrase("approved it"), "wanted")

    def rejected(self) -> None:
        if not self._is_correction:  # To reject a correction is to stand by its topics.
            self._of_every_topic(REJECTED, "doubted")

    def edited(self, topic: Topic, act: str, *, removed: bool) -> None:
        self._of_topic(topic, act, "unwanted" if removed else None)

    def promoted(self, event: Event) -> None:
        self._keep(event.id, None, event, Phrase("made it a topic"), "wanted")

    @cached_property
    def _state(self) -> RunState:
        return lifecycle.position(self.locked).state

    @cached_property
    def _evidence(self) -> dict[str, Ref]:
        return values.load_slot(self.locked.tx, self._state, EVIDENCE)

    @cached_property
    def _is_correction(self) -> bool:
        return bool(self.locked.ledger.public_versions())

    def _of_every_topic(self, act: str, verdict: Verdict) -> None:
        for topic in values.load_slot(self.locked.tx, self._state, BRIEFING).topics:
            self._of_topic(topic, act, verdict)

    def _of_topic(self, topic: Topic, act: str, verdict: Verdict | None) -> None:
        if topic.urls:  # The editor's own topic says nothing of the sources' stories.
            self._keep(topic.id, topic.title, Event(id=topic.id, urls=topic.urls), act, verdict)

    def _keep(self, topic_id: str, title: str | None, event: Event, act: str, verdict: Verdict | None) -> None:
        tx, run = self.locked.tx, self.locked.run
        articles = values.load_by_key(tx, {url: self._evidence[url] for url in event.urls}, Article)
        profile, example = evidence_of(event.urls, articles)
        lesson = Lesson(
            day=run.edition.day,
            title=title or example.title,
            reviewer=self.by,
            act=act,
            reason=self.answer.reason,
            verdict=verdict,
            urls=event.urls,
            profile=profile,
            example=example if verdict == "wanted" else None,
        )
        stored = lesson.model_dump(mode="json", context=with_codes) | {"in_correction": self._is_correction}
        key = {"token": self.answer.token, "topic_id": topic_id}
        tx.add_if_new(feedback, **key, domain=run.edition.domain, day=run.edition.day, run_id=run.id, feedback=stored)


def trim(tx: Transaction, domain: str) -> None:
    _lock(tx, domain)
    keys = _newest_first(domain, feedback.c.token, feedback.c.topic_id).where(reviews.c.closed_at.is_not(None))
    spare = list(tx.db.execute(keys.where(reviews.c.closed_at < tx.now - KEPT_FOR)))
    for kind in (reviews.c.version.is_(None), reviews.c.version.is_not(None)):
        spare += tx.db.execute(keys.where(kind).offset(MOST_KEPT))
    _delete(tx, spare)


def of_domain(tx: Transaction, domain: str) -> list[Lesson]:
    return settled([_lesson(row) for row in _rows(tx, domain, tx.now)])


def before_reading(tx: Transaction, domain: str, reading_id: str, began: datetime) -> list[Lesson]:
    """A reading has the id of the run that began it."""
    rows = _rows(tx, domain, began)
    return settled([_lesson(row) for row in rows if row.closed_at <= began and row.run_id != reading_id])


def for_review(tx: Transaction, edition: Edition, run_id: str) -> list[Lesson]:
    """Of the edition itself there are only its rejections: its edits are in the draft."""
    others = settled([_lesson(row) for row in _rows(tx, edition.domain, tx.now) if row.run_id != run_id])
    return [each for each in others if each.day != edition.day or each.act == REJECTED]


def ids_of(tx: Transaction, domain: str) -> list[str]:
    return [_id(row) for row in tx.db.execute(_newest_first(domain, feedback.c.token, feedback.c.topic_id))]


def forget(tx: Transaction, domain: str, lesson_id: str | None) -> list[Lesson]:
    """One lesson, or with None all of them. It returns what is gone."""
    _lock(tx, domain)
    rows = [row for row in _rows(tx, domain, None) if lesson_id in (None, _id(row))]
    if lesson_id is not None and not rows:
        raise BadInput(Phrase("{domain} has no lesson {lesson!r}", domain, lesson_id))
    _delete(tx, rows)
    return [_lesson(row) for row in rows]


def unlearn(tx: Transaction, domain: str, token: str) -> None:
    """What an answer taught, once its change is undone."""
    _lock(tx, domain)
    tx.db.execute(delete(feedback).where(feedback.c.token == token))


def _rows(tx: Transaction, domain: str, now: datetime | None) -> list[Row[Any]]:
    query = _newest_first(domain, feedback, reviews.c.closed_at, _APPROVED_SINCE.label("approved_since"))
    return list(tx.db.execute(query.where(reviews.c.closed_at >= now - KEPT_FOR) if now else query))


def _newest_first(domain: str, *columns: Any) -> Select[Any]:
    order = reviews.c.closed_at.desc(), feedback.c.day.desc(), reviews.c.revision.desc(), feedback.c.topic_id
    return select(*columns).join_from(feedback, reviews).where(feedback.c.domain == domain).order_by(*order)


def _lesson(row: Row[Any]) -> Lesson:
    # Release 0.1.0 said only whether a topic was turned down, and not whether the editor then took it back.
    fields = {"verdict": "doubted" if row.feedback.get("turned_down") else None} | row.feedback | {"id": _id(row)}
    if fields["verdict"] and fields.get("in_correction") and not row.approved_since:
        fields["lapsed"] = Phrase("it is part of a correction that has not been approved")
    return Lesson.model_validate(fields)


def _id(row: Row[Any]) -> str:
    return fingerprint([row.token, row.topic_id])[:10]


def _lock(tx: Transaction, domain: str) -> None:
    """So that two who delete cannot deadlock. As for an approval, it comes after an edition's lock."""
    tx.lock(f"domain:{domain}")


def _delete(tx: Transaction, rows: list[Row[Any]]) -> None:
    for some in in_batches([(row.token, row.topic_id) for row in rows]):
        tx.db.execute(delete(feedback).where(_KEY.in_(some)))
