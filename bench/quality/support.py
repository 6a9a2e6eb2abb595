"""How well the support check tells supported sentences from others.

    python -m bench.quality.support QAGS.jsonl [QAGS.jsonl ...] [--model NAME_OR_FOLDER] [--fit]

Each row has an `article` and its `summary_sentences`, each a `sentence` with `responses`, as in QAGS. A sentence is
supported when most responses are yes. The weights were fitted on every other article, from the first, and the rest are
held out.
"""

import argparse
import json
import re
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.stats import mannwhitneyu

from activities.models.local import load_entailment
from briefing.edition import Sentence, Topic
from briefing.editorial.checks import Entailment, Verdict, support, verify
from briefing.editorial.checks.evidence import evidence_for
from briefing.editorial.checks.strength import Signs, coverage, is_entailed, signs
from briefing.editorial.text import sentences
from briefing.news import Article


class Row(NamedTuple):
    sentence: str
    article: str
    supported: bool
    held_out: bool


def read(path: Path) -> list[Row]:
    rows = []
    with path.open(encoding="utf-8") as lines:
        for place, line in enumerate(map(json.loads, lines)):
            for each in line["summary_sentences"]:
                votes = [response["response"] == "yes" for response in each["responses"]]
                sentence, article = map(untokenised, (each["sentence"], line["article"]))
                rows.append(Row(sentence, article, 2 * sum(votes) > len(votes), bool(place % 2)))
    return rows


def untokenised(text: str) -> str:
    """QAGS has "1, 200" and "1. 5" for numbers that were published whole, and backticks for quotation marks."""
    text = re.sub("`` ?|''", '"', text).replace("`", "'")
    return re.sub(r"(?<=\d,) (?=\d{3}\b)|(?<=\d\.) (?=\d)", "", text)


def auc(scores: np.ndarray, supported: np.ndarray) -> float:
    return float(mannwhitneyu(scores[supported], scores[~supported]).statistic / supported.sum() / (~supported).sum())


def interval(scores: np.ndarray, supported: np.ndarray) -> str:
    """95%, by bootstrap over sentences."""
    draws = np.random.default_rng(0).integers(len(scores), size=(500, len(scores)))
    low, high = np.quantile([auc(scores[each], supported[each]) for each in draws], [0.025, 0.975])
    return f"{low:.2f} to {high:.2f}"


def fit(sets: Sequence[Sequence[Row]], entailment: Entailment | None) -> Signs:
    """Each set counts alike and has its own constant, so that no weight serves to tell the sets apart."""
    fitted = [[row for row in rows if not row.held_out] for rows in sets]
    which = np.array([place for place, rows in enumerate(fitted) for _ in rows])
    given = np.array([signs(row.sentence, row.article, entailment)[1:] for rows in fitted for row in rows], float)
    given = np.hstack([np.eye(len(sets))[which], given])
    side = np.array([1 if row.supported else -1 for rows in fitted for row in rows])
    share = len(which) / len(sets) / np.bincount(which)[which]

    def loss(weights: np.ndarray) -> float:
        return float(share @ np.logaddexp(0, -side * (given @ weights)) + 0.1 * np.sum(weights[len(sets) :] ** 2))

    # A sign may count for nothing, but never the wrong way.
    against = ("missing", "stray_figure")
    bounds = [(None, None)] * len(sets) + [(None, 0) if name in against else (0, None) for name in Signs._fields[1:]]
    weights = minimize(loss, np.zeros(given.shape[1]), bounds=bounds).x
    return Signs(*(round(float(each), 2) for each in (weights[: len(sets)].mean(), *weights[len(sets) :])))


def cited(row: Row) -> tuple[str, Article]:
    """QAGS has no quotes, so the run of one or two sentences that has most of the terms stands in."""
    parts = sentences(row.article)
    runs = (*parts, *(f"{one} {two}" for one, two in pairwise(parts)))
    quote = max((run for run in runs if run in row.article), key=lambda run: coverage(row.sentence, run))
    return quote, Article(url="", title=parts[0], publisher="", text=row.article, fetched_at=datetime.now(UTC))


def verdict_on(row: Row, entailment: Entailment | None) -> Verdict:
    quote, article = cited(row)
    sentence = Sentence(text=row.sentence, quote=quote, url="")
    topic = Topic(id="", title="", language="en", urls=("",), sources=(), sentences=(sentence,))
    verdict = verify(topic, {"": article}, entailment)
    return Verdict(tuple(each for each in verdict.faults if each.startswith("Sentence")), verdict.doubts)


def print_verdicts(name: str, rows: Sequence[Row], entailment: Entailment | None) -> None:
    for supported in (True, False):
        held_out = [row for row in rows if row.held_out and row.supported == supported]
        verdicts = [verdict_on(row, entailment) for row in held_out]
        faults, doubts = sum(bool(each.faults) for each in verdicts), sum(bool(each.doubts) for each in verdicts)
        kind = "supported" if supported else "unsupported"
        print(f"    {name}, held out: of {len(verdicts)} {kind}, {faults} have a fault and {doubts} a doubt")
        if entailment:
            clean = [row for row, verdict in zip(held_out, verdicts, strict=True) if verdict == Verdict()]
            entailed = sum(is_entailed(row.sentence, evidence_for(*cited(row)).context, entailment) for row in clean)
            print(f"        {len(clean)} have neither, and {entailed} of those are entailed")


def remembering(entailment: Entailment) -> Entailment:
    one = cache(lambda pair: entailment([pair])[0])
    return lambda pairs: [one(pair) for pair in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the check that evidence supports a sentence.")
    parser.add_argument("paths", type=Path, nargs="+", help="JSONL files in the format of QAGS")
    parser.add_argument("--model", help="an entailment model, by its name on the hub or its folder")
    parser.add_argument("--fit", action="store_true", help="also print the weights that these files give")
    arguments = parser.parse_args()
    sets = [read(path) for path in arguments.paths]
    methods: dict[str, Entailment | None] = {"default": None}
    if arguments.model:
        methods["with the model"] = remembering(load_entailment(arguments.model, Path.cwd()))

    print(f"{'AUC':36}    all  fitted  held out  its interval  CPU ms a sentence")
    for method, entailment in methods.items():
        for path, rows in zip(arguments.paths, sets, strict=True):
            started = time.process_time()
            scores = np.array([support(row.sentence, row.article, entailment) for row in rows])
            each = 1000 * (time.process_time() - started) / len(rows)
            supported, held = np.array([row.supported for row in rows]), np.array([row.held_out for row in rows])
            whole, fitted, held_out = (auc(scores[part], supported[part]) for part in (held | ~held, ~held, held))
            figures = f"{whole:6.3f} {fitted:7.3f} {held_out:9.3f}  {interval(scores[held], supported[held])}"
            print(f"{path.stem:20}{method:16} {figures} {each:6.0f}")
            print_verdicts(path.stem, rows, entailment)
        if arguments.fit:
            print(fit(sets, entailment))


if __name__ == "__main__":
    main()
