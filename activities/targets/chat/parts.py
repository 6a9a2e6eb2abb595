"""Divides an edition into messages that each fit: between topics if it can, else between lines, else between words.

Text is divided before it is marked up, so no link, escape or tag is ever cut.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from activities.targets.chat.markup import Markup
from activities.targets.outline import OutlineLine, Paragraph

_WIDEST_COUNTER = "(999/999) "


def messages(paragraphs: Sequence[Paragraph], markup: Markup, fits: Callable[[str], bool]) -> list[str]:
    def join(lines: Paragraph) -> str:
        return markup.line_break.join(map(markup.line, lines))

    def fits_with_counter(text: str) -> bool:
        return fits(_WIDEST_COUNTER + text)

    gap = markup.line_break * 2
    if fits(whole := gap.join(map(join, paragraphs))):
        return [whole]
    pieces: list[str] = []
    for paragraph in paragraphs:
        lines = [cut for line in paragraph for cut in _cut(line, lambda each: fits_with_counter(markup.line(each)))]
        pieces += _packed(list(map(markup.line, lines)), markup.line_break, fits_with_counter)
    texts = _packed(pieces, gap, fits_with_counter)
    return [f"({number}/{len(texts)}) {text}" for number, text in enumerate(texts, start=1)]


def _packed(pieces: list[str], separator: str, fits: Callable[[str], bool]) -> list[str]:
    packed = pieces[:1]
    for piece in pieces[1:]:
        if fits(joined := packed[-1] + separator + piece):
            packed[-1] = joined
        else:
            packed.append(piece)
    return packed


def _cut(line: OutlineLine, fits: Callable[[OutlineLine], bool]) -> Iterator[OutlineLine]:
    if not fits(line):
        line = replace(line, url=None)  # Half a link leads nowhere.
    while len(line.text) > 1 and not fits(line):
        end = _longest_start(line, fits)
        yield replace(line, text=line.text[:end].rstrip())
        line = replace(line, text=line.text[end:].lstrip())
    yield line


def _longest_start(line: OutlineLine, fits: Callable[[OutlineLine], bool]) -> int:
    lengths = range(1, len(line.text))
    most = max(bisect_left(lengths, True, key=lambda end: not fits(replace(line, text=line.text[:end]))), 1)
    pause = max(line.text.rfind(mark, 0, most) for mark in " 。，！？；") + 1
    return pause if pause > most // 2 else most
