"""Pages whose words are not a report: a thread or a link blog's post about an article, and readers' comments."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from activities.web.links.metadata import letters_of
from activities.web.pages import is_home
from activities.web.text import web_link
from briefing.news import Page
from briefing.sources.identity import same_site

# Where forums keep their members. Newspapers keep their writers under `author`, `profile` and the like.
_MEMBER = re.compile(
    r"(?:^|/)(?:(?:u|users?|members?)/[^/]|~[\w-]+$|(?:user|member(?:list)?\.php)\?|profile/\d)"
    r"|\buid[-=]\d|action=profile"
)
_NAMED_AS_MEMBERS = etree.XPath("//@class[contains(., 'user') or contains(., 'nick')]/..")
_LINKS_THAT_NAME_A_HOST = etree.XPath("body//a[contains(@href, '//')]")
_MEMBERS_NAME = re.compile(r"user[-_]?(?:name|id)\b|nick[-_]?name\b")
_HEADLINE_TAGS = ("h1", "h2", "h3", "a")
_DEEPEST_SIGNATURE = 16
_LONGEST_BYLINE = 30
"""Letters beside a name, as in "wrote on Monday at 10:15"."""


def linked_article(page: Page, tree: etree._Element, base: str) -> str | None:
    """The article on another site to which the page's headline is a link."""
    title = letters_of(page.title)
    for link in _possible_headlines(tree, title):
        target = web_link(base, link.get("href", ""))
        if not target or same_site(target, page.url) or is_home(target):
            continue
        headline = _headline(tree, title)
        if headline is None or len(_words(headline)) < len(_words(link)):  # The title is only the site's name.
            headline = next(link.iterancestors("h1"), None)
        if headline is not None and link in headline.iter("a") and 2 * len(_words(link)) > len(_words(headline)):
            return target
    return None


def drop_comments(tree: etree._Element, url: str) -> bool:
    """Empties the blocks that are built alike and signed by different members. Returns whether there were any."""
    signers: defaultdict[etree._Element, set[str]] = defaultdict(set)
    shapes: dict[etree._Element, int] = {}
    signatures = [(link, member) for link in tree.iter("a") if (member := _member(link, url))]
    if len(signatures) < 2:
        named = (each for each in _NAMED_AS_MEMBERS(tree) if _MEMBERS_NAME.search(each.get("class")))
        signatures += [(each, _words(each)) for each in named]
    for signature, member in signatures:
        shape = 0
        for block in islice(signature.iterancestors(), _DEEPEST_SIGNATURE):
            shape = hash((shape, block.tag, block.get("class")))
            shapes.setdefault(block, shape)
            signers[block].add(member)
    around_the_headline = {block for heading in tree.iter("h1") for block in heading.iterancestors()}
    alike: defaultdict[int, list[etree._Element]] = defaultdict(list)
    for block, members in signers.items():
        if len(members) == 1 and block not in around_the_headline:
            alike[shapes[block]].append(block)
    comments = [blocks for blocks in alike.values() if any(signers[each] != signers[blocks[0]] for each in blocks)]
    for blocks in comments:
        for block in blocks:
            block.clear(keep_tail=True)
    return bool(comments)


def _possible_headlines(tree: etree._Element, title: str) -> Iterator[etree._Element]:
    for link in _LINKS_THAT_NAME_A_HOST(tree):
        text = "".join(link.itertext()) if len(link) else link.text or ""
        # The rest of a title is the name of its site. Most links are too short to be worth a closer look.
        if 3 * len(text) > len(title) and 3 * len(words := letters_of(text)) > len(title) and words in title:
            yield link
    if len(headings := tree.findall(".//h1")) == 1:
        yield from headings[0].iter("a")


def _headline(tree: etree._Element, title: str) -> etree._Element | None:
    """The first of the elements that have most of the title. A later one is a credit: "This first appeared as …"."""
    headline, length = None, 0
    for element in tree.iterfind("body//*"):
        words = _words(element) if element.tag in _HEADLINE_TAGS else letters_of(element.text or "")
        if len(words) > length and words in title:
            headline, length = element, len(words)
    return headline


def _words(element: etree._Element) -> str:
    return letters_of("".join(element.itertext()))


def _member(link: etree._Element, url: str) -> str | None:
    """Whose signature the link is. One within a sentence only mentions a member."""
    if not _MEMBER.search(href := link.get("href", "")) or (line := link.getparent()) is None:
        return None
    beside = "".join([line.text or "", *(child.tail or "" for child in line)])
    member = web_link(url, href)
    return member if member and same_site(member, url) and len(letters_of(beside)) <= _LONGEST_BYLINE else None
