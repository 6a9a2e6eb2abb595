"""A domain's sources as they were last read, the failing ones first."""

from briefing.failure import BadInput
from briefing.record import Record
from briefing.sources import SourceRecord
from nightdesk.office import policy_of
from store.database import Transaction
from store.memory.sources import source_records
from store.workspace import Workspace


class DomainSources(Record):
    domain: str
    sources: tuple[SourceRecord, ...]
    policy_error: str | None
    """If the policy cannot be read, `sources` has every source that the domain has ever read."""


def source_health(tx: Transaction, workspace: Workspace, domain: str) -> DomainSources:
    known, error = source_records(tx, domain), None
    try:
        urls = [source.url for source in policy_of(workspace, domain).sources]
    except BadInput as fault:
        urls, error = list(known), str(fault)
    records = [known.get(url) or SourceRecord(domain=domain, url=url) for url in urls]
    records.sort(key=lambda each: (-each.failures_in_a_row, not (each.warnings or each.access_note)))
    return DomainSources(domain=domain, sources=tuple(records), policy_error=error)
