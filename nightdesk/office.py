"""Everything that a person can do to editions. Commands, the console and the API all come through here.

Each act is one transaction, which also records who did it. Waking Temporal afterwards is the caller's job.
"""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import date

from briefing.changes import Edit
from briefing.failure import BadInput
from briefing.ids import Edition, begun_or_next, edition_named, parse_domain
from briefing.news import Item
from briefing.policy import Policy
from briefing.review import Answer
from nightdesk import operations, repairs
from nightdesk.errors import Declined
from nightdesk.typed import plain_line
from settle.effects import Destination, Effect
from store import dead_letters, held_over, stops, undoing
from store.access import acts
from store.access.acts import Actor
from store.approval import Refusal
from store.database import Database, Transaction
from store.dead_letters import DeadLetter
from store.runs import Desk, Run, find_run, lock_edition
from store.workspace import Workspace

Done = tuple[Run, Refusal | None]


def policy_of(workspace: Workspace, domain: str) -> Policy:
    """The workspace's own advice on a missing file names the other domains, which this user may not know of."""
    if not (path := workspace.policy_file(parse_domain(domain))).exists():
        raise BadInput(f"{path} does not exist")
    return workspace.read_policy(domain)


@dataclass(frozen=True)
class Office:
    workspace: Workspace
    database: Database
    actor: Actor

    async def start(self, domain: str, day: date | None) -> Run:
        day = self.day_of(domain, day)

        def work(tx: Transaction) -> Run:
            run = operations.start(tx, domain, day)
            if run.created_at == tx.now:
                acts.record(tx, self.actor, "start", run.edition, run.id)
            return run

        async with self._if_declined("start", Edition(domain=domain, day=day), ""):
            return await self.database.write(work)

    async def trigger(self, domain: str, key: str, day: date | None, urls: Sequence[str]) -> operations.Triggered:
        edition = Edition(domain=domain, day=self.day_of(domain, day))

        def work(tx: Transaction) -> operations.Triggered:
            triggered = operations.trigger(tx, edition, key, day, urls, self.actor.by)
            if triggered.outcome != "repeat":
                detail = " ".join((f"event {key}: {triggered.outcome}", *urls))
                acts.record(tx, self.actor, "trigger", edition, detail)
            return triggered

        async with self._if_declined("trigger", edition, f"event {key}"):
            return await self.database.write(work)

    def day_of(self, domain: str, day: date | None) -> date:
        """Today in the policy's zone by default. It also shows that the policy can be read."""
        zone = policy_of(self.workspace, domain).zone
        today = self.database.clock().astimezone(zone).date()
        return begun_or_next(day or today, today)

    async def answer(self, run: Run, given: Answer) -> Done:
        edit = given.edit.model_dump_json(exclude_defaults=True) if given.edit else None
        detail = "; ".join(filter(None, (f"token {given.token}", edit, given.reason)))
        return await self._do(given.action, detail, lambda tx: (run, operations.answer(tx, run, given, self.actor.via)))

    async def amend(
        self, run: Run, token: str, edits: Sequence[Edit], drop: Sequence[str], add: Sequence[str], reason: str | None
    ) -> Done:
        """Several changes to the draft that `token` names: all of them, or none."""
        changes = [*(each.model_dump_json(exclude_defaults=True) for each in edits), *_changes_to_sources(drop, add)]

        def work(tx: Transaction) -> Done:
            return run, operations.amend(tx, run, token, edits, drop, add, self.actor, reason)

        return await self._do("edit", "; ".join((f"token {token}", *changes, *filter(None, [reason]))), work)

    async def revise(
        self,
        run: Run,
        *,
        drop: Sequence[str] = (),
        add: Sequence[str] = (),
        reread: Sequence[str] = (),
        reload_policy: bool = False,
        reopen: bool = False,
    ) -> Done:
        policy = policy_of(self.workspace, run.edition.domain) if reload_policy else None
        changes = [*_changes_to_sources(drop, add), *(f"reread {url}" for url in reread)]
        changes += ["reload the policy"] * reload_policy + ["reopen"] * reopen
        if not changes:
            raise BadInput("say what to change: drop, add or reread an address, reload the policy, or reopen")

        def work(tx: Transaction) -> Done:
            return operations.revise(tx, run, drop, add, policy, self.actor.by, reread=reread, reopen=reopen)

        return await self._do("revise", "; ".join(changes), work)

    async def cancel(self, run: Run) -> Done:
        return await self._do("cancel", run.id, lambda tx: (run, operations.cancel(tx, run, self.actor.by)))

    async def hold(self, run: Run, runner_up: str, *, release: bool) -> list[Item]:
        def work(tx: Transaction) -> list[Item]:
            by = self.actor.by
            items = held_over.release(tx, run, runner_up) if release else held_over.hold(tx, run, runner_up, by)
            acts.record(tx, self.actor, "release" if release else "hold", run.edition, items[0].title)
            return items

        return await self.database.write(work)

    async def withdraw(self, run: Run) -> Done:
        return await self._undo("withdraw", "", run, lambda desk: undoing.withdraw(desk, self.actor.by))

    async def roll_back(self, run: Run, version: int | None) -> Done:
        detail = f"to version {version}" if version else ""
        return await self._undo("rollback", detail, run, lambda desk: undoing.roll_back(desk, version, self.actor.by))

    async def resolve_effect(self, effect: Effect, verdict: repairs.Verdict, *, reload_policy: bool = False) -> Done:
        to = self._destination_now(effect) if reload_policy else None
        detail = f"version {effect.version} to {effect.target}: {verdict}"
        return await self._do(
            "resolve-effect", detail, lambda tx: repairs.resolve_effect(tx, effect.key, verdict, self.actor.by, to)
        )

    async def retry_effect(self, effect: Effect) -> Done:
        to, detail = self._destination_now(effect), f"version {effect.version} to {effect.target}"
        return await self._do(
            "retry-effect", detail, lambda tx: repairs.retry_effect(tx, effect.key, to, self.actor.by)
        )

    async def republish(self, edition: Edition, to: Destination) -> tuple[Run, Effect | Refusal | None]:
        def work(tx: Transaction) -> tuple[Run, Effect | Refusal | None]:
            run, outcome = repairs.republish(tx, edition, to, self.actor.by)
            if outcome:
                refused = outcome.detail if isinstance(outcome, Refusal) else None
                acts.record(tx, self.actor, "republish", edition, to.target, refused)
            return run, outcome

        return await self.database.write(work)

    async def retry_letter(self, letter: DeadLetter) -> Done:
        async with self._if_declined("retry-letter", edition_named(letter.edition), _about(letter)):
            if letter.outcome in ("resolved", "retried"):
                raise Declined(f"refused: {_already_closed(letter)}")
            if letter.recommended_action == "resolve_effect":
                raise Declined(
                    "refused: it may have arrived, so it is not simply repeated. Look at the target, and then: "
                    f"nightdesk effects resolve {letter.subject} arrived|resend|drop"
                )
        if letter.node == dead_letters.DELIVERY:
            return await self.retry_effect(await self.database.read(repairs.effect_named, letter.subject))
        return await self._do("retry-letter", _about(letter), lambda tx: repairs.retry_work(tx, letter, self.actor.by))

    async def dismiss(self, numbers: Sequence[int]) -> list[DeadLetter]:
        def work(tx: Transaction) -> list[DeadLetter]:
            for letter in (dead_letters.find(tx, number) for number in sorted(numbers)):
                dead_letters.close(tx, letter, "dismissed", self.actor.by)
                refused = letter.outcome and _already_closed(letter)
                acts.record(tx, self.actor, "dismiss-letter", edition_named(letter.edition), _about(letter), refused)
            return [dead_letters.find(tx, number) for number in numbers]

        return await self.database.write(work)

    async def pause(self, kind: stops.Kind, domain: str, reason: str | None) -> None:
        reason = plain_line(reason or "", "the reason", 500)

        def work(tx: Transaction) -> None:
            stops.place(tx, kind, domain, self.actor.by, reason or None)
            acts.record(tx, self.actor, "pause", domain or None, ": ".join(filter(None, (domain or kind, reason))))

        await self.database.write(work)

    async def resume(self, kind: stops.Kind, domain: str) -> bool:
        """Whether there was such a pause."""

        def work(tx: Transaction) -> bool:
            refused = None if stops.lift(tx, kind, domain) else "there was no such pause"
            acts.record(tx, self.actor, "resume", domain or None, domain or kind, refused)
            return not refused

        return await self.database.write(work)

    async def _undo(self, act: str, detail: str, run: Run, undo: Callable[[Desk], Refusal | None]) -> Done:
        def work(tx: Transaction) -> Done:
            desk = lock_edition(tx, run.edition)
            return desk.run, undo(desk)

        return await self._do(act, detail, work)

    async def _do(self, act: str, detail: str, work: Callable[[Transaction], Done]) -> Done:
        def recorded(tx: Transaction) -> Done:
            run, refusal = work(tx)
            acts.record(tx, self.actor, act, run.edition, detail, refusal.detail if refusal else None)
            return find_run(tx, run.id), refusal

        return await self.database.write(recorded)

    @asynccontextmanager
    async def _if_declined(self, act: str, edition: Edition, detail: str) -> AsyncIterator[None]:
        """Records the refusal in a transaction of its own, since the act's has been rolled back."""
        try:
            yield
        except Declined as why:
            await self.database.write(acts.record, self.actor, act, edition, detail, str(why).removeprefix("refused: "))
            raise

    def _destination_now(self, effect: Effect) -> Destination:
        domain = edition_named(effect.scope).domain
        return repairs.destination_in(policy_of(self.workspace, domain), domain, effect.target)


def _changes_to_sources(drop: Sequence[str], add: Sequence[str]) -> list[str]:
    return [*(f"drop {url}" for url in drop), *(f"add {url}" for url in add)]


def _already_closed(letter: DeadLetter) -> str:
    return f"dead letter {letter.id} was {letter.outcome} by {letter.closed_by}"


def _about(letter: DeadLetter) -> str:
    return f"dead letter {letter.id}: {letter.node}, {letter.subject}"
