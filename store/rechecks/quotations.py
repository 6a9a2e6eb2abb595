"""What an edition quotes: in the text that its readers have, and in the draft that is on its way to them."""

from dataclasses import dataclass
from datetime import date, timedelta

from sqlalchemy import select

from briefing.edition import Briefing
from briefing.ids import Edition, checkpoint_number
from briefing.run.rechecks import Quotation
from briefing.run.state import EVIDENCE, READING
from settle.sql import may_be_public, may_have_arrived, versions_in
from store import reviews, values
from store.database import Transaction
from store.runs import checkpoints, newest_run
from store.tables import runs

WATCHED_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Texts:
    """Each by the article's address. An approved text counts as a draft until any of it may have arrived."""

    published: dict[str, Quotation]
    draft: dict[str, Quotation]

    @property
    def quotations(self) -> list[Quotation]:
        return list(dict.fromkeys([*self.draft.values(), *self.published.values()]))


def watched_editions(tx: Transaction, domain: str, today: date) -> list[Edition]:
    watched = (runs.c.day >= today - WATCHED_FOR) | runs.c.finished_at.is_(None)
    days = select(runs.c.day).where(runs.c.domain == domain, watched).distinct().order_by(runs.c.day)
    return [Edition(domain=domain, day=day) for day in tx.db.scalars(days)]


def texts_of(tx: Transaction, edition: Edition) -> Texts:
    draft = _draft_request(tx, edition)
    return Texts(_quotations(tx, _standing_request(tx, edition, draft)), _quotations(tx, draft))


def _draft_request(tx: Transaction, edition: Edition) -> reviews.Request | None:
    """The live run's last, even if it is closed: the next draft will rest on the same evidence."""
    run = newest_run(tx, edition)
    if run is None or run.status.ended or not (requests := reviews.requests_of(tx, run.id)):
        return None
    last = requests[-1]
    is_published = last.outcome == "unchanged" or (last.version and _has_arrived(tx, edition, last.version))
    return None if is_published else last


def _standing_request(tx: Transaction, edition: Edition, draft: reviews.Request | None) -> reviews.Request | None:
    """None after a withdrawal, and for a version whose evidence a restore has lost."""
    for version in reversed(versions_in(tx.db, edition.id)):
        is_the_draft = draft is not None and draft.version == version.number
        if not is_the_draft and tx.db.scalar(select(may_be_public(edition.id, version.number))):
            return None if version.withdraws else reviews.request_behind(tx, edition, version)
    return None


def _has_arrived(tx: Transaction, edition: Edition, version: int) -> bool:
    return bool(tx.db.scalar(select(may_have_arrived(edition.id, version))))


def _quotations(tx: Transaction, request: reviews.Request | None) -> dict[str, Quotation]:
    if request is None:
        return {}
    checkpoint = checkpoints.numbered(tx, request.run_id, checkpoint_number(request.checkpoint_id))
    assert checkpoint, "a request is opened in the transaction that writes its checkpoint"
    evidence, found = values.load_slot(tx, checkpoint.state, EVIDENCE), {}
    changed = values.load_slot(tx, checkpoint.state, READING).changed
    topics = values.load(tx, request.digest, Briefing).topics
    for url, cited in {cited.url: cited for topic in topics for cited in topic.sources}.items():
        citing = [topic for topic in topics if url in topic.urls]
        quotes = [each.quote for topic in citing for each in topic.sentences if each.url == url]
        if url in evidence and (quotes or any(topic.title == cited.title for topic in citing)):
            found[url] = Quotation(
                url=url,
                title=cited.title,
                publisher=cited.publisher,
                article=evidence[url],
                quotes=tuple(quotes),
                topics=tuple(topic.title for topic in citing),
                run_id=request.run_id,
                checkpoint=checkpoint.number,
                answered=tuple(each.finding for each in changed if each.article == evidence[url]),
            )
    return found
