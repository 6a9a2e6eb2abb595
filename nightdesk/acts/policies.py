"""The two acts on a policy file: making one, and changing the part of it that editors may.

What is slow, such as finding feeds and checking the new text, comes first. The act's own transaction then only sees
that the file is still the one that was read, records the act, and writes the file last, so that a write which fails
leaves no record of a change.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import Field

from briefing.failure import BadInput
from briefing.phrases import Phrase, Wording, joined
from briefing.policy.changes import Edited, PolicyChange, edited, plain_keys, schedule_at, sources_in_words
from briefing.policy.document import block_lines
from briefing.policy.sources import Source
from briefing.record import Record
from nightdesk.acts.door import ActRequest, Acts
from nightdesk.errors import Moved, NotWritten
from nightdesk.setup import scaffold
from nightdesk.setup.policy_file import PolicyFile, of_policy, policy_in
from nightdesk.setup.sources import UnusableSource, entries_for, look_at
from settle import fingerprint
from store import policy_files
from store.access import act_log, subjects
from store.access.act_log import Act
from store.database import Transaction
from store.reports import overview

_CHANGED_MEANWHILE = Phrase("the policy file changed while this was being saved, so nothing was done")


class Saved(Record):
    domain: str
    summary: Wording = Field(description="What has changed. Empty if nothing has.")
    left_out: tuple[UnusableSource, ...] = Field((), description="The addresses that were not added.")
    schedule_is_behind: bool = Field(False, description="Temporal was not told of the times. Save again to tell it.")


async def create(acts: Acts, change: PolicyChange) -> Saved:
    """A domain whose id comes from its name. Of `change` it takes the name, subject, times and new sources."""
    workspace, subject = acts.workspace, subjects.of_domains()
    keys = plain_keys(change) | {"schedule": schedule_at(change.draft_at or "", None)}
    if not (name := keys.get("name")):
        raise BadInput(Phrase("give it a name"))
    entries, left_out = await entries_for(change, None, allow_private=workspace.new_domains_allow_private_hosts)
    if not entries:
        faults = (joined(": ", [each.given, each.why]) for each in left_out[:5])
        raise BadInput(joined("; ", [Phrase("it needs at least one source that can be read"), *faults]))
    # An id that once had runs would bring their memory with it.
    taken = {*await acts.database.read(overview.domains_with_runs), *(f.name for f in workspace.home.glob("domains/*"))}
    domain = scaffold.id_for(name, taken)
    data = await asyncio.to_thread(scaffold.new_policy, workspace, domain, entries, keys)
    summary = joined("; ", [name, Phrase("added {sources}", sources_in_words(_names(entries)))])

    def work(tx: Transaction) -> bool:
        act_log.record(tx, acts.actor, "create-domain", domain, summary, subject=subject.name)
        lines = block_lines({key: value for key, value in keys.items() if value} | {"sources": entries})
        _write(acts, domain, lambda: policy_files.create(workspace.policy_file(domain), data), "\n".join(lines))
        return True

    if not await acts.once(ActRequest("create-domain", subject, names=_asked(acts, change)), work):
        first = await acts.database.read(act_log.last_done, subject.name)
        assert first
        domain = str(first.domain)
    return await _after(acts, domain, change, summary, entries, left_out)


async def tune(acts: Acts, domain: str, change: PolicyChange) -> Saved:
    """All of the change or none, but for addresses that cannot be sources: those are left out, and named."""
    path, subject = acts.workspace.policy_file(domain), of_policy(acts.workspace, domain)
    file = await asyncio.to_thread(PolicyFile.read, acts.workspace, domain)
    entries: list[dict[str, Any]] = []
    left_out: list[UnusableSource] = []
    outcome: Edited | BadInput
    try:
        entries, left_out = await entries_for(change, file.policy, allow_private=file.policy.allow_private_hosts)
        outcome = await asyncio.to_thread(edited, file.data, file.policy, change, entries)
        await asyncio.to_thread(policy_in, outcome.data)
    except BadInput as error:
        outcome = error  # It may be no fault but a second tap, or a stale page, which `once` tells apart.

    def work(tx: Transaction) -> str:
        if isinstance(outcome, BadInput):
            raise outcome
        new = outcome.data

        def replace() -> None:
            if not policy_files.replace(path, file.data, new):
                raise Moved(_CHANGED_MEANWHILE)

        if outcome.summary:
            act_log.record(tx, acts.actor, "tune", domain, outcome.summary, subject=subject.name)
            _write(acts, domain, replace, outcome.to_add, outcome.to_remove)
        return outcome.summary

    request = ActRequest("tune", subject, names=_asked(acts, change), at_stake=lambda _: "it changes the policy")
    if (summary := await acts.once(request, work)) is None:
        first = await acts.database.read(act_log.last_done, subject.name)
        summary = first.detail if first else ""
    return await _after(acts, domain, change, summary, entries, left_out)


def history(tx: Transaction, domain: str, limit: int = 50) -> list[Act]:
    """Newest first. An edit by hand is not among them."""
    return act_log.newest_named(tx, domain, ("create-domain", "tune"), limit)


def _asked(acts: Acts, change: PolicyChange) -> str | None:
    """With no state, an equal request is no repeat: its author may mean it again."""
    return acts.seen and fingerprint(ascii(change))


def _names(entries: Sequence[dict[str, Any]]) -> list[str]:
    return [Source.model_validate(each).name for each in entries]


def _write(acts: Acts, domain: str, write: Callable[[], None], to_add: str, to_remove: str = "") -> None:
    path = acts.workspace.policy_file(domain)
    why: str = Phrase("the policy file is read-only here, so nothing was changed")
    try:
        if policy_files.is_writable(path):
            return write()
    except FileExistsError:
        raise Moved(_CHANGED_MEANWHILE) from None
    except OSError as error:
        why = Phrase("the policy file could not be written ({error}), so nothing was changed", error.strerror)
    raise NotWritten(why, str(path.relative_to(acts.workspace.home)), to_add, to_remove)


async def _after(
    acts: Acts,
    domain: str,
    change: PolicyChange,
    summary: str,
    entries: Sequence[dict[str, Any]],
    left_out: Sequence[UnusableSource],
) -> Saved:
    synced = await acts.waker.sync_schedule(domain)
    policy = (await asyncio.to_thread(PolicyFile.read, acts.workspace, domain)).policy
    await look_at(acts.database, domain, policy, _names(entries))
    moves_it = change.draft_at is not None or (change.timezone is not None and policy.schedule is not None)
    return Saved(domain=domain, summary=summary, left_out=tuple(left_out), schedule_is_behind=moves_it and not synced)
