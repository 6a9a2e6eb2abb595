"""Holds each site's record against the editor's."""

import itertools
from dataclasses import dataclass
from enum import StrEnum

from tests.chaos.plans import GUARANTEES, target_of
from tests.chaos.product.evidence import NOTHING, as_mailed


class Offence(StrEnum):
    DUPLICATE = "duplicate"
    UNAPPROVED = "unapproved text"
    OLD_OVER_NEW = "old over new"
    LOST = "lost"
    EARLY = "early"
    VOID = "void approval"
    STOPPED = "sent while stopped"
    WRONG_ADDRESS = "wrong address"
    WRONG_UNDO = "wrong undo"
    NEEDLESS_QUESTION = "needless question"
    STALLED = "stalled"


class Fate(StrEnum):
    ARRIVED = "arrived"
    SUPERSEDED = "superseded"
    WAITING = "waiting"
    LOST = "lost"


@dataclass(frozen=True)
class Violation:
    offence: Offence
    domain: str
    site: str | None
    detail: str


def violations(dossier):
    found = [Violation(Offence.STALLED, dossier.domain, None, dossier.stalled)] if dossier.stalled else []
    for site, rule in itertools.product(dossier.arrivals, _RULES):
        found += [Violation(offence, dossier.domain, site, detail) for offence, detail in rule(dossier, site)]
    return found


def fates(dossier, site):
    """What became of each approval that was meant for a site."""
    meant = [each for each in dossier.approvals[:-1] if each.not_for != site]
    earlier = [Fate.ARRIVED if _has_shown(dossier, site, each) else Fate.SUPERSEDED for each in meant]
    return [*earlier, _fate_of_newest(dossier, site)] if _is_owed_the_newest(dossier, site) else earlier


def _is_owed_the_newest(dossier, site):
    return bool(dossier.approvals) and dossier.approvals[-1].not_for != site


def _fate_of_newest(dossier, site):
    arrivals = dossier.arrivals[site]
    showing = arrivals[-1].text if arrivals else NOTHING
    if any(showing == _text_at(site, each) for each in _may_stand(dossier)) and site not in dossier.half_written:
        return Fate.ARRIVED
    # A script sends one thing after another, so a doubt anywhere holds up the rest.
    is_asked = any(dossier.is_script or question.target == target_of(site) for question in dossier.waiting)
    return Fate.WAITING if is_asked else Fate.LOST


def _may_stand(dossier):
    """The newest approval. A restore may take it away if it had reached nobody, and then the one before stands."""
    for approval in reversed(dossier.approvals):
        yield approval
        if not approval.forgotten or any(_has_shown(dossier, site, approval) for site in dossier.arrivals):
            return


def _has_shown(dossier, site, approval):
    return any(_could_be(site, arrival, approval) for arrival in dossier.arrivals[site])


def _could_be(site, arrival, approval):
    return approval.at <= arrival.at and arrival.text == _text_at(site, approval)


def _text_at(site, approval):
    return as_mailed(approval.text) if target_of(site) == "mail" else approval.text


def _wrong_arrivals(dossier, site):
    """Each arrival has to use up an approval of its text that was given before it, and after the last one used."""
    used, highest = set(), 0
    for arrival in dossier.arrivals[site]:
        anywhere = [n for n, each in enumerate(dossier.approvals) if _could_be(site, arrival, each)]
        given = [n for n in anywhere if dossier.approvals[n].not_for != site]
        unused = [n for n in given if n not in used]
        newer = [n for n in unused if n > max(used, default=-1)]
        if not anywhere:
            yield Offence.UNAPPROVED, f"version {arrival.version} has text that the editor had not approved"
        elif not given:
            yield Offence.WRONG_ADDRESS, f"version {arrival.version} was approved for the target's other address"
        elif not unused:
            yield Offence.DUPLICATE, f"version {arrival.version} repeats text that had already arrived"
        elif arrival.version == highest:
            yield Offence.DUPLICATE, f"version {arrival.version} arrived twice"
        if given and (arrival.version < highest or (unused and not newer)):
            yield Offence.OLD_OVER_NEW, f"version {arrival.version} landed on what had been approved after it"
        for number in (newer or unused)[:1]:
            used.add(number)
            yield from _out_of_its_time(dossier, arrival, dossier.approvals[number])
        highest = max(highest, arrival.version)


def _out_of_its_time(dossier, arrival, approval):
    if arrival.at < approval.due:
        yield Offence.EARLY, f"version {arrival.version} came {approval.due - arrival.at:.1f} s before its time"
    first = min([arrival.at, *(each.at for each in dossier.sends if each.version == arrival.version)])
    if first > approval.changed_at:
        yield Offence.VOID, f"the input of version {arrival.version} had changed before any target could have it"


def _sends_while_stopped(dossier, site):
    """Nothing recalls a send that has begun, so one that began before the stop may arrive during it."""
    for arrival in dossier.arrivals[site]:
        its = (each for each in dossier.sends if (each.target, each.version) == (target_of(site), arrival.version))
        began = max((each.at for each in its if each.at <= arrival.at), default=arrival.at)
        may_pass = arrival.text == NOTHING and not dossier.is_script
        if any(stop.since < began < stop.until and (stop.of_withdrawals or not may_pass) for stop in dossier.stops):
            yield Offence.STOPPED, f"version {arrival.version} began to go out during a stop"


def _missing(dossier, site):
    if _is_owed_the_newest(dossier, site) and _fate_of_newest(dossier, site) is Fate.LOST:
        why = dossier.half_written.get(site, "the site does not show the newest approval")
        yield Offence.LOST, f"{why}, and nobody is being asked"


def _wrong_undos(dossier, site):
    """A script undoes only what has arrived, and the newest first."""

    def last_sent(site, time):
        """When the text that stood there at that time had come."""
        before = [each for each in dossier.arrivals[site] if each.at < time]
        return before[-1].at if before and before[-1].text != NOTHING else 0

    for undo in [each for each in dossier.arrivals[site] if dossier.is_script and each.text == NOTHING][:1]:
        if not (sent := last_sent(site, undo.at)):
            yield Offence.WRONG_UNDO, "it undid what had not arrived"
        elif newer := [other for other in dossier.arrivals if last_sent(other, undo.at) > sent]:
            yield Offence.WRONG_UNDO, f"it was undone before the later send to {newer[0]}"


def _needless_questions(dossier, site):
    def approved_by(time):
        return sum(approval.at <= time for approval in dossier.approvals)

    for question, at in dossier.asked.items():
        superseded = question.version < approved_by(at)
        excused = {
            "plain": True,
            # After a step of the clock, nothing says how old a key is.
            "keyed": superseded or dossier.clock_stepped,
            # An edition's next version fences off a late one, but a script undoes nothing on a guess.
            "fenced": superseded and dossier.is_script,
        }[GUARANTEES[question.target]]
        may_be_forgotten = any(time < at and question.version <= approved_by(time) for time in dossier.restores)
        if question.target == site and not (excused or may_be_forgotten):
            yield Offence.NEEDLESS_QUESTION, f"a person was asked about version {question.version}"


_RULES = (_wrong_arrivals, _sends_while_stopped, _missing, _wrong_undos, _needless_questions)
