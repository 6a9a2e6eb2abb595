"""Exponents, indices and formulas as plain text that means the same."""

import re

from lxml import etree

_RAISED = dict(
    zip("0123456789+-−–=(),abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾,ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True)
)
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
LONGEST_EXPONENT = 20
"""Anything longer is small print, and no exponent or index."""
_DEEPEST_FORMULA = 50


def raised(text: str) -> str:
    """In Unicode's raised characters, or after a caret where it has none."""
    core = text.strip()
    if len(core) > LONGEST_EXPONENT:
        return f" {text}"
    if core.isalpha() and len(core) > 1:  # As in 1st and Mme.
        return text.replace("TM", "™")
    if all(character in _RAISED for character in core):
        return "".join(_RAISED.get(character, character) for character in text)
    if not any(map(str.isalnum, core)) or core in "ªº":
        return text
    return text.replace(core, f"^{core}" if re.fullmatch(r"[-−]?[\d.]+|.", core) else f"^({core})")


def lowered(text: str) -> str:
    return text.translate(_LOWERED) if len(text.strip()) <= LONGEST_EXPONENT else f" {text}"


def formula(element: etree._Element, depth: int = 0) -> str:
    """MathML on one line."""
    if not len(element) or depth > _DEEPEST_FORMULA:
        return "".join(element.itertext()).strip().strip("\u2061\u2062\u2063")
    parts = [formula(child, depth + 1) for child in element.iterchildren(etree.Element)]
    grouped = [part if re.fullmatch(r"[\w.]*", part) else f"({part})" for part in parts]
    match element.tag, parts:
        case "msup", [base, exponent]:
            return base + raised(exponent)
        case "msub", [base, index]:
            return base + lowered(index)
        case "msubsup", [base, index, exponent]:
            return base + lowered(index) + raised(exponent)
        case "mfrac", [_, _]:
            return f"({'/'.join(grouped)})" if element.getprevious() is not None else "/".join(grouped)
        case "msqrt", _:
            return f"√({''.join(parts)})"
        case "mroot", [base, degree]:
            return f"{raised(degree)}√({base})"
        case "mtable" | "mtr" | "munder" | "mover" | "munderover", _:
            return " ".join(parts)
    return "".join(parts)
