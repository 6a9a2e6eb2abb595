"""A local model that judges whether one text follows from another."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from activities.local_models.network import load
from briefing.editorial.checks import Entailment
from briefing.failure import ErrorClass, StepError

MOST_TOKENS = 512


def load_entailment(name: str, home: Path) -> Entailment:
    """Blocks, as does the function that it returns. Both raise only StepError."""
    network = load(name, home, MOST_TOKENS)
    given = network.config.get("id2label")
    labels = {str(column): str(label) for column, label in given.items()} if isinstance(given, dict) else {}
    columns = [int(column) for column, label in labels.items() if column.isdecimal() and _means_entailment(label)]
    if len(columns) != 1 or len(labels) < 2:
        found = ", ".join(labels.values())[:200] or "none"
        raise _unusable(name, f"is not an entailment model: it needs a label `entailment` and another, and has {found}")

    def probability(pair: tuple[str, str]) -> float:
        try:
            logits, _ = network.run([pair])
        except Exception as error:  # The tokenizer and the runtime share no narrower class.
            raise _unusable(name, "failed: " + str(error).strip().partition("\n")[0][:300]) from error
        if logits.shape != (1, len(labels)) or columns[0] >= len(labels) or not np.isfinite(logits).all():
            raise _unusable(name, f"does not give one score for each of its {len(labels)} labels")
        odds = np.exp(logits[0] - logits.max())
        return float(odds[columns[0]] / odds.sum())

    def entailment(pairs: Sequence[tuple[str, str]]) -> list[float]:
        # One at a time: on a CPU, padding costs more than a batch saves.
        return [probability(pair) for pair in pairs]

    return entailment


def _means_entailment(label: str) -> bool:
    return label.casefold() in ("entailment", "entailed", "entails")


def _unusable(name: str, why: str) -> StepError:
    return StepError(ErrorClass.DETERMINISTIC_VALIDATION, f"the local model {name} {why}")
