"""How well evidence supports a sentence: a logistic model over a few signs, one of them an entailment model's view."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from briefing.editorial.checks.amounts import counts_the_parties
from briefing.editorial.checks.figures import figures_in
from briefing.editorial.checks.folded import folded
from briefing.editorial.text import HAN, han_characters, is_unspaced, language_of, sentences, terms

Entailment = Callable[[Sequence[tuple[str, str]]], Sequence[float]]
"""From (premise, hypothesis) pairs to the probability that each premise entails its hypothesis."""

_CLAUSE = re.compile("[^,;.，；。]+")
_SURE = 1e-4


class Signs(NamedTuple):
    constant: float
    missing: float
    """The logarithm of one more than the number of words that the evidence lacks."""
    in_one_sentence: float
    """The largest share of its terms that one sentence of the evidence has."""
    copied: float
    """The cube of the share of its three-word runs that the evidence has, since one splice can change the sense."""
    stray_figure: float
    entailed: float
    """Log-odds."""


# Fitted with `bench/quality/support.py --fit`. The limits below were set on truthful paraphrases.
WORDS_ALONE = Signs(constant=-0.86, missing=-0.62, in_one_sentence=0.98, copied=3.18, stray_figure=-3.49, entailed=0)
WITH_ENTAILMENT = Signs(
    constant=-0.49, missing=-0.33, in_one_sentence=0.0, copied=2.96, stray_figure=-3.12, entailed=0.24
)
ADDED = 0.2
WEAK = 0.155
WEAK_IN_CHINESE = 0.13
WEAK_WITH_ENTAILMENT = 0.3
ENTAILED = 0.5


def support(sentence: str, evidence: str, entailment: Entailment | None = None) -> float:
    """From 0 to 1. The entailment model is asked only about English."""
    if not terms(sentence) or not evidence.strip():
        return 0.0
    entailment = entailment if _is_english(sentence, evidence) else None
    weights = WITH_ENTAILMENT if entailment else WORDS_ALONE
    log_odds = sum(weight * sign for weight, sign in zip(weights, signs(sentence, evidence, entailment), strict=True))
    return 1 / (1 + math.exp(-log_odds))


def is_weak(sentence: str, evidence: str, entailment: Entailment | None = None) -> bool:
    """Whether its support is below that of nearly every truthful paraphrase."""
    if entailment and _is_english(sentence, evidence):
        return support(sentence, evidence, entailment) < WEAK_WITH_ENTAILMENT
    return support(sentence, evidence) < (WEAK_IN_CHINESE if is_unspaced(sentence) else WEAK)


def is_entailed(sentence: str, evidence: str, entailment: Entailment) -> bool:
    """The model's own verdict. `support` can outvote it, as copied words do for a sentence with one word changed."""
    return _chance(sentence, evidence, entailment) >= ENTAILED


def _is_english(sentence: str, evidence: str) -> bool:
    """Where it is too short to tell, plain Latin letters will do."""
    language = language_of(f"{sentence} {evidence}")
    letters = "".join(filter(str.isalpha, sentence))
    return not is_unspaced(sentence) and (language == "en" or (language == "und" and letters.isascii()))


def signs(sentence: str, evidence: str, entailment: Entailment | None = None) -> Signs:
    is_chinese = is_unspaced(sentence)
    own, theirs = (_runs(text, 5 if is_chinese else 3) for text in (sentence, evidence))
    given = figures_in(evidence)
    stated = [each for each in figures_in(sentence) if each.firm and not counts_the_parties(each)]
    chance = min(max(_chance(sentence, evidence, entailment), _SURE), 1 - _SURE) if entailment else 0.5
    return Signs(
        constant=1,
        missing=math.log1p(len(_units(sentence) - _units(evidence)) / (3 if is_chinese else 1)),
        in_one_sentence=max((coverage(sentence, part) for part in sentences(evidence)), default=0),
        copied=(len(own & theirs) / max(1, len(own))) ** 3,
        stray_figure=any(not any(figure.equals(each) or figure.rounds(each) for each in given) for figure in stated),
        entailed=math.log(chance / (1 - chance)),
    )


def added_clause(sentence: str, article: str) -> str | None:
    """A clause with next to nothing of the article in it, which the rest of a sentence would otherwise carry.

    One with a figure is passed over: the figure has been found in the evidence.
    """
    known = set(terms(article))
    fewest = 9 if is_unspaced(sentence) else 4
    for clause in _CLAUSE.findall(sentence):
        own = set(terms(clause))
        is_new = len(own) >= fewest and len(own & known) <= ADDED * len(own)
        if is_new and not any(each.firm for each in figures_in(clause)):
            return str(clause.strip())
    return None


def coverage(sentence: str, evidence: str) -> float:
    """The share of the sentence's terms that the evidence has."""
    own = _units(sentence)
    return len(own & _units(evidence)) / max(1, len(own))


def _units(text: str) -> set[str]:
    """Terms, and Chinese characters by themselves too, since a paraphrase keeps them and pairs them anew."""
    found = terms(text)
    return {*found, *han_characters("".join(found))}


def _runs(text: str, length: int) -> set[tuple[str, ...]]:
    tokens = re.findall(rf"[{HAN}]|[^\W{HAN}]+", folded(text).lower())
    return {tuple(tokens[at : at + length]) for at in range(len(tokens) - length + 1)}


def _chance(sentence: str, evidence: str, entailment: Entailment) -> float:
    """By the closest sentence, which a small model reads best, or by a digest, for a sentence that draws on several."""
    parts = sentences(evidence)
    wanted = set(terms(sentence))
    shared = [wanted.intersection(terms(part)) for part in parts]
    closest = sorted(range(len(parts)), key=lambda place: -len(shared[place]))
    chosen = closest[:1]
    for _ in range(min(2, len(parts) - 1)):
        wanted -= shared[chosen[-1]]
        chosen.append(
            max((each for each in closest if each not in chosen), key=lambda each: len(shared[each] & wanted))
        )
    # The first sentence and the one before the closest say who "he" is.
    digest = sorted({*chosen, *closest[:4], 0, max(0, closest[0] - 1)})
    premises = dict.fromkeys([parts[closest[0]], " ".join(parts[place] for place in digest)])
    return max(entailment([(premise, sentence) for premise in premises]))
