"""Adds up what the judge found, and says whether the run as a whole has passed."""

from collections import Counter
from dataclasses import asdict

from tests.chaos.judge import Fate, Offence, fates, violations
from tests.chaos.plans import BASELINE, TARGETS, target_of
from tests.chaos.product.evidence import NOTHING


def tally(dossiers, firings, crashes):
    found = [violation for dossier in dossiers for violation in violations(dossier)]
    struck = [dossier for dossier in dossiers if dossier.struck_by]
    scripts = [dossier for dossier in struck if dossier.is_script]
    return {
        "cases": len(dossiers),
        "struck": len(struck),
        "scripts": len(scripts),
        "undos": sum(each.text == NOTHING for script in scripts for site in script.arrivals.values() for each in site),
        "firings": dict(firings),
        "worker_crashes": crashes,
        "offences": {offence: sum(each.offence is offence for each in found) for offence in Offence},
        "targets": {target: _at_target(dossiers, target) for target in TARGETS},
        "violations": [asdict(violation) for violation in found],
    }


def added(one, other):
    """Two results, or any two like parts of them, as one."""
    if isinstance(one, dict):
        return one | other | {key: added(one[key], other[key]) for key in one.keys() & other.keys()}
    return one + other


def failures(tallies, cases, faults, min_firings):
    """Every reason why this run does not show what it set out to."""
    product = {name: each for name, each in tallies.items() if name != BASELINE}
    reasons = [
        f"{each['offence']} in {each['domain']} on {name}, at {each['site'] or 'the desk'}: {each['detail']}"
        for name, trial in product.items()
        for each in trial["violations"]
    ]
    if crashes := sum(trial["worker_crashes"] for trial in product.values()):
        reasons.append(f"{crashes} of Nightdesk's workers ended without being killed")
    if (struck := sum(trial["struck"] for trial in product.values())) < cases:
        reasons.append(f"only {struck} cases of {cases} were struck by a fault")
    for fault in faults:
        if (fired := sum(trial["firings"].get(fault, 0) for trial in product.values())) < min_firings:
            reasons.append(f"{fault} fired {fired} times, and the minimum is {min_firings}")
    if BASELINE in tallies and not tallies[BASELINE]["offences"][Offence.DUPLICATE]:
        reasons.append("the baseline did not duplicate, so these faults prove nothing")
    return reasons


def _at_target(dossiers, target):
    sites = [(dossier, site) for dossier in dossiers for site in dossier.arrivals if target_of(site) == target]
    counts = Counter(fate for dossier, site in sites for fate in fates(dossier, site))
    asked = sum(any(question.target == target for question in dossier.asked) for dossier in dossiers)
    cases = sum(target in dossier.arrivals for dossier in dossiers)
    return {fate: counts[fate] for fate in Fate} | {"cases": cases, "asked": asked}
