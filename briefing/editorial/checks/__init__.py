"""Checks of what a model wrote against what its sources said, in English and Chinese."""

from briefing.editorial.checks.disagreement import disagreements
from briefing.editorial.checks.evidence import locate_quote
from briefing.editorial.checks.strength import Entailment, support
from briefing.editorial.checks.translation import translation_faults
from briefing.editorial.checks.verdict import Verdict, verify, why_not_entailed

__all__ = [
    "Entailment",
    "Verdict",
    "disagreements",
    "locate_quote",
    "support",
    "translation_faults",
    "verify",
    "why_not_entailed",
]
