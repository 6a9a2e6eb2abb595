"""What a seed decides about each case: edition or script, its database, its sites, its faults and where they aim."""

import itertools
import random
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

GUARANTEES = {
    "plain": "plain",
    "keyed": "keyed",
    "fenced": "fenced",
    "folder": "fenced",
    "git": "fenced",
    "mail": "plain",
}
"""The targets, and what each of them promises."""
TARGETS = tuple(GUARANTEES)
WEBHOOKS = ("plain", "keyed", "fenced")
DATABASES = ("sqlite", "postgresql")
BASELINE = "baseline"

_TARGETS_OF_AN_EDITION = 4
_EDITIONS_IN_A_RESTORE = 4
_ROUNDS_BETWEEN_UPSETS = 3


class Fault(StrEnum):
    KILL = "kill"
    FREEZE = "freeze"
    # Neighbours aim at different sites, so in every round one of these three strikes the baseline's plain one.
    KILL_AFTER_COMMIT = "kill-after-commit"
    LOST_REPLY = "lost-reply"
    LATE_REPLY = "late-reply"
    FREEZE_BEFORE_REQUEST = "freeze-before-request"
    FREEZE_DURING_REQUEST = "freeze-during-request"
    LOST_REQUEST = "lost-request"
    LATE_REQUEST = "late-request"
    TEMPORAL_RESTART = "temporal-restart"
    RESET_EDITION = "reset-edition"
    RESET_PUBLISHER = "reset-publisher"
    LOST_DATABASE = "lost-database"
    REPEATED_TRIGGER = "repeated-trigger"
    REPEATED_APPROVAL = "repeated-approval"
    RACING_CORRECTION = "racing-correction"
    LATER_CORRECTION = "later-correction"
    ROLLBACK = "rollback"
    WITHDRAWAL = "withdrawal"
    PAUSE = "pause"
    PAUSE_ALL = "pause-all"
    RESTORE = "restore"
    TIMED_APPROVAL = "timed-approval"
    RACING_RECHECK = "racing-recheck"
    CHANGED_ADDRESS = "changed-address"
    CLOCK_STEP = "clock-step"


_DELAYS_A_SEND = {Fault.FREEZE_BEFORE_REQUEST, Fault.FREEZE_DURING_REQUEST, Fault.LATE_REQUEST}
_LOSES_A_MESSAGE = {Fault.LOST_REQUEST, Fault.LOST_REPLY}
AIMED_AT_A_SEND = _DELAYS_A_SEND | _LOSES_A_MESSAGE | {Fault.KILL_AFTER_COMMIT, Fault.LATE_REPLY, Fault.RESET_PUBLISHER}
_UPSETS = {Fault.TEMPORAL_RESTART, Fault.LOST_DATABASE, Fault.PAUSE_ALL, Fault.RESTORE, Fault.CLOCK_STEP}
"""Each strikes all that is in flight."""
_OF_A_WORKER = {Fault.KILL, Fault.FREEZE, Fault.KILL_AFTER_COMMIT} | _DELAYS_A_SEND - {Fault.LATE_REQUEST}
_OF_THE_FIRST_APPROVAL = {Fault.RACING_CORRECTION, Fault.TIMED_APPROVAL, Fault.RACING_RECHECK}
_NEWER_VERSIONS = {Fault.LATER_CORRECTION, Fault.WITHDRAWAL}
_ONLY_OF_EDITIONS = {Fault.PAUSE, Fault.RESTORE, Fault.CHANGED_ADDRESS, Fault.ROLLBACK, Fault.REPEATED_TRIGGER}
_OF_SCRIPTS = set(Fault) - _ONLY_OF_EDITIONS - _OF_THE_FIRST_APPROVAL
# The manual says to end whatever could still send before a restore.
_BESIDE_A_RESTORE = _LOSES_A_MESSAGE | _NEWER_VERSIONS | {Fault.ROLLBACK}
_NOT_OF_THE_BASELINE = {Fault.PAUSE, Fault.TIMED_APPROVAL, Fault.RACING_RECHECK, Fault.CHANGED_ADDRESS} | (
    _UPSETS - {Fault.TEMPORAL_RESTART}
)
_PARTNERS = {
    **dict.fromkeys(_DELAYS_A_SEND, _NEWER_VERSIONS),  # Something for the late send to land on.
    Fault.RESTORE: _NEWER_VERSIONS,
    Fault.CHANGED_ADDRESS: {Fault.WITHDRAWAL},
    Fault.CLOCK_STEP: {Fault.TIMED_APPROVAL},
}


