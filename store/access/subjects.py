"""The things that people act on. Each has a state: a short fingerprint of all that an act on it depends on.

A page or an answer of the API gives the state of what it shows, from the same snapshot, and an act sends it back.
"""

from collections.abc import Callable
from dataclasses import dataclass

from briefing.ids import Edition, edition_named
from briefing.run.status import RunStatus
from settle import fingerprint
from settle.effects import Effect
from settle.sql import current_authority, find_effect, versions_in
from store import rechecks, reviews, stops
from store.access import act_log
from store.database import Transaction
from store.delivery import dead_letters
from store.delivery.dead_letters import DeadLetter
from store.memory import lessons
from store.reports.deliveries import OpenEffect
from store.runs import newest_run


@dataclass(frozen=True)
class ActSubject:
    name: str
    on: Edition | str | None
    """Where its acts are recorded: an edition, a domain, or None for every domain."""
    state: Callable[[Transaction], str]


def edition_state(tx: Transaction, edition: Edition) -> str:
    """It moves with a new run, a change of input, a version, a wait or a stop, and not as a worker gets on."""
    run, authority = newest_run(tx, edition), current_authority(tx.db, edition.id)
    if not (run and authority):
        return _state(edition.id)
    versions = [[each.number, each.revoked] for each in versions_in(tx.db, edition.id)]
    stopped, waiting = run.status in (RunStatus.CANCELLED, RunStatus.FAILED), reviews.waiting_approval(tx, run.id)
    return _state(run.id, authority.revision, stopped, versions, waiting and [waiting.token, str(waiting.publish_at)])


def effect_state(effect: Effect | OpenEffect) -> str:
    """Each send, and each part of a message, can leave a doubt of its own."""
    return _state(effect.key, effect.status.value, effect.sends, effect.part)


def trouble_state(tx: Transaction, trouble: DeadLetter | rechecks.StoredFinding) -> str:
    """With its edition's, which decides what trying again or opening the correction does."""
    return _state(trouble.id, trouble.outcome, edition_state(tx, edition_named(trouble.edition)))


def stop_state(stop: stops.Stop | None) -> str:
    return _state(stop and stop.model_dump(mode="json"))


def of_edition(edition: Edition) -> ActSubject:
    return ActSubject(edition.id, edition, lambda tx: edition_state(tx, edition))


def of_runners_up(edition: Edition) -> ActSubject:
    return ActSubject(f"runners-up:{edition.id}", edition, lambda tx: edition_state(tx, edition))


def of_effect(effect: Effect, script: str | None = None) -> ActSubject:
    """`script` is the domain of the script that sent it, unless an edition did."""

    def state(tx: Transaction) -> str:
        return effect_state(find_effect(tx.db, effect.key) or effect)

    return ActSubject(f"effect:{effect.key}", script or edition_named(effect.scope), state)


def of_question(question_id: str, script: str) -> ActSubject:
    return _moved_by_each_act(f"question:{question_id}", script)


def of_letter(letter: DeadLetter) -> ActSubject:
    def state(tx: Transaction) -> str:
        return trouble_state(tx, dead_letters.find(tx, letter.id))

    return ActSubject(f"letter:{letter.id}", edition_named(letter.edition), state)


def of_finding(finding: rechecks.StoredFinding) -> ActSubject:
    def state(tx: Transaction) -> str:
        return trouble_state(tx, rechecks.find(tx, finding.id))

    return ActSubject(f"finding:{finding.id}", edition_named(finding.edition), state)


def of_lessons(domain: str) -> ActSubject:
    return ActSubject(f"lessons:{domain}", domain, lambda tx: _state(domain, sorted(lessons.ids_of(tx, domain))))


def of_imports(domain: str) -> ActSubject:
    return _moved_by_each_act(f"imports:{domain}", domain)


def of_stop(kind: stops.Kind, domain: str) -> ActSubject:
    return ActSubject(f"stop:{kind}:{domain}", domain or None, lambda tx: stop_state(stop_in_force(tx, kind, domain)))


def stop_in_force(tx: Transaction, kind: stops.Kind, domain: str) -> stops.Stop | None:
    return next((each for each in stops.in_force(tx) if (each.kind, each.domain) == (kind, domain)), None)


def of_domains() -> ActSubject:
    """So that a second tap makes no second domain."""
    return _moved_by_each_act("domains")


def of_users() -> ActSubject:
    """Who there is, with their roles and sign-in links."""
    return _moved_by_each_act("users")


def of_tokens(user: str) -> ActSubject:
    return _moved_by_each_act(f"tokens:{user}")


def of_credential(credential_id: str) -> ActSubject:
    return _moved_by_each_act(f"credential:{fingerprint(credential_id)}")


def _moved_by_each_act(name: str, on: str | None = None) -> ActSubject:
    def state(tx: Transaction) -> str:
        last = act_log.last_done(tx, name)
        return _state(name, last and last.id)

    return ActSubject(name, on, state)


def _state(*facts: object) -> str:
    return fingerprint(list(facts))[:16]
