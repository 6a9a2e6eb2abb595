"""Seeded random histories, checked against models that are too simple to share a bug with the library."""

import json

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from settle import Attempt, Committed, Reason, Refused, Settled, Settler, Superseded
from settle._core import Core
from settle.sql import Scope


def explore(machine, examples):
    quick = settings(
        max_examples=examples,
        stateful_step_count=30,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(7)(lambda: machine()), settings=quick)


# Counts back from the latest handle, so that most steps meet the newest revision or the one before it.
AGE = st.integers(0, 3)


def aged(handles, age):
    return handles[-1 - age % len(handles)]


class Validity(RuleBasedStateMachine):
    def __init__(self, form):
        super().__init__()
        self.form, self.revisions, self.conditions, self.executions, self.values = form, [], [], [], {}

    @initialize()
    def begin(self):
        """With a revision behind it and work in flight on both, so that every rule can matter from the first step."""
        for _ in range(2):
            self.receive()
            self.associate(0, required=True)
        self.require(0)

    @rule()
    def receive(self):
        self.newest, self.shown, self.open = self.form.receive(), None, set()
        self.revisions.append(self.newest)

    @rule(age=st.integers(0, 1))
    def require(self, age):
        self.conditions.append(satisfy := self.form.require(aged(self.revisions, age)))
        if age == 0:
            self.open.add(satisfy)

    @rule(age=AGE)
    def satisfy(self, age):
        satisfy = aged(self.conditions, age)
        satisfy()
        self.open.discard(satisfy)

    @rule(age=st.integers(0, 1), required=st.booleans())
    def associate(self, age, required):
        revision = aged(self.revisions, age)
        submit = self.form.associate(revision, required)
        self.executions.append((revision, submit))
        if required and age == 0:
            self.open.add(submit)

    @rule(age=AGE, word=st.sampled_from(["sun", "snow"]))
    def submit(self, age, word):
        revision, submit = aged(self.executions, age)
        outcome = submit(value := f"{word} for {revision}")
        if revision != self.newest:
            assert outcome == Superseded(by=revision + 1), "a stale result was committed"
            return
        if submit not in self.values:
            self.values[submit] = self.shown = value
            self.open.discard(submit)
        assert outcome == (Committed(value) if value == self.values[submit] else Refused(Reason.ALREADY_COMMITTED))

    @invariant()
    def only_the_newest_revisions_last_commit_is_shown(self):
        assert self.form.emit() == self.shown, "a stale value is visible"

    @invariant()
    def it_settles_exactly_when_nothing_is_open(self):
        expected = None if self.open else Settled(self.newest)
        assert self.form.settle(self.newest) == expected, "settlement disagrees with the open obligations"


def test_no_stale_value_is_shown_and_nothing_settles_with_an_open_obligation(new_form):
    explore(lambda: Validity(new_form()), examples=20)


def test_the_machine_fails_when_a_commit_skips_the_revision_check(new_form, monkeypatch):
    monkeypatch.setattr(Core, "lapse", lambda core, revision: None)
    monkeypatch.setattr(Scope, "admit", lambda scope, authority, subject: None)
    with pytest.raises(AssertionError, match="a stale result was committed"):
        explore(lambda: Validity(new_form()), examples=20)


def test_the_machine_fails_when_obligations_are_ignored(new_form, monkeypatch):
    monkeypatch.setattr(Core, "add_need", lambda core, revision, id, need: None)
    monkeypatch.setattr(Scope, "unmet", lambda scope: [])
    with pytest.raises(AssertionError, match="disagrees with the open obligations"):
        explore(lambda: Validity(new_form()), examples=20)


# `d` reads `c` only for some inputs, so the dependencies themselves change.
SELECTORS = {
    "a": lambda given, read: given["x"],
    "b": lambda given, read: (read("a"), given["y"]),
    "c": lambda given, read: (read("a"), read("b")),
    "d": lambda given, read: read("c") if given["y"] else given["x"],
}
INPUTS = st.fixed_dictionaries({"x": st.integers(0, 1), "y": st.integers(0, 1)})


class Reuse(RuleBasedStateMachine):
    """Each result spells out the selection that it was computed from, so a stale one gives itself away."""

    @initialize(order=st.permutations(list(SELECTORS)), given=INPUTS)
    def begin(self, order, given):
        self.attempts = []
        self.declare(order)
        self.receive(given)

    def declare(self, order):
        self.settler, self.resources = Settler("model"), {}
        for name in order:
            self.resources[name] = self.settler.resource(
                name, lambda given, name=name: SELECTORS[name](given, self.read)
            )

    def read(self, name):
        return self.resources[name].emit()

    @rule(given=INPUTS)
    def receive(self, given):
        self.given, self.revision = given, self.settler.receive(given)

    @rule(name=st.sampled_from(list(SELECTORS)), at_once=st.booleans())
    def start(self, name, at_once):
        if isinstance(attempt := self.resources[name].start(self.revision), Attempt):
            self.attempts.append(attempt)
            if at_once:
                self.end(-1, succeeds=True)

    @rule()
    def compute_all(self):
        for name in SELECTORS:
            self.start(name, at_once=True)
        assert self.settler.settle(self.revision).outcome == Settled(self.revision)

    @precondition(lambda self: self.attempts)
    @rule(which=st.integers(0, 9), succeeds=st.booleans())
    def end(self, which, succeeds):
        attempt = self.attempts.pop(which % len(self.attempts))
        attempt.submit(repr(attempt.selection)) if succeeds else attempt.fail(OSError())

    @rule(order=st.permutations(list(SELECTORS)))
    def restore(self, order):
        before, snapshot = {name: self.read(name) for name in order}, json.dumps(self.settler.snapshot())
        self.settler.dispose()
        self.declare(order)
        self.revision = self.settler.restore(json.loads(snapshot)).revision
        assert {name: self.read(name) for name in order} == before

    @invariant()
    def whatever_is_shown_was_computed_from_what_is_shown(self):
        for name, select in SELECTORS.items():
            assert self.read(name) in (None, repr(select(self.given, self.read)))

    @invariant()
    def it_settles_exactly_when_all_are_shown(self):
        settled = isinstance(self.settler.settle(self.revision).outcome, Settled)
        assert settled == all(self.read(name) for name in SELECTORS)


def test_no_resource_shows_a_stale_value_in_any_order_of_registration():
    explore(Reuse, examples=100)
