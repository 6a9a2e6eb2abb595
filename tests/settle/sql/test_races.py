"""Separate processes, each with a plain engine of its own."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from settle.sql import committed, refusals_in
from tests.settle.forms import locked
from tests.settle.sql.racer import answer_for


@pytest.fixture
def racers(engine):
    command = [sys.executable, "-m", "tests.settle.sql.racer", engine.url.render_as_string(hide_password=False)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[3]}
    with ExitStack() as stack:
        yield {name: stack.enter_context(subprocess.Popen([*command, name], **pipes)) for name in "abc"}


def start_race(engine, racers, turn):
    with locked(engine) as scope:
        scope.receive(f"turn {turn}")
    for racer in racers.values():
        print(scope.revision, file=racer.stdin, flush=True)
    return answer_for(scope.revision)


def answers_of(racers):
    return {name: racer.stdout.readline().strip() for name, racer in racers.items()}


def test_of_rival_submissions_one_commits_and_the_rest_are_recorded(engine, racers):
    for turn in range(15):
        start_race(engine, racers, turn)
        answers = answers_of(racers)
        assert sorted(answers.values()) == ["already_committed", "already_committed", "committed"]
        with locked(engine) as scope:
            assert answers[scope.emit()] == "committed"
    with engine.connect() as db:
        assert len(refusals_in(db, "report")) == 30


def test_a_submission_that_races_a_change_lands_before_it_or_not_at_all(engine, racers):
    for turn in range(30):
        work = start_race(engine, racers, turn)
        with locked(engine) as scope:
            before_the_change = committed(scope.db, "report", [work])
            scope.receive(f"correction {turn}")
        winners = [name for name, answer in answers_of(racers).items() if answer == "committed"]
        assert winners == list(before_the_change.values())
        with locked(engine) as scope:
            assert (committed(scope.db, "report", [work]), scope.emit()) == (before_the_change, None)
