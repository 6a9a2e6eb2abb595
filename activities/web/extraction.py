"""The words of a page's article, without the rest of the page.

trafilatura is good at telling which lines are the article, but it drops, joins and splits words within them. So each
line is given a number, trafilatura is asked only which numbers it keeps, and the words are those that we read.
"""

import re

from lxml import etree
from lxml.html import Element, HtmlElement

from activities.web.text import one_line
from activities.web.text.garbled import legible
from activities.web.text.visible import lines_in, reduce_to_visible
from briefing.news import Page

# They are much of a page, and are emptied only to save time. One that was never closed may hold the article.
_MENUS = etree.XPath("(//nav | //footer | //aside)[not(.//p | .//h1 | .//br | .//style)]")
_SHORTEST_REPEAT = 50
_NUMBER = re.compile("⟦([0-9]+)⟧")


def extract_text(page: Page) -> str:
    """The article's own words, a paragraph to a line, or "" if the page has none."""
    return article_in(tree_of(page))


def tree_of(page: Page) -> HtmlElement:
    import trafilatura  # Slow to load, and needed only in the pool's children.

    tree = trafilatura.load_html(page.html)
    return Element("html") if tree is None else tree


def article_in(tree: HtmlElement) -> str:
    """As `extract_text`. The tree is of no use afterwards."""
    import trafilatura

    for menu in _MENUS(tree):
        menu.clear(keep_tail=True)
    reduce_to_visible(tree)
    lines = _numbered(tree)
    # In any format but its default, it spares itself writing out the text.
    document = trafilatura.bare_extraction(tree, favor_precision=True, include_comments=False, output_format="txt")
    if document is None or isinstance(document, dict):
        return ""
    kept = set(_NUMBER.findall("".join(document.body.itertext())))
    article: list[str] = []
    for line in (one_line(line) for number, line in enumerate(lines) if str(number) in kept):
        # A page may have a paragraph twice, for screens of two widths.
        if line and (len(line) < _SHORTEST_REPEAT or [line] != article[-1:]):
            article.append(line)
    return "\n".join(legible(article))


def _numbered(tree: etree._Element) -> list[str]:
    """The tree's lines. Each one's number is written into the tree, before its longest piece."""
    lines: list[str] = []
    for pieces in list(lines_in(tree)):
        opener = pieces[0].element
        # trafilatura deletes an empty block together with the text that follows it.
        if pieces[0].place == "tail" and not "".join(opener.itertext()).strip():
            opener.clear(keep_tail=True)
            opener.tag = "br"
        longest = max(pieces, key=lambda piece: len(piece.text.strip()))
        setattr(longest.element, longest.place, f"⟦{len(lines)}⟧{longest.text.lstrip()}")
        lines.append("".join([piece.text for piece in pieces]))
    return lines
