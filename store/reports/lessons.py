"""What a domain has been taught: by its policy's examples, and by what its editors did."""

import datetime

from pydantic import Field

from briefing.editorial.subject.lessons import Verdict
from briefing.failure import BadInput
from briefing.phrases import Wording
from briefing.policy.examples import is_address
from briefing.record import Record
from store.access import subjects
from store.database import Transaction
from store.memory import examples, lessons
from store.workspace import UNREADABLE_POLICY, Workspace


class LessonReport(Record):
    id: str
    date: datetime.date = Field(description="The edition's.")
    title: str
    urls: tuple[str, ...]
    by: Wording
    act: Wording
    reason: str | None
    teaches: Verdict | None = Field(description="Null for a change of wording, and for a lesson that has lapsed.")
    lapsed: Wording | None = Field(description="Why it does not count.")


class ExampleReport(Record):
    entry: str = Field(description="As the policy has it.")
    is_address: bool
    title: str | None = Field(description="Of the page at the address, once a run has read it.")


class DomainLessons(Record):
    domain: str
    state: str = Field(description="Send it as `seen` to forget all of them.")
    lessons: tuple[LessonReport, ...] = Field(description="Newest first.")
    examples: tuple[ExampleReport, ...]
    policy_error: Wording | None


def lessons_of(tx: Transaction, workspace: Workspace, domain: str, *, in_full: bool = False) -> DomainLessons:
    entries: tuple[str, ...] = ()
    error = None
    try:
        entries = workspace.read_policy(domain).examples if workspace.policy_file(domain).exists() else ()
    except BadInput as fault:
        error = str(fault) if in_full else UNREADABLE_POLICY
    titles = {url: page.title for url, page in examples.already_read(tx, domain, entries).items()}
    return DomainLessons(
        domain=domain,
        state=subjects.of_lessons(domain).state(tx),
        lessons=tuple(
            LessonReport(
                id=each.id,
                date=each.day,
                title=each.title,
                urls=each.urls,
                by=each.reviewer,
                act=each.act,
                reason=each.reason,
                teaches=each.teaches,
                lapsed=each.lapsed or None,
            )
            for each in lessons.of_domain(tx, domain)
        ),
        examples=tuple(
            ExampleReport(entry=each, is_address=is_address(each), title=titles.get(each)) for each in entries
        ),
        policy_error=error,
    )
