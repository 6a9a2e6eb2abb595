"""Rejections and edits, with their reasons, by the topic that they were about."""

from datetime import timedelta

from sqlalchemy import insert, select

from briefing.editorial.subject.precedents import Precedent
from briefing.editorial.text.profiles import profile_of, sample_of
from briefing.ids import Edition
from briefing.phrases import Phrase, with_codes
from briefing.run.changes import topic_named
from briefing.run.review import ReviewAnswer
from briefing.run.state import BRIEFING
from store import values
from store.database import Transaction
from store.reviews import conflicts
from store.runs import LockedEdition, lifecycle
from store.tables import feedback

REJECTED = Phrase("rejected the draft")
RECALLED_FOR = timedelta(days=365)
MOST_RECALLED = 500


def keep(locked: LockedEdition, answer: ReviewAnswer, by: str, act: str) -> None:
    """Call it while the draft that was answered is still the run's."""
    edit, edition, state = answer.edit, locked.run.edition, lifecycle.position(locked).state
    if edit is None and locked.ledger.public_versions():
        return  # To reject a correction is to stand by its topics.
    topics = values.load_slot(locked.tx, state, BRIEFING).topics
    _, articles = conflicts.drafted_events(locked.tx, state)
    for topic in [topic_named(topics, edit.topic)] if edit else topics:
        precedent = Precedent(
            day=edition.day,
            title=topic.title,
            reviewer=by,
            act=act,
            reason=answer.reason,
            turned_down=edit is None or edit.removes_topic,
            profile=profile_of(sample_of(topic.urls, articles)),
        )
        row = {"token": answer.token, "topic_id": topic.id, "domain": edition.domain, "run_id": locked.run.id}
        stored = precedent.model_dump(mode="json", context=with_codes)
        locked.tx.db.execute(insert(feedback).values(**row, day=edition.day, feedback=stored))


def before(tx: Transaction, edition: Edition, run_id: str) -> list[Precedent]:
    """Newest first. Of the edition itself there are only its rejections: its edits are in the draft."""
    recent = (feedback.c.domain == edition.domain) & (feedback.c.day >= edition.day - RECALLED_FOR)
    query = select(feedback.c.feedback).where(recent, feedback.c.run_id != run_id)
    newest = query.order_by(feedback.c.day.desc(), feedback.c.token, feedback.c.topic_id).limit(MOST_RECALLED)
    found = map(Precedent.model_validate, tx.db.scalars(newest))
    return [each for each in found if each.day != edition.day or each.act == REJECTED]
