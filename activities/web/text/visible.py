"""Reduces HTML to what its reader sees. Pages and feeds are both read in this way.

After `reduce_to_visible`, a tree's text needs no more interpreting: it is cut into lines where a block starts or ends.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

from lxml import etree

from activities.web.text.notation import LONGEST_EXPONENT, formula, lowered, raised
from activities.web.text.styles import Style, hides, raises, styles_of

# As in the HTML standard's own style sheet. All other elements, known or not, are part of a line.
_BLOCKS = frozenset(
    {
        *("address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "dialog"),
        *("dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4"),
        *("h5", "h6", "header", "hgroup", "hr", "html", "legend", "li", "main", "menu", "nav", "ol", "p", "pre"),
        *("search", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"),
    }
)
_NOT_TEXT = frozenset(
    {
        *("script", "style", "title", "noembed", "noframes", "iframe", "object", "video", "audio", "canvas", "svg"),
        *("select", "datalist", "textarea", "annotation", "annotation-xml", "mphantom", "meta", "link"),
        *("rt", "rp", "rtc"),  # Pronunciation, which stands above the line.
    }
)
_STRUCK = ("del", "s", "strike")
_HIDDEN = etree.XPath(
    ".//@hidden[. != 'until-found']/.. | .//@popover/.. | .//@role[. = 'tooltip']/.."
    " | .//dialog[not(@open)] | .//template[not(@shadowrootmode)]"
)
_RESPELLED = frozenset({"sup", "sub", "a", "img", "q", "math"})
_UNWRAPPED = "nightdesk-unwrapped"

_LONGEST_LABEL = 15
"""Such as "Read more:", before a link."""
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z]|[*†‡]+)[\])]?")
_NAMES_A_NOTE = re.compile(r"(?<![a-z])(?:fn|ftn|edn|footnote|endnote|note)(?:ref)?(?![a-z])", re.IGNORECASE)
_FORMULA_IMAGE = re.compile(r"\b(?:latex|tex|math|equation)\b")
_ENDS_A_CLAUSE = tuple('.,;:!?”"。，；：！？」')
_ENDS_A_WORD = re.compile(r"[0-9a-z%]\Z|[a-z][.,]\Z")
_QUOTATION_MARKS = tuple("\"'“‘„«「『")


class Piece(NamedTuple):
    """A stretch of text with no tag in it, and where the tree keeps it."""

    text: str
    element: etree._Element
    place: Literal["text", "tail"]


def reduce_to_visible(tree: etree._Element) -> None:
    """Changes the tree in place. Blocks stay, with their attributes, since they show what is an article."""
    sheets = list(tree.iter("style"))
    etree.strip_elements(tree, *_NOT_TEXT, with_tail=False)
    styles = styles_of(tree, sheets)
    _empty_the_unseen(tree, styles)
    etree.strip_tags(tree, _UNWRAPPED)
    for line_break in [each for each in tree.iterdescendants("br") if _wraps_a_sentence(each)]:
        _replace(line_break, " ")
    etree.strip_tags(tree, _UNWRAPPED)
    # Innermost first, since an exponent may have an exponent.
    for element in reversed(list(tree.iterdescendants(etree.Element))):
        if element.tag in _RESPELLED or element in styles:
            _respell(element, styles.get(element, {}))
        if element.tag not in _BLOCKS and _is_within_a_line(element):
            element.tag = _UNWRAPPED
    etree.strip_tags(tree, _UNWRAPPED)


def _walk_from(tree: etree._Element, first: etree._Element) -> Iterator[tuple[str, etree._Element]]:
    walk, around = etree.iterwalk(tree, events=("start", "end")), set(first.iterancestors())
    for event, element in walk:
        if element is first:
            return chain([(event, element)], walk)
        if event == "start" and element not in around:
            walk.skip_subtree()
    return walk


def lines_in(tree: etree._Element, first: etree._Element | None = None) -> Iterator[list[Piece]]:
    """From the element `first` on, if one is given."""
    line: list[Piece] = []
    for event, element in _walk_from(tree, tree if first is None else first):
        if line and element.tag in _BLOCKS:
            yield line
            line = []
        text = element.text if event == "start" else element is not tree and element.tail
        if text and (line or not text.isspace()):
            line.append(Piece(text, element, "text" if event == "start" else "tail"))
    if line:
        yield line


def _empty_the_unseen(tree: etree._Element, styles: dict[etree._Element, Style]) -> None:
    awaiting_a_script = _around_the_headline(tree)
    hidden = {element for element, style in styles.items() if hides(element, style)} | set(_HIDDEN(tree))
    hidden.update(element for element in tree.iter("noscript") if _is_inline(element))
    for element in hidden - awaiting_a_script - {tree}:
        _replace(element, "")
    struck = [element for element, style in styles.items() if "line-through" in style.get("text-decoration", "")]
    # Sites strike out a link to say that it is dead, and its words still stand.
    struck = [element for element in struck if element.tag != "a"]
    for element in [*struck, *tree.iterdescendants(*_STRUCK)]:
        # What stands before and after a block is still on different lines.
        _replace(element, "", as_block=not _is_inline(element))


def _around_the_headline(tree: etree._Element) -> set[etree._Element]:
    """Many pages hide all that they have until a script has run, and their readers do see it."""
    headlines = list(tree.iter("h1"))
    around = set(headlines[0].iterancestors()) & set(headlines[-1].iterancestors()) if headlines else set()
    return around | set(tree.iter("body"))


def _respell(element: etree._Element, style: Style) -> None:
    """Puts into characters what the element says by its position or its picture."""
    tag, alignment, display = element.tag, style.get("vertical-align"), style.get("display", "")
    if tag == "a" and _leads_to_a_note(element):
        _replace(element, "")
    elif (tag == "sup" or raises(style)) and _is_inline(element):
        _replace(element, "" if _is_a_raised_note(element) else raised(_words(element)))
    elif (tag == "sub" or alignment == "sub") and _is_inline(element):
        _replace(element, lowered(_words(element)))
    elif tag == "img":
        alt = element.get("alt", "")
        # An emoji, an ornate first letter or a formula. Any other picture is only described by its `alt`.
        is_text = len(alt) == 1 or not any(map(str.isalnum, alt)) or _FORMULA_IMAGE.search(element.get("class", ""))
        if alt and is_text:
            _replace(element, alt)
    elif tag == "q" and _is_inline(element) and not (words := _words(element)).startswith(_QUOTATION_MARKS):
        _replace(element, f"‘{words}’" if next(element.iterancestors("q"), None) is not None else f"“{words}”")
    elif tag == "math":
        _replace(element, formula(element), as_block=element.get("display") == "block")
    elif display in ("block", "flex", "grid", "list-item") and tag not in _BLOCKS:
        element.tag = "div"
    elif display.startswith("inline") and tag in ("div", "p") and _is_within_a_line(element):
        element.tag = _UNWRAPPED


def _is_a_raised_note(element: etree._Element) -> bool:
    """Where there is doubt a figure stays raised, as the reader sees it: 2019³ may be a note or a power."""
    if len(words := _words(element).strip()) > LONGEST_EXPONENT:
        return False
    links = [*element.iter("a"), *(link for link in element.iterancestors("a") if _words(link).strip() == words)]
    is_named_a_note = _NAMES_A_NOTE.search(f"{element.get('class', '')} {element.get('id', '')}") and _is_a_mark(words)
    if (
        is_named_a_note
        or words.startswith("[")
        or any("#" in link.get("href", "") and _is_a_mark(_words(link)) for link in links)
    ):
        return True
    before, after = _words_before(element), element.tail or ""
    is_cents = len(words) == 2 and re.search(r"\d[.,]$", before[-2:])
    is_a_power = words in ("2", "3") and re.search(r"\b(?:[ck]?m|ft|in|mi)\.$", before[-4:])
    is_an_isotope = re.match("[A-Z]", after)
    if words.isalpha() or is_cents or is_a_power or is_an_isotope:
        return False
    return before.endswith(_ENDS_A_CLAUSE) and _is_a_mark(words)


def _is_a_mark(words: str) -> bool:
    return all(map(_NOTE_MARK.fullmatch, re.split(r"[,–-] ?", words.strip())))


def _leads_to_a_note(link: etree._Element) -> bool:
    _, is_anchor, anchor = link.get("href", "").partition("#")
    names = f"{anchor} {link.get('class', '')} {link.get('role', '')}"
    # No link starts in the middle of a figure or a word.
    is_joined = is_anchor and _ENDS_A_WORD.search(_text_before(link)[-2:])
    if not (is_anchor and (is_joined or _NAMES_A_NOTE.search(names)) and _is_a_mark(words := _words(link).strip())):
        return False
    # In "see note 3", the figure is a word of the sentence.
    return not (words.isalnum() and _text_before(link)[-1:].isspace())


def _is_within_a_line(element: etree._Element) -> bool:
    """One that is a whole line stays, since its name or class may say that it is a caption or a button.

    So does a link with few words beside it, which may be part of a menu or lead to another story.
    """
    if not (len(element) or element.text):
        return True
    beside = len(_text_before(element).strip()) + len((element.tail or "").strip())
    return beside > (len(_words(element)) + _LONGEST_LABEL if element.tag == "a" and beside else 0)


def _wraps_a_sentence(line_break: etree._Element) -> bool:
    before, after = _words_before(line_break).rstrip(), _words_after(line_break).lstrip()
    previous = line_break.getprevious()
    if previous is not None and previous.tag in ("b", "strong") and not _text_before(line_break).strip():
        return False  # It ends a heading.
    if not (before and after) or after.startswith(("http", "www.")):
        return False
    return before[-1] in ",，、" or (after[0].islower() and before[-1] not in ".!?")


def _words_before(element: etree._Element) -> str:
    """The nearest on the same line."""
    previous = element.getprevious()
    return _text_before(element) or ("" if previous is None or previous.tag in _BLOCKS else _words(previous))


def _words_after(element: etree._Element) -> str:
    following = element.getnext()
    return (element.tail or "").strip() or ("" if following is None or following.tag in _BLOCKS else _words(following))


def _text_before(element: etree._Element) -> str:
    if (previous := element.getprevious()) is not None:
        return previous.tail or ""
    return "" if (parent := element.getparent()) is None else parent.text or ""


def _is_inline(element: etree._Element) -> bool:
    """With all that is in it."""
    return not any(each.tag in _BLOCKS for each in element.iter())


def _words(element: etree._Element) -> str:
    return "".join(element.itertext())


def _replace(element: etree._Element, text: str, *, as_block: bool = False) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "div" if as_block else _UNWRAPPED, text
