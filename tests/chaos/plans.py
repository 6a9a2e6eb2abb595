"""What a seed decides: each edition's database, its faults, and the site that each fault aims at."""

import random
from dataclasses import dataclass
from enum import StrEnum

GUARANTEES = {"plain": "plain", "keyed": "keyed", "fenced": "fenced", "folder": "fenced"}
"""The sites that every edition goes to, and what each of them promises."""
SITES = tuple(GUARANTEES)
WEBHOOKS = ("plain", "keyed", "fenced")
DATABASES = ("sqlite", "postgresql")
BASELINE = "baseline"


class Fault(StrEnum):
    KILL = "kill"
    FREEZE = "freeze"
    # Neighbours aim at different sites, so in every round one of these three strikes the plain one.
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


_STALLS_OTHERS = {
    Fault.KILL,
    Fault.FREEZE,
    Fault.KILL_AFTER_COMMIT,
    Fault.FREEZE_BEFORE_REQUEST,
    Fault.FREEZE_DURING_REQUEST,
    Fault.TEMPORAL_RESTART,
    Fault.LOST_DATABASE,
}
_DELAYS_A_SEND = {Fault.FREEZE_BEFORE_REQUEST, Fault.FREEZE_DURING_REQUEST, Fault.LATE_REQUEST}


@dataclass(frozen=True)
class Plan:
    seed: int
    number: int
    database: str
    faults: dict[Fault, str]
    """Each with the site that it aims at, if it turns out to need one."""
    look_ups: frozenset[str]
    """The webhooks that can be asked whether a key has arrived."""

    @property
    def domain(self):
        return f"e{self.number:04}"

    def dice(self, purpose):
        """One stream for each purpose, so that the order in which tasks happen to run changes no draw."""
        return random.Random(f"{self.seed}/{self.number}/{purpose}")


def deal(seed, number, databases, faults, lead=None):
    """Each round of editions is led by every fault once, and from round to round a fault changes database and site."""
    faults = [fault for fault in Fault if fault in faults]
    round_, place = divmod(number, len(faults))
    lead = lead or random.Random(f"{seed}/round {round_}").sample(faults, len(faults))[place]
    turn = seed + round_ + faults.index(lead)
    dice = random.Random(f"{seed}/{number}")
    sites = SITES if lead is Fault.FREEZE_BEFORE_REQUEST else WEBHOOKS
    # Four sites and two databases would otherwise always pair up in the same way.
    aimed = {lead: sites[(turn + round_ // (len(sites) * len(databases))) % len(sites)]}
    newer_versions = [fault for fault in (Fault.LATER_CORRECTION, Fault.WITHDRAWAL) if fault in faults]
    if lead in _DELAYS_A_SEND and newer_versions and dice.random() < 0.6:
        aimed[dice.choice(newer_versions)] = aimed[lead]  # Something for the late send to land on.
    others = [fault for fault in faults if fault not in _STALLS_OTHERS and fault not in aimed]
    if others and dice.random() < 0.5:
        aimed[dice.choice(others)] = dice.choice(WEBHOOKS)
    look_ups = frozenset(site for site in WEBHOOKS if dice.random() < 0.5)
    return Plan(seed, number, databases[turn % len(databases)], aimed, look_ups)