@dataclass(frozen=True)
class Plan:
    seed: int
    number: int
    database: str
    is_script: bool
    targets: tuple[str, ...]
    faults: dict[Fault, str]
    """Each with the target that it aims at, if it turns out to need one."""
    look_ups: frozenset[str]
    """The webhooks that can be asked whether a key has arrived."""

    @property
    def domain(self):
        return f"e{self.number:04}"

    @property
    def sites(self):
        """Each target has a site of its own name, and one whose address changes has a second."""
        moving = self.faults.get(Fault.CHANGED_ADDRESS)
        return (*self.targets, second_site(moving)) if moving else self.targets

    def dice(self, purpose):
        """One stream for each purpose, so that the order in which tasks happen to run changes no draw."""
        return random.Random(f"{self.seed}/{self.number}/{purpose}")


def second_site(target):
    return f"{target}-2"


def target_of(site):
    return site.partition("-")[0]


class Dealer:
    """Each round of cases is led by every fault once, and from turn to turn a fault changes database and target."""

    def __init__(self, seed, databases, faults, share_of_scripts=0, targets=TARGETS):
        self._seed, self._databases, self._share, self._targets = seed, databases, share_of_scripts, targets
        self._faults = [fault for fault in Fault if fault in faults]
        # After a restore a person speaks for every domain, so those are dealt by name, while the domains are few.
        self._in_rounds = [fault for fault in self._faults if fault is not Fault.RESTORE]
        self._numbers, self._turns, self._leads = itertools.count(), Counter(), self._rounds()

    @classmethod
    def of_the_baseline(cls, seed, faults):
        its = set(faults) - _NOT_OF_THE_BASELINE
        return cls(seed, [BASELINE], its, targets=(*WEBHOOKS, "folder"))

    def deal(self, least, leads=()):
        """Hands of plans: one for each of `leads`, and more to make `least` plans. Only a restore's has several."""
        hands = [self._hand(lead) for lead in leads]
        while self._in_rounds and sum(map(len, hands)) < least:
            hands.append(self._hand(next(self._leads)))
        return hands

    def _rounds(self):
        for number in itertools.count():
            shuffled = random.Random(f"{self._seed}/round {number}").sample(self._in_rounds, len(self._in_rounds))
            yield from (each for each in shuffled if each not in _UPSETS or number % _ROUNDS_BETWEEN_UPSETS == 0)

    def _hand(self, lead):
        turn = self._seed + self._turns[lead] + self._faults.index(lead)
        self._turns[lead] += 1
        return [self._plan(lead, turn) for _ in range(_EDITIONS_IN_A_RESTORE if lead is Fault.RESTORE else 1)]

    def _plan(self, lead, turn):
        number = next(self._numbers)
        dice = random.Random(f"{self._seed}/{number}")
        is_script = lead in _OF_SCRIPTS and dice.random() < self._share
        possible = WEBHOOKS if is_script else self._targets
        on_the_wire = [target for target in possible if target != "folder"]
        aims = possible if lead in (Fault.FREEZE_BEFORE_REQUEST, Fault.CHANGED_ADDRESS) else on_the_wire
        lap, place = divmod(turn, len(self._databases))
        faults = {lead: aims[lap % len(aims)]}
        fitting = _OF_SCRIPTS if is_script else _BESIDE_A_RESTORE if lead is Fault.RESTORE else set(Fault)
        partners = {Fault.WITHDRAWAL} if is_script else _PARTNERS.get(lead, set())
        for chance, wanted in (0.6, partners), (0.5, fitting - _UPSETS - _OF_A_WORKER):
            taken = faults.keys() | (_OF_THE_FIRST_APPROVAL if faults.keys() & _OF_THE_FIRST_APPROVAL else set())
            if (others := [each for each in self._faults if each in wanted - taken]) and dice.random() < chance:
                faults[dice.choice(others)] = dice.choice(on_the_wire)
        # With a fenced target, an approval always arrives somewhere.
        fenced = dice.choice([target for target in possible if GUARANTEES[target] == "fenced"])
        targets = list(dict.fromkeys([fenced, *faults.values(), *dice.sample(possible, len(possible))]))
        del targets[_TARGETS_OF_AN_EDITION:]
        dice.shuffle(targets)
        look_ups = frozenset(target for target in WEBHOOKS if dice.random() < 0.5)
        return Plan(self._seed, number, self._databases[place], is_script, tuple(targets), faults, look_ups)
