"""The chat target. Apprise answers only yes or no, and its no may be a lost reply, so few refusals are certain."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from activities.targets.base import Delivery, NotDelivered, Target
from activities.targets.chat.markup import MARKUPS, Markup
from activities.targets.chat.service import Service
from activities.targets.outline import OutlineLine, Paragraph, outline
from briefing.edition import Parcel
from briefing.phrases import Phrase

_WIDEST_COUNTER = "(999/999) "


class ChatTarget(Target):
    def __init__(self, url: str, *, seconds: float, language: str | None = None) -> None:
        self._service = Service(url, seconds)
        self._language = language

    def parts(self, parcel: Parcel) -> Sequence[str]:
        return tuple(self._posts(parcel))

    def recipient(self, part: str) -> str:
        return part.partition(" to ")[2] if self._service.recipients > 1 else ""

    async def send(self, parcel: Parcel, part: str = "") -> Delivery:
        posts = self._posts(parcel)
        if part not in posts:
            return NotDelivered(Phrase("this target has no part {part!r}", part))
        return await self._service.send(*posts[part])

    def _posts(self, parcel: Parcel) -> dict[str, tuple[str, int]]:
        texts = divided(outline(parcel, self._language), MARKUPS[self._service.markup], self._service.fits)
        posts: dict[str, tuple[str, int]] = {}
        for recipient in range(self._service.recipients):
            name = self._service.name_of(recipient)
            for number, text in enumerate(texts, start=1):
                posts[Phrase("part {number} of {all} to {recipient}", number, len(texts), name)] = text, recipient
        return posts


def divided(paragraphs: Sequence[Paragraph], markup: Markup, fits: Callable[[str], bool]) -> list[str]:
    """Messages that each fit: divided between topics if it can be, else between lines, else between words.

    Text is divided before it is marked up, so no link, escape or tag is ever cut.
    """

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
