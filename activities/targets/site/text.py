"""Text and links from the web, made fit for a page."""

import re
from urllib.parse import quote, urlsplit

from briefing.plain_text import without_bidi_controls

_FORBIDDEN_IN_XML = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FORBIDDEN_SPACE = re.compile("[\x0b\x0c]")

# Han, kana and their punctuation. Korean has spaces, so Hangul is not here.
_UNSPACED = "[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]"
_ENDS_UNSPACED = re.compile(f"{_UNSPACED}[”’\"')…—]*$")
_STARTS_UNSPACED = re.compile(f"[“‘\"'(]*{_UNSPACED}")

_LONGEST_WHOLE_QUOTE = 300
_WORDS_AT_EACH_END = 6


def printable(text: str) -> str:
    """Without the characters that XML forbids even when escaped, or bidi controls, which an old edition may have."""
    return _FORBIDDEN_IN_XML.sub("", _FORBIDDEN_SPACE.sub(" ", without_bidi_controls(text)))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def space_between(first: str, second: str) -> str:
    return "" if _ENDS_UNSPACED.search(first) or _STARTS_UNSPACED.match(second) else " "


def host(url: str) -> str | None:
    """None unless `url` is an http or https address."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    return parts.hostname if url.lower().startswith(("http://", "https://")) else None


def web_link(url: str) -> str | None:
    """Escaping keeps an address inside its attribute, but would not stop `javascript:` from running."""
    return quote(url, safe="%/:?#[]@!$&'()*+,;=") if host(url) else None


def inert_link(link: str) -> str:
    """A `web_link` without the characters that end a link in Markdown, or start a mention or emphasis in a chat."""
    scheme, _, rest = link.partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}://{quote(host, safe='%:[]?#&=')}{slash}{quote(path, safe='%/:?#&=+,;')}"


def link_to_quote(url: str, passage: str) -> str | None:
    """With a text fragment, which makes a browser scroll to the passage and highlight it."""
    link, words = web_link(url), printable(passage).split()
    if not link or not words:
        return link
    terms = [words]
    # A term must end where a word does, so text without spaces is always given whole.
    if len(passage) > _LONGEST_WHOLE_QUOTE and len(words) > 2 * _WORDS_AT_EACH_END:
        terms = [words[:_WORDS_AT_EACH_END], words[-_WORDS_AT_EACH_END:]]
    directive = ",".join(quote(" ".join(term), safe="").replace("-", "%2D") for term in terms)
    page, _, fragment = link.partition("#")
    return f"{page}#{fragment.partition(':~:')[0]}:~:text={directive}"
