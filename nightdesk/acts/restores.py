"""Establishes what each target has after a restore, by reading it or on a person's word, and then lifts the hold."""

import asyncio
from collections.abc import Sequence
from datetime import date

from activities.targets import open_target
from briefing.edition import Parcel
from briefing.failure import BadInput
from briefing.ids import Edition, parse_date
from briefing.phrases import Phrase, joined
from briefing.record import Record
from nightdesk.errors import ActDeclined
from settle.effects import Destination
from store import stops
from store.access import act_log
from store.access.act_log import Actor
from store.access.users import User
from store.database import Database, Transaction
from store.delivery import outbox
from store.upkeep import recovery
from store.workspace import Workspace


class Holdings(Record):
    """A person has looked at a target, and it has nothing since the backup but these versions."""

    domain: str
    target: str
    versions: dict[date, int]


class TargetState(Record):
    domain: str
    target: str
    established: bool
    detail: str


def parse_holding(text: str) -> tuple[date, int]:
    day, colon, version = text.partition(":")
    if colon and not (version.isascii() and version.isdigit() and 0 < len(version) < 7 and int(version)):
        raise BadInput(f"--has: {text!r} should be a date, or a date and a version as in 2026-03-02:2")
    return parse_date(day), int(version or 1)


def record_restore(tx: Transaction, actor: Actor, source: str, locked_out: Sequence[User]) -> None:
    for user in locked_out:
        for domain, role in user.roles.items():
            detail = Phrase("{user}: no role in {domain}, where it was {role}", user.name, domain, role)
            act_log.record(tx, actor, "grant", None, detail)
    act_log.record(tx, actor, "restore", None, source)


def treat_as_moved(tx: Transaction, actor: Actor) -> None:
    """A person says that the original of this copy has done nothing since."""
    if not stops.lift(tx, "copy"):
        raise ActDeclined("refused: this workspace is not held as a copy")
    act_log.record(tx, actor, "reconcile", None, Phrase("the workspace was moved"))


def treat_as_restored(tx: Transaction, actor: Actor) -> list[User]:
    """A person says that the original of this copy went on. Returns the users who are locked out by that."""
    if stops.after_restore(tx) and not stops.of_a_copy(tx):
        return []  # It has been, and users may have been let in since.
    locked_out = recovery.begin_in_copy(tx, actor.by)
    record_restore(tx, actor, Phrase("a copy of the workspace"), locked_out)
    return locked_out


async def reconcile(workspace: Workspace, database: Database, said: Holdings | None, by: str) -> list[TargetState]:
    domains = workspace.domain_folders()
    targets = await database.read(recovery.stored_destinations, domains)
    if not domains and not targets:
        raise BadInput(f"there is no policy in {workspace.home / 'domains'}, and a backup has none: copy them in first")
    for domain in domains:
        targets |= {(domain, each.id): outbox.destination(each) for each in workspace.read_policy(domain).targets}
    if said and (said.domain, said.target) not in targets:
        there = ", ".join(f"{domain} --target {target}" for domain, target in sorted(targets))
        raise BadInput(f"{said.domain} has no target {said.target!r}. There are: {there}")
    reconciler, done = _Reconciler(workspace, database, targets, by), await database.read(recovery.already_established)
    states = {key: TargetState(domain=key[0], target=key[1], established=True, detail=done[key]) for key in done}
    # Those that can be read come first, since they have the text of what the ledger has lost.
    for key in sorted(targets.keys() - done.keys()):
        states[key] = await reconciler.survey(*key)
    if said:
        states[said.domain, said.target] = await reconciler.take(said)
    if all(state.established for state in states.values()):
        await database.write(stops.lift, "restore")
    return [states[key] for key in sorted(states)]


class _Reconciler:
    def __init__(
        self, workspace: Workspace, database: Database, targets: dict[tuple[str, str], Destination], by: str
    ) -> None:
        self._workspace, self._database, self._targets, self._by = workspace, database, targets, by

    async def survey(self, domain: str, target: str) -> TargetState:
        try:
            opened = await asyncio.to_thread(
                open_target, self._targets[domain, target].settings, self._workspace, domain
            )
            if (parcels := await opened.holdings()) is not None:
                return await self._establish(domain, target, parcels, Phrase("read from the target"))
            why = "it cannot list what it has"
        except BadInput as error:
            why = str(error)
        return TargetState(domain=domain, target=target, established=False, detail=why)

    async def take(self, said: Holdings) -> TargetState:
        parcels = [self._textless(said.domain, day, version) for day, version in said.versions.items()]
        return await self._establish(said.domain, said.target, parcels, Phrase("on the word of {by}", self._by))

    async def _establish(self, domain: str, target: str, parcels: Sequence[Parcel], how: str) -> TargetState:
        destinations = [to for key, to in self._targets.items() if key[0] == domain]
        lost = [
            Phrase("{date} version {number}", parcel.briefing.date, parcel.version)
            for parcel in parcels
            if parcel.briefing.domain == domain
            and await self._database.write(recovery.note_holding, parcel, target, destinations, self._by)
        ]
        detail = Phrase("{how}; the ledger had lost {versions}", how, joined(", ", lost)) if lost else how

        def establish(tx: Transaction) -> None:
            recovery.establish(tx, domain, target, detail)
            act_log.record(tx, Actor(by=self._by, via="command"), "reconcile", domain, joined(": ", [target, detail]))

        await self._database.write(establish)
        return TargetState(domain=domain, target=target, established=True, detail=detail)

    def _textless(self, domain: str, day: date, version: int) -> Parcel:
        nothing, now = recovery.no_text(Edition(domain=domain, day=day)), self._database.clock()
        return Parcel(key="", kind="published", version=version, digest="", authorised_at=now, briefing=nothing)
