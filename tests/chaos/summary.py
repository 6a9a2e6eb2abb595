"""Adds up what the judge found, and says whether the run as a whole has passed."""

from collections import Counter
from dataclasses import asdict

from tests.chaos.judge import Fate, Offence, fates, violations
from tests.chaos.plans import BASELINE, SITES


def tally(dossiers, firings, crashes):
    found = [violation for dossier in dossiers for violation in violations(dossier)]
    return {
        "editions": len(dossiers),
        "struck": sum(bool(dossier.struck_by) for dossier in dossiers),
        "firings": dict(firings),
        "worker_crashes": crashes,
        "offences": {offence: sum(each.offence is offence for each in found) for offence in Offence},
        "sites": {site: _at_site(dossiers, site) for site in SITES},
        "violations": [asdict(violation) for violation in found],
    }


def failures(tallies, editions, faults, min_firings):
    """Every reason why this run does not show what it set out to."""
    product = {name: each for name, each in tallies.items() if name != BASELINE}
    reasons = [
        f"{each['offence']} in edition {each['domain']} on {name}, at {each['site'] or 'the desk'}: {each['detail']}"
        for name, trial in product.items()
        for each in trial["violations"]
    ]
    if crashes := sum(trial["worker_crashes"] for trial in product.values()):
        reasons.append(f"{crashes} of Nightdesk's workers ended without being killed")
    if (struck := sum(trial["struck"] for trial in product.values())) < editions:
        reasons.append(f"only {struck} editions of {editions} were struck by a fault")
    for fault in faults:
        if (fired := sum(trial["firings"].get(fault, 0) for trial in product.values())) < min_firings:
            reasons.append(f"{fault} fired {fired} times, and the minimum is {min_firings}")
    if not tallies[BASELINE]["offences"][Offence.DUPLICATE]:
        reasons.append("the baseline did not duplicate, so these faults prove nothing")
    return reasons


def _at_site(dossiers, site):
    counts = Counter(fate for dossier in dossiers for fate in fates(dossier, site))
    asked = sum(any(question.site == site for question in dossier.asked) for dossier in dossiers)
    return {fate: counts[fate] for fate in Fate} | {"editions_that_asked": asked}
