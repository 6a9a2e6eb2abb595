"""A draft as the review page shows it: each sentence beside its evidence, and what has changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from briefing.edition import Briefing
from briefing.news import Article, Event, PublishedTopic
from briefing.policy import Policy
from briefing.run.state import EVIDENCE, POLICY, RANKED_EVENTS, STORIES
from briefing.run.status import RunStatus
from briefing.run.timing import in_words, usual_time
from nightdesk.console.changes import DraftChange, compare
from nightdesk.console.review_form import ReviewForm
from settle.sql import versions_in
from store import reviews, values
from store.database import Transaction
from store.reports.events import EventReport, nearest
from store.reports.runs import RevisionReport, RunReport, report
from store.reviews import Request
from store.runs import Run, checkpoints, history, public_versions, revisions
from store.runs.history import PastChange

_CHARACTERS_AROUND = 70
_OTHERS_SHOWN = 10


@dataclass(frozen=True)
class Excerpt:
    before: str
    quote: str
    after: str


@dataclass(frozen=True)
class ReviewView:
    report: RunReport
    request: Request | None
    """The open one."""
    draft: Briefing | None
    articles: dict[str, Article]
    events: dict[tuple[str, ...], Event]
    """The chosen ones, by their articles."""
    stories: dict[str, tuple[PublishedTopic, ...]]
    """By the published event that one of the day's follows."""
    changes: list[DraftChange] | None
    """Since the draft before, or the published text that it corrects. None if there is neither."""
    form: ReviewForm | None = None
    others: Sequence[EventReport] = ()
    """The first runners-up, and on a short day the near misses."""
    last_change: PastChange | None = None
    """That which made this draft, if it can be undone."""
    has_discarded: bool = False
    zone: str = ""
    due: str | None = None
    """When the policy would have it go out, if that is still to come."""

    @property
    def is_decided(self) -> bool:
        """No draft is on its way. An approved run may be held up, by a pause or for want of a worker."""
        run = self.report
        approved = any(each.version and each.revision == run.revision for each in run.reviews)
        return run.status.ended or run.status is RunStatus.PUBLISHING or approved

    def change_after(self, request: Request) -> RevisionReport | None:
        return next((each for each in self.report.revisions if each.revision > request.revision), None)

    def excerpt(self, url: str, quote: str) -> Excerpt:
        before, found, after = self.articles[url].text.partition(quote) if url in self.articles else ("", "", "")
        if not found:
            return Excerpt("", quote, "")
        return Excerpt(_shortened(before[::-1])[::-1], quote, _shortened(after))


def review_view(tx: Transaction, run: Run) -> ReviewView:
    whole, request = report(tx, run, with_work=False), reviews.open_request_of(tx, run.id)
    if not request:
        return ReviewView(whole, None, None, {}, {}, {}, None)
    form, state = _form(tx, run, request), checkpoints.newest_state(tx, run.id)
    draft = form.draft
    evidence = values.load_slot(tx, state, EVIDENCE)
    quoted = {
        each.url: evidence[each.url] for topic in draft.topics for each in topic.sentences if each.url in evidence
    }
    last, now = history.changes_of(tx, run.edition)[-1:], revisions.as_shown(tx, run.inputs, state)
    events = values.load_slot(tx, state, RANKED_EVENTS).kept
    earlier = [each.digest for each in whole.reviews if each.outcome]
    public = public_versions(tx, run.edition)
    earlier = earlier or [each.digest for each in whole.versions if each.number in public]
    policy = values.load_slot(tx, state, POLICY)
    due = usual_time(policy, run.edition.day) if form.earlier_notes is None else None
    return ReviewView(
        whole,
        request,
        draft,
        values.load_by_key(tx, quoted, Article),
        {event.urls: event for event in events},
        values.load_slot_if_written(tx, state, STORIES) or {},
        compare(values.load(tx, earlier[-1], Briefing), draft) if earlier else None,
        form,
        nearest(tx, run, _OTHERS_SHOWN, with_left_out=whole.near_misses is not None),
        next((each for each in last if each.run_id == run.id and history.is_in_force(tx, each, now)), None),
        any(history.can_restore(tx, each, now) for each in history.discarded_runs(tx, run.edition)[:1]),
        policy.zone.key,
        in_words(due.astimezone(policy.zone)) if due and due > tx.now else None,
    )


def open_draft(tx: Transaction, run: Run) -> tuple[Request, Briefing] | None:
    request = reviews.open_request_of(tx, run.id)
    return (request, values.load(tx, request.digest, Briefing)) if request else None


def form_named(tx: Transaction, run: Run, token: str) -> tuple[Request, ReviewForm] | None:
    """Only one of this run, so that a token cannot show another domain's draft."""
    request = next((each for each in reviews.requests_of(tx, run.id) if each.token == token), None)
    return (request, _form(tx, run, request)) if request else None


def _form(tx: Transaction, run: Run, request: Request) -> ReviewForm:
    corrected = history.version_corrected(tx, run.edition)
    earlier_notes = None if corrected is None else sum(each != corrected for each in run.inputs.remarks.notes)
    draft = values.load(tx, request.digest, Briefing)
    tags = values.load(tx, run.policy, Policy).tags_for(draft.language) if run.policy else ()
    return ReviewForm(draft, request.revision, earlier_notes, tags)


def next_version(tx: Transaction, run: Run, request: Request) -> tuple[int, bool]:
    """The number that the draft has or would get, and whether readers may have had an earlier one."""
    number = request.version or max((each.number for each in versions_in(tx.db, run.edition.id)), default=0) + 1
    return number, any(each < number for each in public_versions(tx, run.edition))


def stored_article(tx: Transaction, run: Run, url: str) -> Article | None:
    evidence = values.load_slot_if_written(tx, checkpoints.newest_state(tx, run.id), EVIDENCE) or {}
    return values.load(tx, evidence[url], Article) if url in evidence else None


def _shortened(text: str) -> str:
    """To the end of its paragraph at most."""
    if len(text := text.partition("\n")[0]) <= _CHARACTERS_AROUND:
        return text
    part = text[:_CHARACTERS_AROUND]
    whole_words = part.rpartition(" ")[0]
    return (whole_words if len(whole_words) > _CHARACTERS_AROUND / 2 else part) + "…"
