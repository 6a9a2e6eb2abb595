"""Holds each site's record against the editor's."""

from dataclasses import dataclass
from enum import StrEnum

from tests.chaos.plans import GUARANTEES
from tests.chaos.product.evidence import NOTHING


class Offence(StrEnum):
    DUPLICATE = "duplicate"
    UNAPPROVED = "unapproved text"
    OLD_OVER_NEW = "old over new"
    LOST = "lost"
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
    for site in dossier.arrivals:
        offences = [*_wrong_arrivals(dossier, site), *_missing(dossier, site), *_needless_questions(dossier, site)]
        found += [Violation(offence, dossier.domain, site, detail) for offence, detail in offences]
    return found


def fates(dossier, site):
    """What became of each approval at a site."""
    shown = {arrival.text for arrival in dossier.arrivals[site]}
    earlier = [Fate.ARRIVED if each.text in shown else Fate.SUPERSEDED for each in dossier.approvals[:-1]]
    return [*earlier, fate_of_newest(dossier, site)] if dossier.approvals else []


def fate_of_newest(dossier, site):
    arrivals = dossier.arrivals[site]
    showing = arrivals[-1].text if arrivals else NOTHING
    if showing == dossier.approvals[-1].text and site not in dossier.half_written:
        return Fate.ARRIVED
    return Fate.WAITING if any(question.site == site for question in dossier.waiting) else Fate.LOST


def _wrong_arrivals(dossier, site):
    """Each arrival has to use up an approval of its text that was given before it, and after the last one used."""
    used, highest = set(), 0
    for arrival in dossier.arrivals[site]:
        given = [n for n, each in enumerate(dossier.approvals) if each.text == arrival.text and each.at <= arrival.at]
        unused = [n for n in given if n not in used]
        newer = [n for n in unused if n > max(used, default=-1)]
        if not given:
            yield Offence.UNAPPROVED, f"version {arrival.version} has text that the editor had not approved"
        elif not unused:
            yield Offence.DUPLICATE, f"version {arrival.version} repeats text that had already arrived"
        elif arrival.version == highest:
            yield Offence.DUPLICATE, f"version {arrival.version} arrived twice"
        if given and (arrival.version < highest or (unused and not newer)):
            yield Offence.OLD_OVER_NEW, f"version {arrival.version} landed on what had been approved after it"
        used.update((newer or unused)[:1])
        highest = max(highest, arrival.version)


def _missing(dossier, site):
    if dossier.approvals and fate_of_newest(dossier, site) is Fate.LOST:
        why = dossier.half_written.get(site, "the site does not show the newest approval")
        yield Offence.LOST, f"{why}, and nobody is being asked"


def _needless_questions(dossier, site):
    for question, at in dossier.asked.items():
        superseded = question.version < sum(approval.at <= at for approval in dossier.approvals)
        excused = {"plain": True, "keyed": superseded, "fenced": False}[GUARANTEES[site]]
        if question.site == site and not excused:
            yield Offence.NEEDLESS_QUESTION, f"a person was asked about version {question.version}"
