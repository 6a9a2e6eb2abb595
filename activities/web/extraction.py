"""The words of a page's article, without the rest of the page."""

from activities.web.text import paragraphs
from briefing.news import Page

# The block elements of trafilatura's own vocabulary.
_BREAKS = frozenset({"p", "head", "quote", "list", "item", "table", "row", "cell", "lb", "div"})


def extract_text(page: Page) -> str:
    """The article's own words, a paragraph to a line, or "" if the page has none."""
    import trafilatura  # Slow to load, and needed only in the pool's children.

    document = trafilatura.bare_extraction(page.html, favor_precision=True, include_comments=False)
    if document is None or isinstance(document, dict):
        return ""
    # Its own text output adds list markers and table rules, which would then be quoted as the source's words.
    return "\n".join(paragraphs(document.body, _BREAKS))
