"""Text that was decoded wrongly, by us or before it was published. It is mended where that is certain, or left out."""

import re
from collections.abc import Iterable
from itertools import groupby

OMISSION = "[…]"
"""A line that stands where garbled sentences were, so that those around it do not seem to follow one another."""

# Garbled text has one of these. Most English and Chinese has none, and is spared the slow tests.
_SUSPECT = re.compile("[\x80-\x9f\xa1-\u052f‚√≈\u2500-\u259f\ufffd]")
# What ftfy, which looks for misread UTF-8, does not: lost characters, and one 8-bit encoding read as another.
_MISREAD = re.compile(r"\ufffd|[À-ÖØ-öø-ÿ]{5}|[a-z][¹³±¶¿¼][a-z]{2}|\bŁ\d")


def mended(text: str) -> str:
    """With UTF-8 that was read as another encoding put back. It needs the text's spaces and controls as they came."""
    if not _SUSPECT.search(text):
        return text
    import ftfy  # Slow to load.

    # Its guesses at parts of a text would spoil “IRMÃ”, so they need a sign that no language has.
    fixed = ftfy.fix_encoding(
        text, restore_byte_a0=False, replace_lossy_sequences=False, decode_inconsistent_utf8="â€" in text
    )
    # It may put a control in place of a lost character, which would then be dropped without a trace.
    return fixed.replace("\x1a", "\ufffd")


def _is_garbled(text: str) -> bool:
    if not _SUSPECT.search(text):
        return False
    from ftfy.badness import is_bad

    return bool(_MISREAD.search(text)) or is_bad(text)


def legible(lines: Iterable[str]) -> list[str]:
    """The lines without their garbled sentences. If most of the text is garbled, the rest is not trusted either."""
    stretches = [stretch for line in lines for stretch in _stretches(line)]
    if 2 * sum(len(text) for text, garbled in stretches if garbled) > sum(len(text) for text, _ in stretches):
        stretches = [(text, garbled or not text.isascii()) for text, garbled in stretches]
    kept: list[str] = []
    for garbled, run in groupby(stretches, key=lambda stretch: stretch[1]):
        if not garbled:
            kept += [OMISSION] if kept else []
            kept += [text for text, _ in run]
    return kept


def _stretches(line: str) -> list[tuple[str, bool]]:
    """The line's runs of whole sentences, and whether each is garbled."""
    if not _is_garbled(line):
        return [(line, False)]
    from briefing.editorial.text import sentences  # Slow to load.

    stretches, end = [], 0
    for garbled, run in groupby(sentences(line, "en"), key=_is_garbled):
        start = end
        for sentence in run:
            end = line.index(sentence, end) + len(sentence)
        stretches.append((line[start:end].strip(), garbled))
    return stretches
