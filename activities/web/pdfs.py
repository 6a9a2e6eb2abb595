"""A PDF's text layer as simple HTML, so that all that reads a page can read a paper or a ruling. Nothing here fetches.

A PDF has only letters and their places. pdfminer puts them into lines, and this module makes paragraphs of those, so
that no sentence is cut by a line, a column or a page, or has a footer inside it. Lines keep the order in which they
were written: pdfminer's own guess at a reading order moves parts of sentences.
"""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from io import BytesIO
from itertools import combinations, groupby, islice, zip_longest
from statistics import mode
from typing import Any

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LAParams, LTChar, LTContainer, LTItem, LTPage, LTTextLine
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdffont import PDFFont
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import resolve1
from pdfminer.utils import Matrix, decode_text, translate_matrix

from activities.web.response import refused
from briefing.phrases import Phrase

MOST_PAGES = 20
"""A briefing quotes the opening, and a page takes about a tenth of a second."""

_ONE_LINE = LAParams(char_margin=5, line_overlap=0.3)
_SMALLEST_LEGIBLE = 4
_MARGIN = 0.12
_FULL_LINE = 0.8
_LOWERED_OR_RAISED = 0.1
_UNREADABLE = "\ufffd"
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# TeX's older fonts draw an accent and then its letter.
_ACCENT_FIRST = re.compile("([¨´¸ˆˇ˜])([A-Za-z])")
_ACCENTS = dict(zip("¨´¸ˆˇ˜", "\u0308\u0301\u0327\u0302\u030c\u0303", strict=True))
_NUMBER = re.compile(r"\d{1,9}")
_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN_WORD = re.compile(r"(\w+(?:-\w+)*)[-\u2010]\n(?=(\w+))")
_SENTENCE_END = re.compile(r"[.!?。！？][”’」』)]*(?:<sup>[^<]*</sup>)?$")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")

logging.getLogger("pdfminer").setLevel(logging.CRITICAL)  # It remarks on every flaw that it gets past.


@dataclass(frozen=True)
class _Line:
    html: str
    size: float
    """Of most of its letters, to half a point."""
    width: float
    baseline: float
    page: int
    in_margin: bool


class _Layout(PDFPageAggregator):
    """Keeps how far a letter was raised, which pdfminer forgets."""

    def render_char(
        self, matrix: Matrix, font: PDFFont, fontsize: float, scaling: float, rise: float, *more: Any, **named: Any
    ) -> float:
        return super().render_char(translate_matrix(matrix, (0, rise)), font, fontsize, scaling, 0, *more, **named)


def as_html(body: bytes) -> str:
    try:
        document = PDFDocument(PDFParser(BytesIO(body)))
        lines = [line for page in _pages(document) for line in _lines(page)]
        named, made = _property(document, "Title"), _DATE.match(_property(document, "CreationDate"))
    except PDFEncryptionError:
        raise refused(Phrase("the PDF needs a password")) from None
    except MemoryError:
        raise
    except Exception as error:  # pdfminer answers a damaged file with errors of every kind.
        raise refused(Phrase("the PDF is damaged")) from error
    if not (lines := _without_furniture(lines)):
        raise refused(Phrase("the PDF has no text layer: it may be a scan"))
    words = set(_WORD.findall(" ".join(line.html for line in lines).casefold()))
    body_size = mode(line.size for line in lines for _ in line.html)
    paragraphs = _paragraphs(lines, body_size)
    heading = _heading(paragraphs, body_size)
    title = re.sub("<[^>]*>", "", _joined(heading, words)) if heading else escape(named)
    date = f'<meta property="article:published_time" content="{"-".join(made.groups())}">' if made else ""
    rest = [each for each in paragraphs if each is not heading]
    # Authors, addresses and a court's caption come before the first prose, and are no part of the opening.
    start = next((n for n, each in enumerate(rest) if len(each) > 1 and _SENTENCE_END.search(each[-1].html)), 0)
    marked = [f"<p>{_joined(each, words)}</p>\n" for each in rest]
    front, text = "".join(marked[:start]), "".join(marked[start:])
    return (
        f"<!doctype html><html><head><title>{title}</title>{date}</head>"
        f"<body><header>{front}</header><article><h1>{title}</h1>{text}</article></body></html>"
    )


def _pages(document: PDFDocument) -> Iterator[LTPage]:
    fonts = PDFResourceManager()
    layout = _Layout(fonts)
    interpreter = PDFPageInterpreter(fonts, layout)
    for page in islice(PDFPage.create_pages(document), MOST_PAGES):
        interpreter.process_page(page)
        yield layout.get_result()


def _property(document: PDFDocument, name: str) -> str:
    value = next((resolve1(each[name]) for each in document.info if name in each), None)
    return decode_text(value) if isinstance(value, bytes) else ""


def _lines(page: LTPage) -> Iterator[_Line]:
    letters = list(_letters(page))
    for line in page.group_objects(_ONE_LINE, letters) if letters else ():
        if inked := [each for each in line if isinstance(each, LTChar) and each.get_text().strip()]:
            size = mode(map(_size, inked))
            baseline = mode(each.matrix[5] for each in inked if _size(each) == size)
            in_margin = line.y1 < _MARGIN * page.height or line.y0 > (1 - _MARGIN) * page.height
            yield _Line(_html(line, size, baseline), size, line.width, baseline, page.pageid, in_margin)


