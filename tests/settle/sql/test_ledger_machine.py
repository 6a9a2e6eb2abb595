"""Random interleavings of editors, senders and a slow network on the real ledger, judged by the target's own record."""

import uuid
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from settle import effects
from settle.effects import Cause, Destination, Guarantee, Move, Recipient, Standing, Status, next_move
from settle.sql import Ledger, Scope, _book, effects_in
from tests.settle.conftest import plain_engine

FATES = st.sampled_from(["frozen", "delayed", "answered", "reply lost", "refused", "refused for good"])
RECIPIENTS = {
    "first": Recipient("ann"),
    "second": Recipient("ann"),
    "third": Recipient("bob"),
    "fourth": Recipient("cy"),
}


class Site:
    """Keeps the promise of its guarantee, and no more."""

    def __init__(self, guarantee):
        self.guarantee, self.taken = guarantee, []

    def take(self, version, part):
        if self.guarantee is Guarantee.KEYED and (version, part) in self.taken:
            return
        assert part != "second" or (version, "first") in self.taken, "a part before the one that it follows"
        if self.guarantee is Guarantee.FENCED and self.taken and version <= self.taken[-1][0]:
            return
        assert (version, part) not in self.taken, "a duplicate"
        assert all(version >= earlier for earlier, _ in self.taken), "an old version over a new one"
        self.taken.append((version, part))


class Newsdesk(RuleBasedStateMachine):
    def __init__(self, engine, guarantees):
        super().__init__()
        self.engine, self.guarantees, self.name = engine, guarantees, uuid.uuid4().hex
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.on_their_way = []
        # What the editor knows, kept apart from the ledger.
        self.standing, self.withdrawals, self.correcting, self.paused = [], set(), False, False

    def do(self, act):
        with self.engine.begin() as db:
            scope = Scope(db, self.name, now=self.now)
            return act(scope, Ledger(scope, stopped=lambda version, _: self.paused and not version.withdraws))

    @initialize(pick=st.integers(0, 2), split=st.booleans())
    def begin(self, pick, split):
        self.site = Site(self.guarantees[pick % len(self.guarantees)])
        self.parts = list(RECIPIENTS) if split and self.site.guarantee is not Guarantee.FENCED else [""]
        self.approve(withdraw=False)

    @rule(withdraw=st.booleans())
    def approve(self, withdraw):
        def authorise(_, ledger):
            to = Destination("site", self.site.guarantee, claim_seconds=10, sends_allowed=2, later_rounds=(60,))
            restores = 0 if withdraw else None
            number = ledger.authorise(
                "text", "digest", [to], by="editor", restores=restores, after=ledger.newest
            ).number
            ledger.plan(number, by="editor")
            return number

        self.standing.append(number := self.do(authorise))
        self.withdrawals |= {number} if withdraw else set()
        self.correcting = False

    @rule(act=st.sampled_from(["change", "discard the change", "cancel", "pause or resume"]))
    def interfere(self, act):
        if act == "change":
            self.correcting = self.do(lambda scope, _: scope.receive(uuid.uuid4().hex))
        elif act == "discard the change":
            self.do(lambda scope, _: scope.lease(None))
            self.correcting = False
        elif act == "pause or resume":
            self.paused = not self.paused
        elif self.standing:
            self.do(lambda _, ledger: ledger.revoke(self.standing.pop()))

    @rule(fate=FATES, moves=st.integers(1, 4))
    def sender(self, fate, moves):
        for _ in range(moves):
            order = self.do(lambda _, ledger: ledger.claim("site", self.parts, RECIPIENTS))
            if order and order.move is Move.WAIT:
                self.now = order.until + timedelta(seconds=1)
            elif order and order.move is Move.LOOK_UP:
                found = all((order.version.number, part) in self.site.taken for part in self.parts)
                self.do(lambda _, ledger, order=order, found=found: ledger.looked_up(order, found=found))
            elif order and order.move is Move.SEND:
                self.check_claim(order.version.number)
                self.send(order, fate)

    @precondition(lambda self: self.on_their_way)
    @rule(pick=st.integers(0, 3), fate=st.sampled_from(["answered", "reply lost", "refused"]))
    def a_late_request_lands(self, pick, fate):
        self.send(self.on_their_way.pop(pick % len(self.on_their_way)), fate)

    @precondition(lambda self: not self.on_their_way)
    @rule(drop=st.booleans())
    def a_person_looks_and_answers_truly(self, drop):
        def answer(_, ledger):
            for effect in ledger.questions():
                there = (effect.version, effect.part) in self.site.taken
                if effect.status is Status.FAILED:
                    ledger.retry(effect.key, by="editor")
                else:
                    ledger.resolve(effect.key, "arrived" if there else "drop" if drop else "resend", by="editor")

        self.do(answer)

    def send(self, order, fate):
        if fate in ("frozen", "delayed"):
            self.on_their_way.append(order)
        elif not fate.startswith("refused"):
            self.site.take(order.version.number, order.effect.part)
        for_good = partial(Ledger.refusal, lasting="permanent")
        reports = {"answered": Ledger.receipt, "refused": Ledger.refusal, "refused for good": for_good}
        report = reports.get(fate, Ledger.no_answer)
        if fate != "frozen":
            self.do(lambda _, ledger: report(ledger, order, fate))

    def check_claim(self, number):
        held = (self.correcting or self.paused) and number not in self.withdrawals
        assert self.standing[-1:] == [number], "a stale claim"
        assert not held, "a stale claim"

    def teardown(self):
        """Whatever is still on its way lands last, which is the worst time."""
        for order in self.on_their_way:
            self.site.take(order.version.number, order.effect.part)
        for effect in self.do(lambda scope, _: effects_in(scope.db, self.name)):
            arrived = [(effect.version, part) in self.site.taken for part in self.parts]
            assert effect.may_have_arrived or not any(arrived), "an arrival that the ledger rules out"
            got = {RECIPIENTS[part].name for part in RECIPIENTS if (effect.version, part) in self.site.taken}
            in_hand = {effect.recipient} if effect.status is Status.IN_FLIGHT else set()
            assert got <= {*effect.recipients_reached, *in_hand}, "a recipient that a withdrawal would pass over"


