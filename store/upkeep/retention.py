"""Prunes the HTML of old pages. The text that was read from them stays, and is all that later work rests on.

A page's reference covers the second in which it was fetched. So only editions that ran side by side can share one, and
no later run can come to store it again. A shared page goes when the last edition that has it lets go.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import delete, exists, func, select

from briefing.edition import Briefing
from briefing.ids import Edition
from briefing.record import Record, Ref
from briefing.run.state import CANDIDATES, EVIDENCE
from settle.sql import insert_into, versions_in
from store import values, vectors
from store.database import Database, Transaction, in_batches
from store.runs import checkpoints, newest_run, run_ids_of
from store.tables import metadata, pruned_pages, runs, swept_runs
from store.tables import values as stored

_RESULTS = metadata.tables["settle_results"]
_READ_PAGE = "read_page"

_PAGES_AT_ONCE = 200
# Between the clocks of two workers.
_SKEW = timedelta(hours=1)


class Swept(Record):
    edition: str
    pages: int
    bytes: int
    """As stored, which is compressed."""
    kept: int
    """Pages that this edition or another still needs."""


class _ResolvedPage(Record):
    page: Ref | None = None


class _PageRead(Record):
    """As much of a `read_page` step's result as says which page it stored."""

    value: _ResolvedPage | None = None


@dataclass(frozen=True)
class _Holding:
    pages: set[Ref]
    needed: set[Ref]
    articles: dict[Ref, Ref]
    """For each page, the article that was last read from it."""


@dataclass(frozen=True)
class _Plan:
    run_id: str
    articles: dict[Ref, Ref]
    sizes: dict[Ref, int]
    """Of the pages that are to go."""
    kept: int
    shares: bool
    """Another edition has some of its spare pages."""


def prune(database: Database, domain: str, days: int, *, dry_run: bool = False) -> Iterator[Swept]:
    """Sweeps each edition whose last run ended more than `days` ago, oldest first. It may be stopped at any point."""
    if not dry_run:
        with database.writing() as tx:
            vectors.forget_unused(tx)
    with database.reading() as tx:
        cutoff = tx.now - timedelta(days=days)
        due = _due(tx, domain, cutoff)
    for edition in due:
        plan = _planned(database, edition, cutoff)
        if plan and (dry_run or _carry_out(database, edition, plan)):
            # Two sweeps at once may each have left a shared page to the other. The later one now sees that.
            if plan.shares and not dry_run and (rest := _planned(database, edition, cutoff)):
                gone = rest.sizes if _carry_out(database, edition, rest) else {}
                plan = replace(plan, sizes=plan.sizes | gone, kept=plan.kept - len(gone))
            yield Swept(edition=edition.id, pages=len(plan.sizes), bytes=sum(plan.sizes.values()), kept=plan.kept)


def count_pruned(tx: Transaction, pages: Iterable[Ref]) -> int:
    counted = select(func.count()).select_from(pruned_pages)
    return sum(tx.db.scalar(counted.where(pruned_pages.c.ref.in_(some))) or 0 for some in _in_batches(pages))


def _due(tx: Transaction, domain: str, cutoff: datetime) -> list[Edition]:
    later = runs.alias()
    is_last = ~exists().where(later.c.domain == domain, later.c.day == runs.c.day, later.c.number > runs.c.number)
    is_swept = exists().where(swept_runs.c.run_id == runs.c.id)
    query = select(runs.c.day).where(runs.c.domain == domain, runs.c.finished_at < cutoff, is_last, ~is_swept)
    return [Edition(domain=domain, day=day) for day in tx.db.scalars(query.order_by(runs.c.day))]


def _planned(database: Database, edition: Edition, cutoff: datetime) -> _Plan | None:
    with database.reading() as tx:
        run = newest_run(tx, edition)
        return _plan(tx, edition, run.id) if run and run.finished_at and run.finished_at < cutoff else None


