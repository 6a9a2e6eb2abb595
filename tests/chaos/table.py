"""A run's result as text."""

from tests.chaos.judge import Fate, Offence
from tests.chaos.plans import BASELINE, TARGETS, Fault

_COUNTS = {"cases": "run", "struck": "struck by a fault", "scripts": "scripts among those", "undos": "sends they undid"}


def as_text(result):
    trials, seeds = result["trials"], ", ".join(map(str, result["seeds"]))
    product = {name: trial for name, trial in trials.items() if name != BASELINE}
    compared = {name: trial for name, trial in trials.items() if name == BASELINE}

    def heading(title):
        return ["", _line(title, [*product, "Nightdesk", *compared])]

    def row(title, count):
        counts = list(map(count, product.values()))
        return _line(f"  {title}", [*counts, sum(counts), *map(count, compared.values())])

    lines = [f"Seed {seeds}: {result['seconds']} s, {result['cpu_seconds']} s of CPU", *heading("Cases")]
    lines += [row(title, lambda trial, key=key: trial[key]) for key, title in _COUNTS.items()]
    lines += heading("Faults that hit live work")
    faults = [fault for fault in Fault if fault in result["faults"]]
    lines += [row(fault, lambda trial, fault=fault: trial["firings"].get(fault, 0)) for fault in faults]
    lines += heading("Violations")
    lines += [row(offence, lambda trial, offence=offence: trial["offences"][offence]) for offence in Offence]
    lines += ["", _line("Nightdesk's approvals", [*Fate, "cases", "that asked"])]
    for target in TARGETS:
        counts = (sum(each["targets"][target][key] for each in product.values()) for key in (*Fate, "cases", "asked"))
        lines.append(_line(f"  {target}", counts))
    lines += ["", *(f"FAILED with seed {seeds}: {reason}" for reason in result["failures"])]
    lines += [] if result["failures"] else ["Passed."]
    lines += [f"The logs are in {folder}" for folder in result["logs"]]
    return "\n".join(lines)


def _line(title, cells):
    return f"{title:<26}" + "".join(f" {cell:>11}" for cell in cells)
