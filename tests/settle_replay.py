"""Drives `settle`'s public API through recorded scenarios: `python -m tests.settle_replay FILE`.

Each line of the file is `{"id", "resources", "steps"}`. `resources` maps a name to what it reads: fields of the
input, or other resources. A step has an `op`, which is a method of `Player`, its arguments, the expected `result`,
and the expected `state` after it. Handles are numbered from 0 as they are made, and again from 0 after a restore.
Revision -1 belongs to another settler.
"""

import json
import sys
from pathlib import Path

from settle import (
    Attempt,
    Committed,
    DisposedError,
    Failed,
    ForeignRevisionError,
    Reason,
    Refused,
    Settled,
    Settler,
    Superseded,
)


class Player:
    def __init__(self, reads):
        self.reads = reads
        self._begin()

    def _begin(self):
        self.settler = Settler("scenario")
        self.resources = {name: self.settler.resource(name, self._selector(name)) for name in self.reads}
        self.revisions, self.obligations, self.executions, self.slots = [], [], [], []
        self.settlements, self.attempts, self.endings = [], [], {}

    def _selector(self, name):
        return lambda given: [
            self.resources[each].emit() if each in self.reads else given[each] for each in self.reads[name]
        ]

    def _revision(self, number):
        return Settler().receive(None) if number == -1 else self.revisions[number]

    def _word(self, outcome):
        match outcome:
            case None:
                return "pending"
            case Committed():
                return "committed"
            case Settled():
                return "settled"
            case Superseded(by):
                return f"superseded:{self.revisions.index(by)}"
            case Failed():
                return f"failed:{[each.id for each in self.attempts].index(outcome.execution)}"
            case Refused(Reason.REVOKED | Reason.NOT_REQUIRED):
                return "ignored"
            case Refused(reason):
                return reason.value

    def play(self, op, **arguments):
        try:
            return getattr(self, op)(**arguments)
        except DisposedError:
            return "disposed"
        except ForeignRevisionError:
            return "foreign-revision"

    def state(self):
        newest = self.revisions[-1:]
        return {
            "emit": self.settler.emit(),
            "values": {name: each.emit() for name, each in self.resources.items()},
            "required": sorted(name for name, each in self.resources.items() if newest and each.required(*newest)),
            "settlements": [self._word(each.outcome) if each else "foreign-revision" for each in self.settlements],
            "attempts": [
                self.endings.get(each, "cancelling" if each.cancel_requested else "running") for each in self.attempts
            ],
        }

    def receive(self, input):
        return numbered(self.revisions, self.settler.receive(input))

    def require(self, rev):
        return numbered(self.obligations, self.settler.require(self._revision(rev)))

    def satisfy(self, obligation):
        self.obligations[obligation].satisfy()

    def associate(self, rev, required):
        return numbered(self.executions, self.settler.associate(self._revision(rev), required=required))

    def submit(self, execution, value):
        return self._word(self.executions[execution].submit(value))

    def settle(self, rev):
        try:
            self.settlements.append(self.settler.settle(self._revision(rev)))
        except ForeignRevisionError:
            self.settlements.append(None)
        return len(self.settlements) - 1

    def required(self, resource, rev):
        return self.resources[resource].required(self._revision(rev))

    def run(self, resource, rev):
        started = self.resources[resource].start(self._revision(rev))
        if not isinstance(started, Attempt):
            return self._word(started)
        return {"attempt": numbered(self.attempts, started), "input": started.selection}

    def finish(self, attempt, value):
        self.endings[self.attempts[attempt]] = self._word(self.attempts[attempt].submit(value))

    def fail(self, attempt):
        outcome = self.attempts[attempt].fail(RuntimeError("the work failed"))
        self.endings[self.attempts[attempt]] = "failed" if isinstance(outcome, Failed) else self._word(outcome)

    def dispose(self):
        self.settler.dispose()

    def restore(self):
        text = json.dumps(self.settler.snapshot())
        self._begin()
        restored = self.settler.restore(json.loads(text))
        self.revisions, self.obligations, self.slots = [restored.revision], [*restored.obligations], restored.slots
        return {"obligations": len(self.obligations), "slots": len(self.slots)}

    def claim(self, slot):
        return numbered(self.executions, self.slots[slot].claim())


def numbered(handles, handle):
    if handle not in handles:
        handles.append(handle)
    return handles.index(handle)


def disagreement(scenario):
    """The first step that went otherwise than recorded, or None."""
    player = Player(scenario["resources"])
    for number, step in enumerate(scenario["steps"]):
        call = {key: value for key, value in step.items() if key not in ("result", "state")}
        expected = {"result": step["result"], **step["state"]}
        try:
            found = {"result": player.play(**call), **player.state()}
        except Exception as error:
            return f"{scenario['id']}, step {number}, {call}: raised {error!r}"
        if wrong := [f"{key} is {found[key]}, not {expected[key]}" for key in expected if found[key] != expected[key]]:
            return f"{scenario['id']}, step {number}, {call}: {'; '.join(wrong)}"
    return None


def main(path):
    try:
        scenarios = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines() if line.strip()]
    except (OSError, ValueError) as error:
        return f"cannot read {path}: {error}"
    if not scenarios:
        return f"{path} holds no scenarios"
    disagreements = [found for scenario in scenarios if (found := disagreement(scenario))]
    print(*disagreements, f"{len(scenarios) - len(disagreements)} of {len(scenarios)} agree", sep="\n")
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else "usage: python -m tests.settle_replay FILE")