def explore(engine, guarantees, examples):
    quickly = settings(
        max_examples=examples,
        stateful_step_count=25,
        phases=[Phase.generate],
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(1)(lambda: Newsdesk(engine, guarantees)), settings=quickly)


@pytest.fixture
def in_memory():
    with plain_engine("sqlite://") as engine:
        yield engine


def test_no_interleaving_duplicates_reorders_or_sends_on_a_stale_claim_on_sqlite(in_memory):
    explore(in_memory, list(Guarantee), examples=150)


@pytest.mark.thorough
def test_no_interleaving_duplicates_reorders_or_sends_on_a_stale_claim_on_postgresql(postgres_for_scopes):
    explore(postgres_for_scopes, list(Guarantee), examples=20)


def as_if(guarantee, effect):
    return replace(effect, to=replace(effect.to, guarantee=guarantee), address=None)


def resend_to_a_plain_target_after_an_empty_look_up(effect, standing, now):
    return next_move(as_if(Guarantee.KEYED, effect), standing, now)


def abandon_a_superseded_unknown_on_a_keyed_target(effect, standing, now):
    return next_move(as_if(Guarantee.FENCED, effect), standing, now)


def treat_a_queued_resend_as_never_sent(effect, standing, now):
    queued = effect.status is Status.RECONCILE and effect.looked_up and not standing.wanted

    return Cause.SUPERSEDED if queued else next_move(effect, standing, now)


SHORTCUTS = [
    (effects, "next_move", resend_to_a_plain_target_after_an_empty_look_up, Guarantee.PLAIN, "duplicate|old version"),
    (effects, "next_move", abandon_a_superseded_unknown_on_a_keyed_target, Guarantee.KEYED, "old version"),
    (effects, "next_move", treat_a_queued_resend_as_never_sent, Guarantee.KEYED, "old version"),
    (effects, "holds_back_later_versions", lambda effect: False, Guarantee.PLAIN, "old version"),
    (_book.Book, "standing", lambda book, effect: Standing.CURRENT, Guarantee.FENCED, "stale claim"),
]
NAMES = [each[2].__name__ for each in SHORTCUTS[:3]] + ["claim_past_an_unresolved_effect", "check_only_when_planning"]


@pytest.mark.parametrize(("owner", "name", "shortcut", "guarantee", "harm"), SHORTCUTS, ids=NAMES)
def test_the_machine_catches_each_tempting_shortcut(in_memory, monkeypatch, owner, name, shortcut, guarantee, harm):
    monkeypatch.setattr(owner, name, shortcut)
    with pytest.raises(AssertionError, match=harm):
        explore(in_memory, [guarantee], examples=1000)
