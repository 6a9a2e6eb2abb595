"""A run's result as text."""

from tests.chaos.judge import Fate, Offence
from tests.chaos.plans import BASELINE, SITES


def as_text(result):
    trials = result["trials"]
    product = [trial for name, trial in trials.items() if name != BASELINE]

    def heading(title):
        return ["", _line(title, [*(name for name in trials if name != BASELINE), "Nightdesk", BASELINE])]

    def row(title, count):
        counts = [count(trial) for trial in product]
        return _line(f"  {title}", [*counts, sum(counts), count(trials[BASELINE])])

    lines = [f"Seed {result['seed']}, {result['seconds']} s, {result['cpu_seconds']} s of CPU", *heading("Editions")]
    lines += [row("run", lambda trial: trial["editions"]), row("struck by a fault", lambda trial: trial["struck"])]
    lines += heading("Faults that hit live work")
    lines += [row(fault, lambda trial, fault=fault: trial["firings"].get(fault, 0)) for fault in result["faults"]]
    lines += heading("Violations")
    lines += [row(offence, lambda trial, offence=offence: trial["offences"][offence]) for offence in Offence]
    lines += ["", _line("Nightdesk's approvals", [*Fate, "editions that asked a person"])]
    for site in SITES:
        counts = [sum(trial["sites"][site][key] for trial in product) for key in (*Fate, "editions_that_asked")]
        share = counts[-1] / max(sum(trial["editions"] for trial in product), 1)
        lines.append(_line(f"  {site}", [*counts[:-1], f"{counts[-1]} ({share:.1%})"]))
    lines += ["", *(f"FAILED with seed {result['seed']}: {reason}" for reason in result["failures"])]
    lines += [] if result["failures"] else ["Passed."]
    lines += [f"The logs are in {result['logs']}"] if result["logs"] else []
    return "\n".join(lines)


def _line(title, cells):
    return f"{title:<26}" + "".join(f" {cell:>11}" for cell in cells)