def _letters(item: LTItem) -> Iterator[LTChar]:
    # Text on its side is a stamp or the label of a chart, and text too small to read is meant for machines.
    if isinstance(item, LTChar) and item.upright and item.size >= _SMALLEST_LEGIBLE:
        yield item
    elif isinstance(item, LTContainer):
        for part in item:
            yield from _letters(part)


def _size(letter: LTChar) -> float:
    return round(2 * letter.size) / 2


def _html(line: LTTextLine, size: float, baseline: float) -> str:
    def tag(letter: object) -> str:
        if not isinstance(letter, LTChar) or letter.size > 0.9 * size:
            return ""
        shift = (letter.matrix[5] - baseline) / size
        return "sup" if shift > _LOWERED_OR_RAISED else "sub" if shift < -_LOWERED_OR_RAISED else ""

    runs = [(name, "".join(_as_read(each.get_text()) for each in run)) for name, run in groupby(line, tag)]
    html = "".join(f"<{name}>{escape(text)}</{name}>" if name else escape(text) for name, text in runs)
    html = _ACCENT_FIRST.sub(lambda found: unicodedata.normalize("NFC", found[2] + _ACCENTS[found[1]]), html)
    return " ".join(html.split())


def _as_read(letter: str) -> str:
    # A font may not say which letter a shape is, and right-to-left text comes in the order of the eye, backwards.
    if letter.startswith("(cid:") or any(unicodedata.bidirectional(each) in ("R", "AL") for each in letter):
        return _UNREADABLE
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), letter)


def _without_furniture(lines: Sequence[_Line]) -> list[_Line]:
    """Without page and line numbers, and what is at one place in the margin of several pages."""
    alike = defaultdict(list)
    for line in lines:
        if line.in_margin:
            alike[_NUMBER.sub("", line.html), round(line.baseline)].append(line)
    pairs = (pair for same in alike.values() for pair in combinations(same, 2))
    repeated = {line for pair in pairs if _differ_by_page_number(*pair) for line in pair}
    return [line for line in lines if line not in repeated and not line.html.strip("-– ").isdecimal()]


def _differ_by_page_number(one: _Line, later: _Line) -> bool:
    numbers = zip_longest(_NUMBER.findall(one.html), _NUMBER.findall(later.html), fillvalue="0")
    pages = later.page - one.page
    return pages > 0 and all(int(then) - int(first) in (0, pages) for first, then in numbers)


def _paragraphs(lines: Sequence[_Line], body_size: float) -> list[list[_Line]]:
    paragraphs: list[list[_Line]] = []
    in_body: list[_Line] = []
    for line in lines:
        if paragraphs and _goes_on(paragraphs[-1][-1], line):
            paragraphs[-1].append(line)
            continue
        if in_body and _goes_on(in_body[-1], line) and _is_in_next_column(in_body[-1], line):
            # Past a footnote or a caption, which is put before the paragraph that it interrupted.
            paragraphs.remove(in_body)
            paragraphs.append(in_body)
            in_body.append(line)
            continue
        paragraphs.append([line])
        if line.size >= body_size:
            in_body = paragraphs[-1] if line.size == body_size else []
    return paragraphs


def _goes_on(last: _Line, line: _Line) -> bool:
    """A paragraph's last line stops short of the next one's end, and so does a heading that follows a full stop."""
    is_heading = _SENTENCE_END.search(last.html) and line.width < _FULL_LINE * last.width
    is_full = last.width >= _FULL_LINE * line.width
    return last.size == line.size and (line.html[0].islower() or (is_full and not is_heading))


def _is_in_next_column(last: _Line, line: _Line) -> bool:
    return line.page > last.page or line.baseline > last.baseline


def _heading(paragraphs: Sequence[list[_Line]], body_size: float) -> list[_Line] | None:
    """The largest type on the first page. The title among a file's properties is often only the name of a draft."""
    larger = [each for each in paragraphs if each[0].page == paragraphs[0][0].page and each[0].size > body_size]
    return max(larger, key=lambda each: each[0].size, default=None)


def _joined(paragraph: Sequence[_Line], words: set[str]) -> str:
    def mended(broken: re.Match[str]) -> str:
        """The document's own words say whether a hyphen at the end of a line is the word's or the typesetter's."""
        start, end = broken[1].casefold(), broken[2].casefold()
        is_plain = start.isalpha() and end.isalpha() and broken[2].islower()
        is_one_word = start + end in words or (is_plain and f"{start}-{end}" not in words)
        return broken[1] if is_one_word else f"{broken[1]}-"

    def gap(found: re.Match[str]) -> str:
        before, after = found.string[found.start() - 1], found.string[found.end()]
        is_unspaced = all(unicodedata.east_asian_width(each) in "WF" for each in (before, after))
        return "" if is_unspaced or before in "\xad—" else " "

    return re.sub("\n", gap, _BROKEN_WORD.sub(mended, "\n".join(line.html for line in paragraph)))