def _plan(tx: Transaction, edition: Edition, run_id: str) -> _Plan:
    own = _holding(tx, edition)
    spare, articles = own.pages - own.needed, own.articles
    for other in _contemporaries(tx, edition):
        if shared := spare & _pages(tx, other):
            theirs = _holding(tx, other)
            spare -= theirs.needed if _has_let_go(tx, other) else shared
            articles = theirs.articles | articles
    sized = select(stored.c.ref, func.length(stored.c.body))
    sizes = {ref: n for some in _in_batches(spare) for ref, n in tx.db.execute(sized.where(stored.c.ref.in_(some)))}
    return _Plan(run_id, articles, sizes, kept=len(own.pages - spare), shares=spare != own.pages - own.needed)


def _carry_out(database: Database, edition: Edition, plan: _Plan) -> bool:
    """In short transactions, each under the edition's lock. False if a new run of it has been opened meanwhile."""
    for pages in [*_in_batches(plan.sizes), []]:
        with database.writing() as tx:
            tx.lock(edition.id)
            if not (run := newest_run(tx, edition)) or run.id != plan.run_id:
                return False
            if pages:
                marks = [{"ref": ref, "article": plan.articles.get(ref), "at": tx.now} for ref in pages]
                tx.db.execute(insert_into(tx.db, pruned_pages).on_conflict_do_nothing(), marks)
                tx.db.execute(delete(stored).where(stored.c.ref.in_(pages)))
            else:
                tx.add_if_new(swept_runs, run_id=run.id, at=tx.now)
    return True


def _holding(tx: Transaction, edition: Edition) -> _Holding:
    pages, articles, urls = _pages(tx, edition), {}, set()
    extractions = dict.fromkeys(
        (trace.input_refs[CANDIDATES.name], trace.output_refs[EVIDENCE.name])
        for run_id in tx.db.scalars(run_ids_of(edition).order_by(runs.c.number)).all()
        for trace in checkpoints.traces_of(tx, run_id)
        if EVIDENCE.name in trace.output_refs
    )
    for candidates, evidence in extractions:
        found = values.load(tx, evidence, EVIDENCE.type)
        for each in values.load(tx, candidates, CANDIDATES.type):
            if each.page and each.item.url in found:
                articles[each.page] = found[each.item.url]
                urls.add((each.page, each.item.url))
    if not (versions := versions_in(tx.db, edition.id)):
        return _Holding(pages, set(), articles)  # Its next run would read the web afresh.
    texts = values.load_all(tx, [each.digest for each in versions], Briefing)
    cited = {url for text in texts for topic in text.topics for url in topic.urls}
    # A correction may be the first to need a page of which no article has been made.
    return _Holding(pages, {page for page, url in urls if url in cited} | (pages - articles.keys()), articles)


def _pages(tx: Transaction, edition: Edition) -> set[Ref]:
    reads = select(_RESULTS.c.value).where(_RESULTS.c.scope == edition.id, _RESULTS.c.name == _READ_PAGE)
    results = values.load_all(tx, tx.db.scalars(reads).all(), _PageRead)
    return {each.value.page for each in results if each.value and each.value.page}


def _contemporaries(tx: Transaction, edition: Edition) -> list[Edition]:
    """The other editions, of any domain, that were open at some time when this one was storing pages."""
    stored_at = _RESULTS.c.at
    span = select(func.min(stored_at), func.max(stored_at)).filter_by(scope=edition.id, name=_READ_PAGE)
    first, last = tx.db.execute(span).one()
    if first is None:
        return []
    not_yet_ended = runs.c.finished_at.is_(None) | (runs.c.finished_at >= first - _SKEW)
    was_open = (runs.c.created_at <= last + _SKEW) & not_yet_ended
    rows = tx.db.execute(select(runs.c.domain, runs.c.day).where(was_open).distinct())
    return [other for row in rows if (other := Edition(domain=row.domain, day=row.day)) != edition]


def _has_let_go(tx: Transaction, edition: Edition) -> bool:
    run = newest_run(tx, edition)
    return run is not None and bool(tx.db.scalar(select(exists().where(swept_runs.c.run_id == run.id))))


def _in_batches(refs: Iterable[Ref]) -> list[Sequence[Ref]]:
    """In the order in which values are saved, so that nothing can deadlock."""
    return in_batches(sorted(refs), _PAGES_AT_ONCE)
